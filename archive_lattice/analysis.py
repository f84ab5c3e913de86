"""One image in, one Analysis out: the only place that joins the lattice, its deformation and the design.

The methods work on a picture's working copy. Everything here is in pixels of the upright original.
"""

import math
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

import numpy as np

from archive_lattice.deformed import find_deformation
from archive_lattice.deformed.flattening import Flattened, sample, window_map
from archive_lattice.deformed.mesh import Mesh
from archive_lattice.design.crop import box_around, crop_size
from archive_lattice.design.description import Design, describe_picture, describe_repeat, describe_stripe
from archive_lattice.design.swatch import Swatch
from archive_lattice.images.picture import Picture
from archive_lattice.images.reading import read_picture
from archive_lattice.lattice import paper
from archive_lattice.lattice.geometry import Box, Lattice, Vector
from archive_lattice.lattice.verdict import Verdict
from archive_lattice.settings import Settings

Image = str | os.PathLike[str] | np.ndarray | Picture

OUTLINE_POINTS = 64  # along a flattened window: enough to find its bounds in the image


@dataclass(frozen=True, kw_only=True)
class Analysis(Verdict):
    """All that is known of one image, in pixels of the upright original."""

    width: int
    height: int
    mesh: Mesh | None
    """Where the lattice lies on deformed cloth."""
    crop: Box
    """What the thumbnail shows."""
    design: Design


def analyse(
    image: Image, settings: Settings | None = None, *, timings: dict[str, float] | None = None
) -> Analysis:
    """Find the repeat in an image, given as a path, an array or a Picture, and describe it.

    CPU seconds are added to `timings`, if it is given, under "decode", "lattice", "deformed" and "design".
    """
    settings = settings or Settings()
    with _timed("decode", timings):
        picture = _picture_of(image, settings)
    with _timed("lattice", timings):
        verdict = _estimate(picture.pixels, settings)
    with _timed("deformed", timings):
        is_published_method = settings.analysis.method == "paper"
        deformation = None if is_published_method else find_deformation(picture.pixels, verdict)
    with _timed("design", timings):
        verdict = _in_original(deformation.verdict if deformation else verdict, picture)
        if deformation:
            mesh = deformation.mesh.scaled(picture.factor, picture.factor)
            crop, design = _describe_draped(picture, mesh, deformation.flattened)
        else:
            mesh = None
            # The published method keeps its best lattice even where it finds no repeat.
            lattice = verdict.lattice if verdict.is_regular else None
            crop, design = describe(picture, lattice=lattice, period=verdict.period, cloth=verdict.cloth)
    return Analysis(
        **vars(verdict), width=picture.width, height=picture.height, mesh=mesh, crop=crop, design=design
    )


def describe(
    picture: Picture,
    *,
    lattice: Lattice | None = None,
    period: Vector | None = None,
    cloth: Box | None = None,
) -> tuple[Box, Design]:
    """The crop and design of flat cloth whose repeat is known, as when a curator gives it.

    Give a `lattice` for a two-way repeat, a `period` for a one-way repeat, and neither for none.
    """
    whole, factor = Box(0, 0, picture.width, picture.height), picture.factor
    cloth = cloth or whole
    swatch = Swatch(picture.pixels[cloth.scaled(1 / factor, 1 / factor).slices])
    if lattice:
        design, centre = describe_repeat(swatch, lattice.scaled(1 / factor, 1 / factor), factor)
        size = crop_size(lattice.reduced().basis)
    elif period:
        design, centre = describe_stripe(swatch, (period[0] / factor, period[1] / factor), factor)
        size = crop_size(np.array([period]))
    else:
        return whole, describe_picture(swatch)
    return box_around(centre * factor + cloth[:2], size, cloth, whole), design


def thumbnail(picture: Picture, crop: Box, mesh: Mesh | None = None, *, size: int = 256) -> np.ndarray:
    """The pixels of a thumbnail, at most `size` on its long side, from an Analysis's or a row's crop and mesh."""
    if mesh is None:
        return picture.region(*crop, size=size)
    return _unwarped(picture, window_map(mesh, size))


def _describe_draped(picture: Picture, mesh: Mesh, flattened: Flattened) -> tuple[Box, Design]:
    """The crop bounds the part of the image that the thumbnail flattens."""
    scale = math.sqrt(mesh.cell.area / flattened.lattice.area)
    design, _ = describe_repeat(
        Swatch(flattened.pixels, flattened.mask), flattened.lattice, scale, is_draped=True
    )
    return _bounds(window_map(mesh, OUTLINE_POINTS), picture), design


def _unwarped(picture: Picture, sampling_map: np.ndarray) -> np.ndarray:
    """What a map into the original shows, read at about the map's own resolution."""
    box = _bounds(sampling_map, picture)
    step = np.hypot(*(sampling_map[0, -1] - sampling_map[0, 0])) / sampling_map.shape[1]
    source = picture.region(*box, size=round(max(box.width, box.height) / max(step, 1)))
    scale = np.divide(source.shape[1::-1], box[2:])
    return sample(source, ((sampling_map - box[:2] + 0.5) * scale - 0.5).astype(np.float32))


def _bounds(points: np.ndarray, picture: Picture) -> Box:
    """The box within the picture that holds a grid of points."""
    last = picture.width - 1, picture.height - 1
    low = np.clip(np.floor(points.min(axis=0).min(axis=0)), 0, last).astype(int)
    high = np.clip(np.ceil(points.max(axis=0).max(axis=0)), 0, last).astype(int)
    return Box(*low.tolist(), *(high - low + 1).tolist())


def _picture_of(image: Image, settings: Settings) -> Picture:
    if isinstance(image, Picture):
        return image
    if isinstance(image, np.ndarray):
        return Picture.from_array(image)
    return read_picture(image, max_pixels=settings.files.max_pixels)


def _estimate(pixels: np.ndarray, settings: Settings) -> Verdict:
    return paper.estimate(pixels, settings.paper)


def _in_original(verdict: Verdict, picture: Picture) -> Verdict:
    """A verdict on the working copy, in pixels of the original."""
    factor, lattice, period = picture.factor, verdict.lattice, verdict.period
    height, width = picture.pixels.shape[:2]
    return replace(
        verdict,
        lattice=lattice and lattice.scaled(factor, factor),
        period=period and (period[0] * factor, period[1] * factor),
        hypotheses=tuple(
            replace(hypothesis, lattice=hypothesis.lattice.scaled(factor, factor))
            for hypothesis in verdict.hypotheses
        ),
        cloth=verdict.cloth.scaled(picture.width / width, picture.height / height),
    )


@contextmanager
def _timed(stage: str, timings: dict[str, float] | None) -> Iterator[None]:
    start = time.process_time()
    yield
    if timings is not None:
        timings[stage] = timings.get(stage, 0.0) + time.process_time() - start
