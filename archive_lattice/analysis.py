"""One image in, one Analysis out: the only place that joins the lattice, its deformation and the design.

The methods work on a picture's working copy. Everything here is in pixels of the upright original.
"""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

import numpy as np

from archive_lattice.deformed import find_deformation
from archive_lattice.deformed.flattening import sample, window_map
from archive_lattice.deformed.mesh import Mesh
from archive_lattice.design.colours import palette_of
from archive_lattice.design.crop import REPEATS_SHOWN, box_around, crop_size
from archive_lattice.design.description import Design
from archive_lattice.design.distances import SIGNATURE_BYTES
from archive_lattice.design.layout import layout_of, stripe_layout
from archive_lattice.images.picture import Picture
from archive_lattice.images.reading import read_picture
from archive_lattice.lattice.geometry import Box, Lattice, Vector
from archive_lattice.lattice.verdict import Hypothesis, Verdict
from archive_lattice.settings import Settings

Image = str | os.PathLike[str] | np.ndarray | Picture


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
        scale = _scale_of(picture)
        verdict = _scaled(deformation.verdict if deformation else verdict, *scale)
        mesh = deformation.mesh.scaled(*scale) if deformation else None
        lattice = None if verdict.kind == "irregular" else verdict.lattice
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
    whole = Box(0, 0, picture.width, picture.height)
    cloth = cloth or whole
    crop, layout = whole, None
    if lattice:
        crop = box_around(np.array(cloth.centre), crop_size(lattice.reduced().basis), cloth, whole)
        layout = layout_of(lattice)
    elif period:
        size = np.full(2, REPEATS_SHOWN * np.hypot(*period))
        crop, layout = box_around(np.array(cloth.centre), size, cloth, whole), stripe_layout(period)
    colours, ground = palette_of(picture.pixels[::16, ::16])
    return crop, Design(
        layout=layout, colours=colours, ground_colour=ground, signature=bytes(SIGNATURE_BYTES)
    )


def thumbnail(picture: Picture, crop: Box, mesh: Mesh | None = None, *, size: int = 256) -> np.ndarray:
    """The pixels of a thumbnail, at most `size` on its long side, from an Analysis's or a row's crop and mesh."""
    if mesh is None:
        return picture.region(*crop, size=size)
    return _unwarped(picture, window_map(mesh, size))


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
    whole = Box(0, 0, *pixels.shape[1::-1])
    return Verdict(kind="irregular", lattice=None, hypotheses=(), bic_irregular=1.0, cloth=whole)


def _scale_of(picture: Picture) -> tuple[float, float]:
    """Pixels of the original to one of the working copy, in x and in y."""
    return picture.width / picture.pixels.shape[1], picture.height / picture.pixels.shape[0]


def _scaled(verdict: Verdict, x_factor: float, y_factor: float) -> Verdict:
    lattice, period = verdict.lattice, verdict.period
    return replace(
        verdict,
        lattice=lattice and lattice.scaled(x_factor, y_factor),
        period=period and (period[0] * x_factor, period[1] * y_factor),
        hypotheses=tuple(
            Hypothesis(hypothesis.lattice.scaled(x_factor, y_factor), hypothesis.bic)
            for hypothesis in verdict.hypotheses
        ),
        cloth=verdict.cloth.scaled(x_factor, y_factor),
    )


@contextmanager
def _timed(stage: str, timings: dict[str, float] | None) -> Iterator[None]:
    start = time.process_time()
    yield
    if timings is not None:
        timings[stage] = timings.get(stage, 0.0) + time.process_time() - start
