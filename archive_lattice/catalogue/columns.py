"""An Analysis as columns of the catalogue."""

import hashlib
from datetime import UTC, datetime
from typing import Any

from archive_lattice.analysis import Analysis
from archive_lattice.catalogue.boxes import box_columns, box_of
from archive_lattice.catalogue.repeat import Repeat, cell_columns, repeat_columns
from archive_lattice.catalogue.schema import PIECE
from archive_lattice.images import jpeg
from archive_lattice.images.picture import Picture
from archive_lattice.images.resize import fit
from archive_lattice.settings import Settings

# Any real change to an image touches these rows; hashing all of them would cost a fifth of a thumbnail.
HASHED_ROW_STEP = 8


def image_columns(picture: Picture, analysis: Analysis, settings: Settings) -> dict[str, Any]:
    """All that follows from the file's content, and so stays with it when it is moved or copied."""
    pieces = [cloth_columns(picture, piece, settings) for piece in analysis.pieces]
    largest = max(pieces, key=lambda piece: box_of("cloth", piece).area, default=None)
    entries = [as_piece(picture, piece, settings) | {"piece": k} for k, piece in enumerate(pieces, 1)]
    return {
        "indexed_at": datetime.now(UTC),
        "image_hash": image_hash(picture),
        "width": picture.width,
        "height": picture.height,
        "dpi": picture.dpi,
        **_likeness_columns(picture, settings),
        **(largest or cloth_columns(picture, analysis, settings)),
        "pieces": entries or None,
    }


def as_piece(picture: Picture, cloth: dict[str, Any], settings: Settings) -> dict[str, Any]:
    """Some `cloth_columns` as an entry of the column `pieces`, without its number and its features."""
    return {
        **dict.fromkeys(PIECE.names),
        **_likeness_columns(picture.part(*box_of("cloth", cloth)), settings),
        **cloth,
        "corrected": False,
    }


def _likeness_columns(picture: Picture, settings: Settings) -> dict[str, Any]:
    preview = jpeg.encode(fit(picture.pyramid, settings.thumbnail.preview_size), settings.thumbnail.quality)
    return {"mean_rgb": list(picture.mean_rgb), "preview": {"bytes": preview, "path": None}}


def cloth_columns(picture: Picture, analysis: Analysis, settings: Settings) -> dict[str, Any]:
    """The verdict on one cloth, with its box, its thumbnail and its design."""
    # Rows of the published method hold the best lattice even where the image is irregular.
    lattice = analysis.lattice or (analysis.runner_up if settings.analysis.method == "paper" else None)
    repeat = Repeat(lattice, analysis.period, analysis.mesh)
    return {
        "kind": analysis.kind,
        "is_regular": bool(analysis.is_regular),
        "bic_regular": analysis.bic_regular,
        "bic_irregular": analysis.bic_irregular,
        "bic_ratio": analysis.bic_ratio,
        "confidence": analysis.confidence,
        "fit": analysis.fit,
        "runner_up": analysis.runner_up and cell_columns(analysis.runner_up),
        **box_columns("cloth", analysis.cloth),
        **repeat_columns(picture, repeat, analysis.crop, analysis.design, settings.thumbnail),
    }


def image_hash(picture: Picture) -> str:
    """Corrections are filed under it, so how it is made must not change from one release to the next."""
    size = f"{picture.width}x{picture.height}".encode()
    return hashlib.sha256(size + picture.pixels[::HASHED_ROW_STEP].tobytes()).hexdigest()
