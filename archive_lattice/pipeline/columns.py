"""An Analysis as columns of the catalogue."""

import hashlib
from datetime import UTC, datetime
from typing import Any

import numpy as np

from archive_lattice.analysis import Analysis, thumbnail
from archive_lattice.images import jpeg
from archive_lattice.images.picture import Picture
from archive_lattice.images.resize import fit
from archive_lattice.lattice.geometry import Box, Lattice
from archive_lattice.settings import ThumbnailSettings

# Any real change to an image touches these rows; hashing all of them would cost a fifth of a thumbnail.
HASHED_ROW_STEP = 8


def image_columns(picture: Picture, analysis: Analysis, settings: ThumbnailSettings) -> dict[str, Any]:
    """All that follows from the file's content, and so stays with it when it is moved or copied."""
    mesh = analysis.mesh
    shown = thumbnail(picture, analysis.crop, mesh, size=settings.size)
    preview = fit(picture.pixels, settings.preview_size)
    return {
        "indexed_at": datetime.now(UTC),
        "image_hash": image_hash(picture),
        "width": picture.width,
        "height": picture.height,
        "dpi": picture.dpi,
        "mean_rgb": list(picture.mean_rgb),
        "kind": analysis.kind,
        "is_regular": bool(analysis.is_regular),
        "bic_regular": analysis.bic_regular,
        "bic_irregular": analysis.bic_irregular,
        "bic_ratio": analysis.bic_ratio,
        "confidence": analysis.confidence,
        "fit": analysis.fit,
        **_vectors(analysis),
        "runner_up": analysis.runner_up and _cell(analysis.runner_up),
        **_box("cloth", analysis.cloth),
        "mesh": None if mesh is None else mesh.to_records(),
        "mesh_coverage": None if mesh is None else mesh.coverage(picture.width, picture.height),
        "mesh_distortion": None if mesh is None else mesh.distortion,
        **_box("crop", analysis.crop),
        "iiif_region": iiif_region(analysis.crop, picture.width, picture.height),
        "thumbnail": {"bytes": jpeg.encode(shown, settings.quality), "path": None},
        "preview": {"bytes": jpeg.encode(preview, settings.quality), "path": None},
        **analysis.design.columns(),
    }


def iiif_region(crop: Box, width: int, height: int) -> str:
    shares = np.divide(crop, (width, height, width, height))
    return "pct:" + ",".join(np.format_float_positional(100 * share, 4, trim="-") for share in shares)


def image_hash(picture: Picture) -> str:
    """Corrections are filed under it, so how it is made must not change from one release to the next."""
    size = f"{picture.width}x{picture.height}".encode()
    return hashlib.sha256(size + picture.pixels[::HASHED_ROW_STEP].tobytes()).hexdigest()


def _vectors(analysis: Analysis) -> dict[str, float]:
    if analysis.period:
        return {"t1_x": analysis.period[0], "t1_y": analysis.period[1]}
    return _cell(analysis.lattice) if analysis.lattice else {}


def _cell(lattice: Lattice) -> dict[str, float]:
    return dict(zip(("t1_x", "t1_y", "t2_x", "t2_y"), (*lattice.t1, *lattice.t2), strict=True))


def _box(name: str, box: Box) -> dict[str, int]:
    return {f"{name}_{side}": int(value) for side, value in box._asdict().items()}
