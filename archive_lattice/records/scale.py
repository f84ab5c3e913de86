"""Centimetres, for the images whose true scale is known."""

import math
import re
import unicodedata
from collections.abc import Mapping
from typing import Literal, NamedTuple, get_args

from archive_lattice.archive.paths import as_typed
from archive_lattice.catalogue.parts import Row
from archive_lattice.records.units import CM_PER_INCH
from archive_lattice.settings import ScaleSettings

Source = Literal["ruler", "record", "folder", "dpi", "duplicate", "view", "dimensions"]
SOURCES: tuple[Source, ...] = get_args(Source)
"""Where a scale may come from, the most trusted first."""


class Scale(NamedTuple):
    ppi: float
    """Pixels of the original to an inch of cloth."""
    source: Source


class Scales:
    """The scales that are stated for images, in pixels per inch of cloth.

    One comes from the image's record, or else from the nearest listed folder, or else from the file's own DPI
    where the settings trust that.

    Parameters
    ----------
    settings
        The scales of folders, and the folders whose DPI is trusted.
    recorded
        By path, the scales in the records that describe only one file.
    """

    def __init__(self, settings: ScaleSettings, recorded: Mapping[str, float]) -> None:
        self._recorded = recorded
        deepest_first = sorted(settings.folders, key=lambda folder: -len(as_prefix(folder)))
        self._folders = [(as_prefix(folder), settings.folders[folder]) for folder in deepest_first]
        trusted = ("",) if settings.trust_dpi is True else settings.trust_dpi or ()
        self._trusted = tuple(map(as_prefix, trusted))

    def __bool__(self) -> bool:
        return bool(self._recorded or self._folders or self._trusted)

    @property
    def folders(self) -> list[str]:
        """Every folder that the settings name, as the start of a path."""
        return [prefix for prefix, _ in self._folders] + list(self._trusted)

    def of(self, path: str, dpi: float | None) -> Scale | None:
        """Return the scale of the image at a path, whose file states this DPI, or None if it is unknown."""
        if path in self._recorded:
            return Scale(self._recorded[path], "record")
        path = as_typed(path)
        for prefix, ppi in self._folders:
            if path.startswith(prefix):
                return Scale(ppi, "folder")
        return Scale(dpi, "dpi") if dpi and path.startswith(self._trusted) else None

    def measure(self, row: Row) -> Row:
        """Return the row with its stated scale, unless it has one that depends on other rows."""
        if row["scale_source"] in (None, "folder", "dpi"):
            return with_scale(row, self.of(row["path"], row["dpi"]))
        return with_centimetres(row)


def with_scale(row: Row, scale: Scale | None) -> Row:
    """Return the row with this scale, or with none."""
    ppi, source = scale or (None, None)
    return with_centimetres(row | {"scale_ppi": ppi, "scale_source": source})


def with_centimetres(row: Row) -> Row:
    """Return the row with its repeat's size in centimetres, which is null unless the row has a scale.

    Its pieces take its scale, and get their own sizes.
    """
    scale, width, height = row["scale_ppi"], row.get("repeat_width_px"), row.get("repeat_height_px")
    measured = row | {
        "repeat_width_cm": width / scale * CM_PER_INCH if width and scale else None,
        "repeat_height_cm": height / scale * CM_PER_INCH if height and scale else None,
    }
    if row.get("pieces"):
        shared = {"scale_ppi": scale, "scale_source": row.get("scale_source")}
        measured["pieces"] = [with_centimetres(piece | shared) for piece in row["pieces"]]
    return measured


def as_prefix(folder: str) -> str:
    """Return how the paths within a folder start. "", "." and "/" all mean the whole archive."""
    return "".join(f"{name}/" for name in as_typed(folder).split("/") if name not in ("", "."))


def pixels_per_inch(cell: str) -> float:
    """Read a scale as people type it, such as 300, 150,5 or 1 200 dpi.

    Raises
    ------
    ValueError
        If the cell holds no scale, or could mean two. The message completes a sentence about the cell.
    """
    number = re.sub(r"\s*[dp]pi$", "", unicodedata.normalize("NFKC", cell).lower())
    if re.fullmatch(r"[1-9][.,]\d{3}", number):
        raise ValueError("could be thousands or a decimal: write it with no separator")
    if thousands := re.fullmatch(r"(\d)[ '](\d{3}(?:[.,]\d+)?)|(\d)(?:,(\d{3}\.\d+)|\.(\d{3},\d+))", number):
        number = "".join(filter(None, thousands.groups()))
    try:
        scale = float(number.replace(",", "."))
    except ValueError:
        scale = math.nan
    if not 0 < scale < math.inf:
        raise ValueError("is not a number of pixels per inch")
    return scale
