"""One image in, one Analysis out: the only place that joins the lattice, its deformation and the design.

The methods work on a picture's working copy. Everything here is in pixels of the upright original.
"""

import math
import os
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, TypeAlias

import numpy as np

from archive_lattice.cloth import Cloth, find_cloth, find_pieces
from archive_lattice.deformed import find_deformation
from archive_lattice.deformed.flattening import Flattened, sample, window_map
from archive_lattice.deformed.mesh import Mesh
from archive_lattice.design.crop import box_around, crop_size
from archive_lattice.design.description import Design, describe_picture, describe_repeat, describe_stripe
from archive_lattice.design.swatch import Swatch
from archive_lattice.images.picture import Picture
from archive_lattice.images.reading import read_picture
from archive_lattice.images.window import clamped
from archive_lattice.lattice import paper
from archive_lattice.lattice.estimate import estimate
from archive_lattice.lattice.geometry import Box, Lattice, Vector
from archive_lattice.lattice.verdict import Verdict
from archive_lattice.lattice.views import Views
from archive_lattice.settings import Settings
from archive_lattice.threads import one_blas_thread
from archive_lattice.timing import timed

if TYPE_CHECKING:
    import dask.array
    import zarr

Image: TypeAlias = "str | os.PathLike[str] | np.ndarray | dask.array.Array | zarr.Array | Picture"

# This many points along a flattened window are enough to find its bounds in the image.
OUTLINE_POINTS = 64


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
    pieces: "tuple[Analysis, ...]" = ()
    """The swatches of a page, in reading order and in the page's pixels. All else is then of the largest."""


# BLAS rounds differently on several threads, and an answer must be the same here as on a worker.
@one_blas_thread()
def analyse(
    image: Image, settings: Settings | None = None, *, timings: dict[str, float] | None = None
) -> Analysis:
    """Find the repeat in an image, and describe its design.

    Parameters
    ----------
    image
        The path of an image file, or its pixels as a NumPy, Dask or Zarr array (y, x) or (y, x, channel).
    settings
        By default, `Settings()`.
    timings
        If given, CPU seconds are added to it under "decode", "lattice", "deformed" and "design".

    Returns
    -------
    Analysis
        Its coordinates are pixels of the upright original, x to the right and y down.

    Raises
    ------
    UnreadableImage
        If the file is not an image that can be read. The message gives the cause.
    """
    settings = settings or Settings()
    with timed("decode", timings):
        picture = picture_from(image, settings)
    with timed("lattice", timings):
        outlines = [] if settings.analysis.method == "paper" else find_pieces(picture.pyramid)
    if not outlines:
        return _analyse_cloth(picture, None, settings, timings)

    boxes = [_box_of(outline, picture) for outline in outlines]
    with timed("decode", timings):
        picture.read_ahead(boxes)
    pieces = tuple(
        analyse_piece(picture, box, settings, outline=outline, timings=timings)
        for box, outline in zip(boxes, outlines, strict=True)
    )
    return replace(max(pieces, key=lambda piece: piece.cloth.area), pieces=pieces)


@one_blas_thread()
def analyse_piece(
    picture: Picture,
    box: Box,
    settings: Settings,
    *,
    outline: Cloth | None = None,
    timings: dict[str, float] | None = None,
) -> Analysis:
    """Analyse a part of an image as one cloth, as sharply as if it were an image of its own.

    Parameters
    ----------
    picture
        The image.
    box
        The part, in the original's pixels. It lies within the image.
    settings, timings
        As for `analyse`.
    outline
        A mask of the piece, whose bounds are the box. By default, any backdrop within the box is found.

    Returns
    -------
    Analysis
        Its coordinates are those of the whole image.
    """
    with timed("decode", timings):
        part = picture.part(*box)
    own = outline and outline.cropped(*part.pixels.shape[1::-1])
    found = _analyse_cloth(part, own, settings, timings)
    x, y = box[:2]
    return replace(
        found,
        width=picture.width,
        height=picture.height,
        cloth=found.cloth.moved(x, y),
        field=found.field and found.field.moved(x, y),
        crop=found.crop.moved(x, y),
        mesh=found.mesh and replace(found.mesh, x=found.mesh.x + x, y=found.mesh.y + y),
    )


def describe_piece(
    picture: Picture, box: Box, *, lattice: Lattice | None = None, period: Vector | None = None
) -> tuple[Box, Design]:
    """`describe` for the piece in that box of an image, as sharply as `analyse_piece` sees it."""
    part = picture.part(*box)
    outline = find_cloth(part.pyramid)
    crop, design = describe(
        part, lattice=lattice, period=period, cloth=_box_of(outline, part), outline=outline
    )
    return crop.moved(box.x, box.y), design


def _analyse_cloth(
    picture: Picture,
    outline: Cloth | None,
    settings: Settings,
    timings: dict[str, float] | None,
) -> Analysis:
    pixels, is_paper = picture.pixels, settings.analysis.method == "paper"
    with timed("lattice", timings):
        views = Views.of(picture.pyramid, Cloth.filling(*pixels.shape[1::-1]) if is_paper else outline)
        verdict = paper.estimate(pixels, settings.paper) if is_paper else estimate(views)
    if not verdict.is_regular:
        # The published method names a best lattice even where it finds no repeat. That is the runner-up.
        verdict = replace(verdict, lattice=None)
    with timed("deformed", timings):
        deformation = None if is_paper else find_deformation(views, verdict)
    with timed("design", timings):
        verdict = _in_original(deformation.verdict if deformation else verdict, picture)
        if deformation:
            mesh = deformation.mesh.scaled(picture.factor, picture.factor)
            crop, design = _describe_draped(picture, mesh, deformation.flattened)
        else:
            mesh = None
            crop, design = describe(
                picture,
                lattice=verdict.lattice,
                period=verdict.period,
                cloth=verdict.cloth,
                field=verdict.field,
                outline=views.cloth,
            )
    return Analysis(
        **vars(verdict), width=picture.width, height=picture.height, mesh=mesh, crop=crop, design=design
    )


