"""A design in a few bytes that change little with its colourway, scale, rotation or crop.

A repeat is described by the strengths of its texel's harmonics. They are counted in cycles per cell, so scale
and rotation do not matter. Their phases are left out, so the crop does not matter. The colours are first
whitened and evened out, which undoes most of a change of inks. The cell's outlines follow, by which a
likeness is confirmed.

An image with no repeat is described by its texture and colours.
"""

from dataclasses import replace

import cv2
import numpy as np
from scipy import fft

from archive_lattice.design.colours import lab_of
from archive_lattice.design.distances import (
    HARMONICS,
    HIGHEST_HARMONIC,
    OUTLINES_SHAPE,
    SIGNATURE,
    SIGNATURE_VERSION,
)
from archive_lattice.design.swatch import Swatch, grid_of
from archive_lattice.design.texel import REPEATS, SIDE, Texel
from archive_lattice.lattice.geometry import Lattice, Vector

# Whitening does not lift a colour axis that has less than this share of the main axis's variance.
FAINTEST_INK = 0.03
# Where ink lies counts this many times as much as which ink it is, since a colourway changes the inks.
COVERAGE_WEIGHT = 1.5
# Outlines are what is left of a cell beyond a blur of this many samples.
OUTLINE_BLUR = 2.5
# In outlines, a colour axis is lifted only down to this share of the main one's variance, since noise is too.
FAINTEST_OUTLINE = 0.1
# An outline's harmonics are weighted by their frequency to this power, since the broad waves are alike in all
# designs of one layout. They fade out at about this many cycles a cell, since slack cloth loses finer ones.
SHARPENING, FINEST = 1.3, 9
# One period of a stripe is read at this many samples, and described by this many harmonics.
STRIPE_SAMPLES, STRIPE_HARMONICS = 128, 24
# This many lines across a stripe are averaged. Over more, a slack stripe would blur.
LINES_AVERAGED = 8
# An edge of this many times the mean strength counts half as much as the boldest could.
BOLD_EDGE = 0.5
# The image is resized to about this many pixels a side, and its texture measured at a half and a quarter of
# that.
TEXTURE_SIDE = 192

# These are a border's cycles along its period, and across it.
_BORDER_HARMONICS = np.mgrid[1:11, 1:11].reshape(2, -1)
# These are the centres of the colour histogram's bins in L/2, a and b. Like dyes, they crowd round grey.
_COLOUR_KNOTS = ((6, 20, 34, 46), (-35, -12, 0, 12, 40), (-35, -10, 3, 18, 50))


def repeat_signature(swatch: Swatch, texel: Texel, samples: np.ndarray) -> bytes:
    """The signature of a two-way repeat. `samples` (n, 3) are single pixels from all over the cloth."""
    centre = texel.origin + REPEATS / 2 * texel.lattice.basis.sum(axis=0)
    shorter, longer = sorted(texel.lattice.basis, key=lambda side: side @ side)
    lattice = Lattice.of(np.array([shorter, np.copysign(1, shorter @ longer) * longer]))
    cell = _evenly_lit(swatch, replace(texel, lattice=lattice), centre, REPEATS)
    h, k = HARMONICS.T
    strengths, ratio = (
        _beyond_trend(_amplitudes(cell)[k, h], cell.cycles[k, h]),
        complex(*longer) / complex(*shorter),
    )
    return _packed(2, _quantised(strengths), samples, cell=(abs(ratio.real), abs(ratio.imag))) + _outlines(
        cell
    )


def stripe_signature(swatch: Swatch, texel: Texel, samples: np.ndarray) -> bytes:
    """The signature of a one-way repeat, whose period is the texel's t1.

    It has two parts. Plain stripes fill the first, with the harmonics of where their edges lie. The motifs
    of a border fill the second, with the texel's harmonics. So a stripe is never near a border.
    """
    changing_across = np.sum(np.abs(texel.spectrum[:, 1:, 1:]) ** 2)
    figured = changing_across / (np.sum(np.abs(texel.spectrum[:, :, 1:]) ** 2) + 1e-6)
    along, across = _BORDER_HARMONICS
    amplitudes = _amplitudes(texel)
    # A border that is turned half round or flipped has the same sum.
    motifs = _beyond_trend(amplitudes[across, along] + amplitudes[-across, along], np.hypot(along, across))
    parts = zip((_edge_harmonics(swatch, texel), motifs), (1 - figured, figured), strict=True)
    drawing = np.concatenate([share * part / (np.linalg.norm(part) + 1e-6) for part, share in parts])
    cell = _evenly_lit(swatch, texel, texel.origin + (REPEATS / 2, 0.5) @ texel.lattice.basis, 1)
    return _packed(1, _quantised(drawing), samples) + _outlines(cell)


