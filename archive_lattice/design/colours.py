"""The main colours of a cloth and its ground, and how near one colour is to others."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from skimage.color import deltaE_ciede94, rgb2lab

from archive_lattice.design.swatch import Swatch

MOST_COLOURS = 8
# A colour with less of the cloth than this is dirt, or a blend at the edges of others.
LEAST_SHARE = 0.02
# These bound how far one ink varies on cloth, in CIELAB units with lightness halved.
SAME_INK = (4.0, 8.5)
# Inks lie closer in a muted design, so within those bounds an ink varies by this share of the RMS spread of
# all the colours.
SAME_INK_SPREADS = 0.6
# A designer would call two colours alike if their `colour_distances` is at most this.
LIKE_COLOUR = 15.0
# This many pixels are tried as the centre of an ink. An ink that covers 3% is among them 98 times in 100.
CANDIDATES = 128
# Pixels whose channels differ by much less than this many levels count as equally dull.
DULL = 30
# A point is at an edge if the colours around it vary by more than this many levels, as a root mean square.
EDGE_CONTRAST = 14

_AROUND = np.array([(0, 0), (1, 1), (1, -1), (-1, 1), (-1, -1)], np.float32)
# Lightness counts half, as in the textile trade's colour differences: weave and folds shade a colour.
_LAB_WEIGHTS = np.array([0.5, 1, 1], np.float32)
# These are CIE94's K1 and K2 for textiles.
_TEXTILE_SLOPES = (0.048, 0.014)


class Colour(NamedTuple):
    hex: str
    """sRGB, as #rrggbb."""
    share: float
    """Of the cloth's area, from 0 to 1."""


class Palette(NamedTuple):
    colours: tuple[Colour, ...]
    """Largest share first."""
    ground: str


def sample_inks(swatch: Swatch, points: np.ndarray, spacing: float) -> tuple[np.ndarray, np.ndarray]:
    """Read the ink at each of a grid of points, and not the blend that a pixel at a motif's edge holds.

    Where a point's surroundings are even, their mean is taken, which removes noise. Elsewhere, the point
    takes the purest colour around it on its own side of the edge.

    Parameters
    ----------
    swatch
        The cloth.
    points
        (row, column, 2), each as (x, y) in the swatch's pixels.
    spacing
        Detail finer than this many pixels is thread, and is blended.

    Returns
    -------
    colours : numpy.ndarray
        uint8 sRGB (row, column, 3).
    on_cloth : numpy.ndarray
        Booleans (row, column).
    """
    step = swatch.reduced(spacing * 2**0.5)[1]
    centres = (np.floor(points / step) + 0.5) * step  # Between the centres of pixels, sampling blends them.
    samples, on_cloth = swatch.sample(centres + step * _AROUND[:, None, None], spacing)
    around = samples.astype(np.float32)
    mean = around.mean(axis=0)
    around -= mean
    purest = np.einsum("n...c,...c->n...", around, around[0]).argmax(axis=0)
    is_edge = np.einsum("n...c,n...c->...", around, around) > 3 * len(_AROUND) * EDGE_CONTRAST**2
    inks = np.take_along_axis(samples, purest[None, ..., None], axis=0)[0]
    return np.where(is_edge[..., None], inks, mean.round().astype(np.uint8)), on_cloth[0]


def palette_of(samples: np.ndarray, on_cloth: np.ndarray) -> Palette:
    """Find the main colours of a cloth, and which of them is its ground.

    Parameters
    ----------
    samples
        A grid of single pixels, as uint8 sRGB (y, x, 3).
    on_cloth
        Which of them lie on the cloth, as booleans (y, x).

    Returns
    -------
    Palette
        The ground is the colour with the most area, counting unbroken area twice.
    """
    rgb = samples[on_cloth]
    lab = _perceived(rgb)
    inks = _inks(rgb, lab)
    labels = np.full(on_cloth.shape, -1)
    labels[on_cloth] = _squared_distances(_perceived(inks), lab).argmin(axis=0)
    corner = labels[:-1, :-1]
    is_unbroken = (corner == labels[1:, :-1]) & (corner == labels[:-1, 1:]) & on_cloth[:-1, :-1]
    shares, unbroken = (
        np.bincount(chosen, minlength=len(inks)) / len(rgb)
        for chosen in (labels[on_cloth], corner[is_unbroken])
    )
    colours = [
        Colour(f"#{ink.tobytes().hex()}", float(share)) for ink, share in zip(inks, shares, strict=True)
    ]
    ground = colours[(shares + unbroken).argmax()].hex
    return Palette(tuple(sorted(colours, key=lambda colour: -colour.share)), ground)


