"""What lies on a page or a board: the things that a smooth, slowly shaded support sets apart."""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from archive_lattice.cloth.shapes import THINNEST, eroded, filled, outlines_of, square, without_thin_parts

# Differences are in 8-bit CIELAB. Lamps and shadows vary lightness, so it counts half.
COLOUR_WEIGHTS = np.array([[0.5, 1, 1]])
# A support varies less than this from pixel to pixel, plus its own grain up to ROUGHEST_GRAIN.
SMOOTH, ROUGHEST_GRAIN = 4, 9
# It stays this near the colour that it has round about, plus its grain.
NEAR_COLOUR = 5
# A median over this many pixels wipes out ruled lines and the strokes of a pen.
PEN = 5
# The rim of a picture or a page is this many pixels wide.
RIM = 4
# A smooth zone is tried as the support if the box around it covers this share of the picture.
LEAST_SPAN = 0.4
# A zone that holds this share of the picture's rim goes on beyond it. Any other is a page on a backdrop.
ON_RIM = 0.15
# The edges of the leaves below a page show for this many pixels.
LEAVES = 10
# Shading and stains are followed on a grid this many pixels apart.
SHADING_STEP = 8
# Specks this close together are the motifs of a cloth whose ground has the support's colour.
SPECK_SPACING = 13


@dataclass(frozen=True)
class Scene:
    """One way to see a picture as things on a support."""

    things: list[np.ndarray]
    """The outline of each, as an OpenCV contour."""
    covered: np.ndarray
    """uint8 (y, x): 1 wherever the support is hidden, even by a speck or by writing."""
    extent: np.ndarray
    """uint8 (y, x): 1 as far as the support reaches."""
    colour: np.ndarray
    """The support's mean, in 8-bit CIELAB."""


def scenes(lab: np.ndarray) -> Iterator[Scene]:
    """A scene for each zone of an 8-bit CIELAB picture (y, x, 3) that could be a support."""
    smooth = cv2.medianBlur(lab, PEN)
    edges = cv2.transform(cv2.morphologyEx(smooth, cv2.MORPH_GRADIENT, square(3)), COLOUR_WEIGHTS)
    # Ruled lines run across, so they add nothing to the differences between left and right.
    across = cv2.transform(cv2.morphologyEx(lab, cv2.MORPH_GRADIENT, square(2)[:1]), np.ones((1, 3)))
    roughness = cv2.max(edges, cv2.medianBlur(across, PEN))
    rim = _rim_of(np.ones_like(edges))
    on_rim = np.sort(roughness[rim])
    grain = min(ROUGHEST_GRAIN, int(on_rim[len(on_rim) // 3]))
    is_smooth = (roughness <= SMOOTH + grain).view(np.uint8)
    count, zones, statistics, _ = cv2.connectedComponentsWithStats(is_smooth, connectivity=4)
    spans = statistics[1:, cv2.CC_STAT_WIDTH] * statistics[1:, cv2.CC_STAT_HEIGHT]
    on_backdrop: list[np.ndarray] = []
    for label in 1 + np.argsort(-spans)[: np.count_nonzero(spans > LEAST_SPAN * edges.size)]:
        zone = (zones == label).view(np.uint8)
        extent = np.ones_like(zone) if zone[rim].mean() > ON_RIM else _page_of(zone, on_backdrop)
        distance = cv2.transform(cv2.absdiff(smooth, _shading(smooth, zone)), COLOUR_WEIGHTS)
        is_near = distance < NEAR_COLOUR + grain
        # Things that run off the edge cut the support into several zones.
        border = _rim_of(extent)
        alike, all_told = (np.bincount(zones[mask], minlength=count) for mask in (border & is_near, border))
        is_support = 2 * alike > all_told
        is_support[[0, label]] = False, True
        bare = is_support[np.asarray(zones, np.intp)].view(np.uint8)
        # Smooth zones stop short of an edge, so they are grown up to it, and into narrow gaps.
        for _ in range(PEN // 2 + 1):
            bare |= (cv2.dilate(bare, square(3)) > 0) & is_near
        covered = (extent > bare).view(np.uint8)
        things = _things(covered)
        on_backdrop = on_backdrop or things
        yield Scene(things, covered, extent, np.array(cv2.mean(smooth, zone)[:3]))


def _rim_of(mask: np.ndarray) -> np.ndarray:
    return mask > eroded(mask, RIM)


def _page_of(zone: np.ndarray, on_backdrop: list[np.ndarray]) -> np.ndarray:
    """How far the page reaches of which `zone` is bare. Swatches may hide its edge."""
    reach = cv2.convexHull(np.concatenate(outlines_of(zone)))
    middle = reach.mean(axis=(0, 1)).tolist()
    books = [thing for thing in on_backdrop if cv2.pointPolygonTest(thing, middle, measureDist=False) > 0]
    page = eroded(filled(books, zone.shape), LEAVES)
    return page | filled([reach], zone.shape)


def _shading(lab: np.ndarray, zone: np.ndarray) -> np.ndarray:
    """The zone's colour everywhere, carried on from where it is seen."""
    seen = zone[1::2, 1::2]
    sums = cv2.merge([cv2.copyTo(lab[1::2, 1::2], seen), seen]).astype(np.float32)
    size = [max(1, side // SHADING_STEP) for side in zone.shape[::-1]]
    coarse = cv2.resize(sums, size, interpolation=cv2.INTER_AREA)
    # Each wider blur counts only where the narrower ones have seen nothing.
    near, far = (cv2.GaussianBlur(coarse, (0, 0), sigma) for sigma in (1, 3))
    sums = near + 0.02 * far + 1e-4 * np.array(cv2.mean(coarse)) + 1e-12
    return cv2.resize((sums[..., :3] / sums[..., 3:] + 0.5).astype(np.uint8), zone.shape[::-1])


def _things(covered: np.ndarray) -> list[np.ndarray]:
    # This opening takes off single pixels. An even kernel needs opposite anchors, or it shifts the mask.
    marks = cv2.dilate(cv2.erode(covered, square(2), anchor=(1, 1)), square(2), anchor=(0, 0))
    solid = without_thin_parts(filled(outlines_of(marks), covered.shape))
    specks = (covered > cv2.dilate(solid, square(THINNEST))).view(np.uint8)
    sprinkled = cv2.morphologyEx(specks, cv2.MORPH_CLOSE, square(SPECK_SPACING))
    return outlines_of(solid | without_thin_parts(sprinkled, 2 * SPECK_SPACING + 1))