def picture_signature(swatch: Swatch, samples: np.ndarray) -> bytes:
    """The signature of an image with no repeat. `samples` (n, 3) are single pixels from all over it."""
    return _packed(0, _texture(swatch), samples)


def _evenly_lit(swatch: Swatch, texel: Texel, centre: np.ndarray, rows: int) -> Texel:
    """The mean of some rows of repeats around a point, each without its shading.

    The median of repeats that are lit differently is just the middle one, with all its noise. The mean over a
    whole cell holds nothing of the design, and so is the light. In a single row it is taken along the period,
    which also removes a band's straight edges.
    """
    basis, window = texel.lattice.basis, (SIDE, SIDE if rows > 1 else 1)
    points = grid_of(centre - (REPEATS / 2, rows / 2) @ basis, basis / SIDE, REPEATS * SIDE, rows * SIDE)
    colours, is_seen = swatch.sample(points, np.sqrt(texel.lattice.area) / SIDE)
    weights = cv2.merge([is_seen.astype(np.float32)] * 3)
    weighted = weights * colours
    light, cover = (
        cv2.blur(values, window, borderType=cv2.BORDER_CONSTANT) for values in (weighted, weights)
    )
    detail = weighted - weights * light / (cover + 1e-6)
    sums, counts = (values.reshape(rows, SIDE, REPEATS, -1).sum(axis=(0, 2)) for values in (detail, weights))
    planes = np.moveaxis((sums / (counts + 1e-6)).reshape(SIDE, SIDE, 3), 2, 0)
    return replace(texel, planes=np.ascontiguousarray(planes))