def describe(
    picture: Picture,
    *,
    lattice: Lattice | None = None,
    period: Vector | None = None,
    cloth: Box | None = None,
    field: Box | None = None,
    outline: Cloth | None = None,
) -> tuple[Box, Design]:
    """Describe flat cloth whose repeat is already known, as when a curator gives it.

    Parameters
    ----------
    picture
        The image.
    lattice, period
        Give `lattice` for a two-way repeat and `period` (x, y) for a one-way one, in the original's pixels.
        With neither, the image has no repeat.
    cloth
        The part of the original that is cloth. By default it is the whole.
    field
        The part of that on which the repeat holds, as within a border. By default it is all of it.
    outline
        The cloth's mask in the working copy. By default it is found, if `cloth` is not the whole image.

    Returns
    -------
    crop : Box
        What the thumbnail shows, in the original's pixels.
    design : Design
        The layout, symmetry, colours and signature.
    """
    whole, factor = Box(0, 0, picture.width, picture.height), picture.factor
    cloth = cloth or whole
    swatch = _swatch_of(picture, cloth, outline)
    within = field and field.moved(-cloth.x, -cloth.y).scaled(1 / factor, 1 / factor)
    if lattice:
        design, centre = describe_repeat(swatch, lattice.scaled(1 / factor, 1 / factor), factor, field=within)
        size = crop_size(lattice.reduced().basis)
    elif period:
        design, centre = describe_stripe(
            swatch, (period[0] / factor, period[1] / factor), factor, field=within
        )
        size = crop_size(np.array([period]))
    else:
        return whole, describe_picture(swatch)
    return box_around(centre * factor + cloth[:2], size, cloth, whole), design


def thumbnail(picture: Picture, crop: Box, mesh: Mesh | None = None, *, size: int = 256) -> np.ndarray:
    """Draw the thumbnail of an analysed image.

    Parameters
    ----------
    picture
        The image.
    crop, mesh
        As an Analysis gives them. With a mesh, the cloth is shown flattened.
    size
        The most pixels along the long side. An image is never enlarged.

    Returns
    -------
    numpy.ndarray
        uint8 sRGB (y, x, 3).
    """
    if mesh is None:
        return picture.region(*crop, size=size)
    return _unwarped(picture, window_map(mesh, size))


def _box_of(outline: Cloth, picture: Picture) -> Box:
    """The bounds, in the original, of a mask of the working copy."""
    return Box(*outline.bounds).scaled(picture.width / outline.size[0], picture.height / outline.size[1])


def _swatch_of(picture: Picture, cloth: Box, outline: Cloth | None = None) -> Swatch:
    """That part of the working copy, with any backdrop masked."""
    height, width = picture.pixels.shape[:2]
    box = Box(*clamped(cloth.scaled(1 / picture.factor, 1 / picture.factor), picture.pixels))
    if outline is None and box[2:] != (width, height):
        outline = find_cloth(picture.pyramid)
    mask = None if outline is None or outline.mask.all() else outline.within(box).view(bool)
    pixels = picture.pyramid if box[2:] == (width, height) else picture.pixels[box.slices]
    return Swatch(pixels, mask if mask is not None and mask.any() else None)


def _describe_draped(picture: Picture, mesh: Mesh, flattened: Flattened) -> tuple[Box, Design]:
    """The crop bounds the part of the image that the thumbnail flattens."""
    scale = math.sqrt(mesh.cell.area / flattened.lattice.area)
    swatch = Swatch(flattened.pixels, flattened.mask)
    design, _ = describe_repeat(swatch, flattened.lattice, scale, is_draped=True)
    return _bounds(window_map(mesh, OUTLINE_POINTS), picture), design


def _unwarped(picture: Picture, sampling_map: np.ndarray) -> np.ndarray:
    """What a map into the original shows, read at about the map's own resolution."""
    box = _bounds(sampling_map, picture)
    step = np.hypot(*(sampling_map[0, -1] - sampling_map[0, 0])) / sampling_map.shape[1]
    source, stretch = _region(picture, box, 1 / max(step, 1))
    return sample(source, ((sampling_map - box[:2] + 0.5) * stretch - 0.5).astype(np.float32))


def _region(picture: Picture, box: Box, scale: float) -> tuple[np.ndarray, Vector]:
    """That part of the original at about `scale`, and the exact scale in x and in y."""
    pixels = picture.region(*box, size=max(1, round(max(box.width, box.height) * scale)))
    return pixels, (pixels.shape[1] / box.width, pixels.shape[0] / box.height)


def _bounds(points: np.ndarray, picture: Picture) -> Box:
    """The box within the picture that holds a grid of points."""
    last = picture.width - 1, picture.height - 1
    low = np.clip(np.floor(points.min(axis=0).min(axis=0)), 0, last).astype(int)
    high = np.clip(np.ceil(points.max(axis=0).max(axis=0)), 0, last).astype(int)
    return Box(*low.tolist(), *(high - low + 1).tolist())


def picture_from(image: Image, settings: Settings) -> Picture:
    """Whatever `analyse` takes as an image, as a Picture."""
    if isinstance(image, Picture):
        return image
    if isinstance(image, str | os.PathLike):
        return read_picture(image, max_pixels=settings.files.max_pixels)
    return Picture.from_array(image)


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
        field=verdict.field and verdict.field.scaled(picture.width / width, picture.height / height),
    )
