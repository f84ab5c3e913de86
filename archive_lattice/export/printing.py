"""A tile as a file for a printer, which states its colours, its true size and how to lay it."""

import io
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pyvips
from PIL import Image, PngImagePlugin, TiffImagePlugin

from archive_lattice.catalogue.parts import Row
from archive_lattice.design.tile import Tile
from archive_lattice.export.wording import repeat_line, size_in_cm
from archive_lattice.images.resize import fit
from archive_lattice.records.units import CM_PER_INCH

TileFormat = Literal["png", "tiff"]

MAKER = "archive-lattice tile"
SUFFIXES: dict[TileFormat, str] = {"png": ".png", "tiff": ".tif"}
FORMAT_OF_SUFFIX: dict[str, TileFormat] = {".png": "png", ".tif": "tiff", ".tiff": "tiff"}
# A preview lays this many tiles in each way that they repeat, within this many pixels.
PREVIEW_REPEATS, LONGEST_PREVIEW = 3, 2400

_LAYING = {
    None: "Lay the tile in straight rows and columns.",
    "across": "The tile is a border: it repeats one way only, from left to right.",
    "down": "The tile is a border: it repeats one way only, from top to bottom.",
}


def caption(tile: Tile, row: Row) -> str:
    """Say what a tile shows, how to lay it and how large it prints. The row needs WORDING_NEEDS."""
    size = "Its true size is not known."
    if ppi := row["scale_ppi"]:
        sides = (side / ppi * CM_PER_INCH for side in tile.pixels.shape[1::-1])
        size = f"It prints {size_in_cm(*sides)} at {round(ppi, 1):g} ppi."
    return f"{repeat_line(row)}. {_LAYING[tile.only]} {size}"


def tile_file(tile: Tile, row: Row, format: TileFormat = "png") -> bytes:
    """Encode a tile without loss, with an sRGB profile, its caption and, if the row has a scale, its ppi.

    Parameters
    ----------
    tile
        The tile.
    row
        The cloth's columns. It needs WORDING_NEEDS.
    format
        "png" or "tiff".

    Returns
    -------
    bytes
        The content of the file.
    """
    return _encoded(tile.pixels, format, caption(tile, row), row["scale_ppi"])


def preview_file(tile: Tile) -> bytes:
    """A PNG of the tile laid edge to edge, reduced if it is large."""
    down, across = (1 if tile.only == other else PREVIEW_REPEATS for other in ("across", "down"))
    laid = np.tile(fit(tile.pixels, LONGEST_PREVIEW // PREVIEW_REPEATS), (down, across, 1))
    return _encoded(laid, "png", "A preview, which is not for printing.", None)


def caption_in(file: Path) -> str:
    """The caption of a file that holds a tile. Only its header is read."""
    if FORMAT_OF_SUFFIX[file.suffix] == "png":
        with PngImagePlugin.PngImageFile(file) as png:
            return png.info["Description"]
    with TiffImagePlugin.TiffImageFile(file) as tiff:
        return tiff.tag_v2[TiffImagePlugin.IMAGEDESCRIPTION]


def _encoded(pixels: np.ndarray, format: TileFormat, description: str, ppi: float | None) -> bytes:
    options: dict[str, Any] = {"icc_profile": pyvips.Operation.call("profile_load", "srgb")}
    if ppi:
        options["dpi"] = ppi, ppi
    if format == "png":
        notes = PngImagePlugin.PngInfo()
        notes.add_text("Software", MAKER)
        notes.add_text("Description", description)
        options |= {"pnginfo": notes, "compress_level": 3}
    else:
        options |= {"software": MAKER, "description": description, "compression": "tiff_lzw"}
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, format, **options)
    return file.getvalue()