def _outlines(texel: Texel) -> bytes:
    """The cell's edges in its two main inks, with faint and bold ones made alike."""
    cycles, (count, side, _) = texel.cycles, OUTLINES_SHAPE
    detail = texel.spectrum * (1 - np.exp(-2 * (np.pi * OUTLINE_BLUR / SIDE * cycles) ** 2))
    inks = _whitened(fft.ifft2(detail).real, count)
    boldness = np.hypot(*inks)
    spectrum = fft.fft2(inks / np.hypot(boldness, boldness.mean() + 1e-6))
    spectrum *= cycles**SHARPENING * np.exp(-((cycles / FINEST) ** 2))
    kept = np.r_[: side // 2, -side // 2 : 0]
    return _quantised(_whitened(fft.ifft2(spectrum[:, kept[:, None], kept]).real, count)).tobytes()


def _whitened(planes: np.ndarray, count: int) -> np.ndarray:
    """Planes (channel, y, x) along their `count` main colour axes, each at about the same strength."""
    values = planes.reshape(len(planes), -1)
    variances, axes = np.linalg.eigh(values @ values.T)
    gains = axes / np.sqrt(variances + FAINTEST_OUTLINE * variances[-1] + 1e-3)
    return (gains.T[-count:] @ values).reshape(count, *planes.shape[1:])


def _edge_harmonics(swatch: Swatch, texel: Texel) -> np.ndarray:
    """The strengths of the harmonics of where the edges lie in one period, however bold each edge is.

    Pinstripes are too fine for the texel, so the cloth is read again along lines one period long.
    """
    along, across = texel.lattice.basis
    steps = np.array([along / STRIPE_SAMPLES, across / SIDE])
    points = grid_of(texel.origin + np.outer(range(REPEATS), along), steps, STRIPE_SAMPLES + 1, SIDE)
    lines, on_cloth = swatch.sample(points, np.hypot(*steps[0]))
    changes = np.diff(lines.astype(np.float32), axis=-2) * on_cloth[..., 1:, None]
    # Averaging neighbouring lines removes the weave, which would otherwise count as edges.
    edges = np.linalg.norm(changes.reshape(-1, LINES_AVERAGED, STRIPE_SAMPLES, 3).mean(axis=1), axis=-1)
    edges /= edges + BOLD_EDGE * edges.mean() + 1e-6
    cycles = np.arange(1, STRIPE_HARMONICS + 1)
    return _beyond_trend(np.abs(fft.rfft(edges)[:, cycles]).mean(axis=0), cycles)


def _packed(ways: int, drawing: np.ndarray, samples: np.ndarray, cell: Vector = (0, 1)) -> bytes:
    drawing = np.append(drawing, np.zeros(len(HARMONICS) - len(drawing), np.int8))
    colours = _quantised(np.sqrt(_colour_histogram(samples)))
    return np.array((SIGNATURE_VERSION, ways, cell, drawing, colours), SIGNATURE).tobytes()


def _quantised(values: np.ndarray) -> np.ndarray:
    return np.round(127 * values / max(np.abs(values).max(), 1e-6)).astype(np.int8)


def _amplitudes(texel: Texel) -> np.ndarray:
    """The strength of each frequency, both in where ink lies and in which ink it is, however faint."""
    # The colour axes come from the motifs' outlines: the broadest waves hold stains, the finest only noise.
    waves = (texel.spectrum * np.sqrt(texel.cycles) * (texel.cycles < HIGHEST_HARMONIC)).reshape(3, -1)
    variances, axes = np.linalg.eigh((waves @ waves.conj().T).real)
    whitened = (axes / np.sqrt(variances + FAINTEST_INK * variances[-1] + 1e-3)).T @ texel.inks.reshape(3, -1)
    boldness = np.linalg.norm(whitened, axis=0)
    planes = np.vstack([whitened, COVERAGE_WEIGHT * boldness]) / np.hypot(boldness, boldness.mean() + 1e-12)
    return np.linalg.norm(fft.fft2(planes.reshape(4, SIDE, SIDE)), axis=0)


def _beyond_trend(amplitudes: np.ndarray, cycles: np.ndarray) -> np.ndarray:
    """Log amplitudes without their fall with frequency, which all designs share and blur changes."""
    levels = np.log(amplitudes + 0.1 * np.sqrt(np.mean(amplitudes**2)) + 1e-9)
    powers = np.vander(np.log(cycles, dtype=float), 3)
    return levels - powers @ np.linalg.solve(powers.T @ powers, powers.T @ levels)


def _colour_histogram(samples: np.ndarray) -> np.ndarray:
    """Each sample is shared among the bins on either side of it, so that nothing jumps at a bin's edge."""
    shares = []
    for values, knots in zip(lab_of(samples.reshape(-1, 3)).T, _COLOUR_KNOTS, strict=True):
        bins = np.arange(len(knots))
        shares.append(np.maximum(1 - np.abs(np.interp(values, knots, bins) - bins[:, None]), 0))
    lightness, a, b = shares
    return ((lightness[:, None] * a).reshape(-1, a.shape[1]) @ b.T).ravel()


def _texture(swatch: Swatch) -> np.ndarray:
    """Statistics of the edges at two sizes of the image. They ignore which side of an edge is darker."""
    spacing = np.sqrt(swatch.size.prod()) / TEXTURE_SIDE
    pixels, _ = swatch.reduced(spacing)
    size = np.clip(swatch.size / spacing, 16, 4 * TEXTURE_SIDE).astype(int).tolist()
    fine = cv2.pyrDown(cv2.resize(pixels, size).astype(np.float32) @ np.full(3, 1 / 3, np.float32))
    statistics = np.concatenate([_edge_statistics(fine), _edge_statistics(cv2.pyrDown(fine))])
    return np.clip(127 * statistics, -127, 127).astype(np.int8)


def _edge_statistics(grey: np.ndarray) -> np.ndarray:
    """Sixteen numbers of about 0 to 1: how edges favour some directions, run straight, and bunch together."""
    gradient = cv2.Sobel(grey, cv2.CV_32F, 1, 0) + 1j * cv2.Sobel(grey, cv2.CV_32F, 0, 1)
    strength = np.abs(gradient) + 1
    direction = (gradient / strength) ** 2
    weights = strength / strength.mean()
    edges = power = weights * direction
    statistics = []
    for _ in range(6):
        statistics.append(2 * abs(power.mean()))
        power = power * direction
    for side in (3, 5, 9, 15, 25):
        nearby = cv2.blur(edges[..., None].view(np.float32), (side, side)).view(np.complex64)
        _, bunching = cv2.meanStdDev(np.sqrt(cv2.blur(weights, (side, side))))
        statistics += [2 * cv2.mean(np.abs(nearby))[0] - 1, 4 * bunching.item() - 1]
    return np.array(statistics)
