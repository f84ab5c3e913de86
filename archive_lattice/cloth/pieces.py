"""The separate pieces of cloth in a picture, such as the swatches on a page of a pattern book."""

import cv2
import numpy as np

from archive_lattice.cloth.accessories import without_accessories
from archive_lattice.cloth.joins import parted
from archive_lattice.cloth.outline import Cloth
from archive_lattice.cloth.shades import shades_of
from archive_lattice.cloth.shapes import area_of, filled, rectangularity, square
from archive_lattice.cloth.support import Scene, scenes
from archive_lattice.cloth.unity import are_motifs, is_pieced
from archive_lattice.images.resize import Pyramid

# The picture is reduced to about this many pixels a side, at which a page may hold some 150 swatches.
SIDE = 256
# A page or board is bare along this share of the picture's rim: flat to within BARE, in sRGB, in runs of
# at least BARE_STRETCH of it.
LEAST_BARE_RIM, BARE, BARE_STRETCH = 0.4, 12, 0.08
# A lone thing, or one that fills this NEAT share of its rectangle, is far more often one cloth than several.
# Its first cut must be this many times stronger.
NEAT, SURER = 0.9, 2
# Paper has yellowed by this much, in CIELAB, and is lighter than this. Photographers' backdrops are neutral.
PAPER_YELLOW, PAPER_LIGHTNESS = 6, 140
# A piece covers this share of the picture, and of the largest piece.
LEAST_OF_PICTURE, LEAST_OF_LARGEST = 0.004, 0.04
# The other pieces together have this share of the largest. Less is a scrap that has come off one cloth.
LEAST_OF_OTHERS = 0.12
# Pieces make up this share of all that hides the support. Motifs on a plain ground trail off in thin parts.
SOLID = 0.85
# Cut swatches fill this share of the rectangles around them.
RECTANGULAR = 0.86
# Swatches that are pasted edge to edge fill this share of the rectangle around them all.
PASTED_UP = 0.7
# Torn fragments fill this share of their convex hulls, and leave even less trailing.
TORN, TORN_SOLID = 0.85, 0.95


def find_pieces(pixels: np.ndarray | Pyramid) -> list[Cloth]:
    """Find the swatches on a page, or the fragments on a board.

    Parameters
    ----------
    pixels
        uint8 sRGB (y, x, 3), or a pyramid of them.

    Returns
    -------
    list of Cloth
        Two or more, in reading order. It is empty if the picture shows one cloth.
    """
    pyramid = Pyramid.of(pixels)
    if not _has_bare_rim(pyramid):
        return []
    height, width = pyramid.pixels.shape[:2]
    lab = cv2.cvtColor(pyramid.reduced_to(SIDE), cv2.COLOR_RGB2LAB)
    outlines = max((_pieces_in(scene, lab) for scene in scenes(lab)), key=len, default=[])
    # The outermost pixels are a blend of cloth, shadow and paper.
    masks = (cv2.erode(filled([outline], lab.shape), square(3)) for outline in _in_reading_order(outlines))
    return [Cloth(mask, (width, height)) for mask in masks]


def _has_bare_rim(pyramid: Pyramid) -> bool:
    """A quick test that spares most pictures of one cloth the rest of the search."""
    pixels = pyramid.coarsest(SIDE // 2)
    if min(pixels.shape[:2]) < SIDE // 8:
        return False
    rim = np.concatenate([pixels[0], pixels[:, -1], pixels[-1, ::-1], pixels[::-1, 0]])[None]
    steps = cv2.morphologyEx(cv2.medianBlur(rim, 3), cv2.MORPH_GRADIENT, square(3)).max(axis=2)
    stretch = np.ones((1, round(BARE_STRETCH * steps.size)), np.uint8)
    is_bare = cv2.morphologyEx((steps <= BARE).view(np.uint8), cv2.MORPH_OPEN, stretch)
    return bool(is_bare.mean() > LEAST_BARE_RIM)


def _pieces_in(scene: Scene, lab: np.ndarray) -> list[np.ndarray]:
    """The outlines of the pieces, or none if the scene is better seen as one cloth."""
    things = _large(scene.things, lab)
    solid = area_of(things) / max(1, cv2.countNonZero(scene.covered))
    if solid < SOLID or not (things := without_accessories(things, lab)):
        return []
    pieces = _swatches(things, scene, lab)
    if rectangularity(pieces) < RECTANGULAR:
        is_torn = area_of(things) > TORN * area_of([cv2.convexHull(thing) for thing in things])
        pieces = things if is_torn and solid > TORN_SOLID and scene.extent.all() else []
    if len(pieces) < 2 or area_of(pieces) < (1 + LEAST_OF_OTHERS) * max(map(cv2.contourArea, pieces)):
        return []
    return [] if are_motifs(pieces, scene, lab) else pieces


def _swatches(things: list[np.ndarray], scene: Scene, lab: np.ndarray) -> list[np.ndarray]:
    """The things, with those that are several swatches side by side parted."""
    # On anything but paper, a change of design without a gap is a seam or a border.
    is_paper = scene.colour[0] > PAPER_LIGHTNESS and scene.colour[2] - 128 > PAPER_YELLOW
    if len(things) == 1 and not (is_paper and rectangularity(things) > PASTED_UP):
        return things
    if not is_paper:
        return _large([part for thing in things for part in parted(thing)], lab)
    shades = shades_of(lab, filled(things, lab.shape))
    swatches = []
    for thing in things:
        looks_whole = len(things) == 1 or rectangularity([thing]) > NEAT
        parts = _large(parted(thing, shades, surer=SURER if looks_whole else 1), lab)
        swatches += [thing] if is_pieced(thing, parts, shades) else parts
    return _large(swatches, lab)


def _large(outlines: list[np.ndarray], lab: np.ndarray) -> list[np.ndarray]:
    areas = [cv2.contourArea(outline) for outline in outlines]
    least = max(LEAST_OF_PICTURE * lab[..., 0].size, LEAST_OF_LARGEST * max(areas, default=0))
    return [outline for outline, area in zip(outlines, areas, strict=True) if area > least]


def _in_reading_order(outlines: list[np.ndarray]) -> list[np.ndarray]:
    """Row by row from the top. A piece is in the row of the highest one that reaches past its middle."""
    ordered: list[np.ndarray] = []
    left = sorted(outlines, key=lambda outline: outline[..., 1].min())
    while left:
        bottom = left[0][..., 1].max()
        is_in_row = [(outline[..., 1].min() + outline[..., 1].max()) / 2 <= bottom for outline in left]
        row = [outline for outline, is_in in zip(left, is_in_row, strict=True) if is_in]
        left = [outline for outline, is_in in zip(left, is_in_row, strict=True) if not is_in]
        ordered += sorted(row, key=lambda outline: outline[..., 0].min())
    return ordered