def rgb_of(hexes: Iterable[str]) -> np.ndarray:
    """Colours written #rrggbb, as uint8 rows."""
    return np.frombuffer(bytes.fromhex("".join(hexes).replace("#", "")), np.uint8).reshape(-1, 3)


def colour_distances(wanted: np.ndarray, colours: np.ndarray) -> np.ndarray:
    """Measure CIE94 differences, with the textile weights, from one colour to many.

    Parameters
    ----------
    wanted
        One uint8 sRGB colour (3,).
    colours
        Any number of them (..., 3).

    Returns
    -------
    numpy.ndarray
        The differences (...), in CIELAB units.
    """
    one, many = np.broadcast_arrays(lab_of(wanted), lab_of(colours))
    # Neither colour is the standard, so the tolerances grow with the geometric mean of the two chromas.
    chroma = np.sqrt(np.hypot(one[..., 1], one[..., 2]) * np.hypot(many[..., 1], many[..., 2]))
    chroma_tolerance, hue_tolerance = (1 + slope * chroma for slope in _TEXTILE_SLOPES)
    return deltaE_ciede94(one, many, kC=chroma_tolerance, kH=hue_tolerance, k1=0, k2=0)


def _inks(rgb: np.ndarray, lab: np.ndarray) -> np.ndarray:
    """Take the colour that most pixels are near, set those pixels aside, and go on while enough are left."""
    candidates = lab[np.linspace(0, len(lab) - 1, CANDIDATES).astype(int)]
    distances = _squared_distances(candidates, lab)
    radius = np.clip(SAME_INK_SPREADS * np.sqrt(distances.mean() / 2 + 1), *SAME_INK)
    closeness = np.maximum(1 - distances / radius**2, 0)
    unclaimed = np.ones(len(lab), np.float32)
    vividness = (np.ptp(rgb, axis=1) + np.float32(DULL)) ** 4
    inks: list[np.ndarray] = []
    while len(inks) < MOST_COLOURS:
        best = (closeness @ unclaimed).argmax()
        weights = closeness[best] * unclaimed
        if inks and np.count_nonzero(weights) < LEAST_SHARE * len(lab):
            break
        # Blur and compression only ever dull an ink, so its most vivid pixels are the truest.
        weights = vividness * np.sqrt(weights)
        inks.append(weights @ rgb / weights.sum())
        # The ink's fringe is set aside with it, or it would be taken for a second ink.
        unclaimed[distances[best] < (1.25 * radius) ** 2] = 0
    return np.round(inks).astype(np.uint8)


def lab_of(rgb: np.ndarray) -> np.ndarray:
    """CIELAB under D65, with lightness halved."""
    return rgb2lab(rgb / np.float32(255)) * _LAB_WEIGHTS


def _perceived(rgb: np.ndarray) -> np.ndarray:
    """`lab_of` with chroma compressed as in CIE94, since the eye allows a vivid ink to vary more."""
    lab = lab_of(rgb)
    vividness = _TEXTILE_SLOPES[0] * np.hypot(lab[..., 1:2], lab[..., 2:]) + 1e-3
    lab[..., 1:] *= np.log1p(vividness) / vividness
    return lab


def _squared_distances(few: np.ndarray, many: np.ndarray) -> np.ndarray:
    return (few**2).sum(axis=1, keepdims=True) - 2 * few @ many.T + np.einsum("ij,ij->i", many, many)
