"""Bring the repeats of a cloth into register with each other, and judge each place against the rest.

The work is done on a chart: the cloth redrawn with t1 across and t2 down, a whole number of samples to each
cell. Folding the chart lays its cells on one another.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from archive_lattice.design.blemishes import Blemishes
from archive_lattice.design.swatch import Swatch, grid_of
from archive_lattice.lattice.geometry import Lattice

# The chart has at most this many cells along each side.
MOST_CELLS = 5
# The chart has this many samples along each side, unless the cloth has fewer pixels. Tiles were no sharper
# with 900, which took over twice as long.
CHART_SAMPLES = 600
# Optical flow needs this many samples along a cell, so smaller cells are enlarged.
LEAST_CELL_SAMPLES = 32
# On each pass, repeats count up to about this many cells from the centre. So slack cloth is followed
# outwards.
REACHES = (0.9, 1.5, 2.5, 2.5)
# Light, flow and errors are averaged over these shares of the cell's side.
LIGHT_BLUR = 0.2
FLOW_BLUR = 0.05
ERROR_BLUR = 0.04
# A shift cannot be measured in a direction that has less than this share of the edges' energy.
FLOW_DAMPING = 0.02
# A repeat's weight falls with this power of its squared error. Few repeats are then mixed, so the design
# stays sharp.
CHOOSINESS = 4
# Cloth with less variance than this, in grey levels squared, has no contrast to match.
PLAIN_VARIANCE = 25.0
# Raising the contrast by more than this would only lift the noise.
MOST_GAIN = 2.0
# A place with this many times the usual squared error says nothing about the light.
OUTLIER = 4.0
# A repeat with less weight than this at a place could not be seen there, so it is not read at all. This
# is less than an equal share among all the cells, so some repeat always has more.
LEAST_WEIGHT = 0.03


@dataclass(frozen=True, eq=False)
class Registration:
    """Maps on the chart. The design there is the swatch's colour at `points`, times `gain`, plus `offset`."""

    cell: np.ndarray
    """Samples along t1 and along t2."""
    points: np.ndarray
    gain: np.ndarray
    offset: np.ndarray
    weights: np.ndarray
    """They sum to 1 over the repeats of each place in the cell, or to 0 if none is on the cloth."""

    @property
    def is_whole(self) -> bool:
        return bool(_folded(self.weights, self.cell).sum(axis=0).min() > 0.5)


def register(swatch: Swatch, lattice: Lattice, blemishes: Blemishes, centre: np.ndarray) -> Registration:
    """Align and relight the repeats, by matching them to their median and taking the median again.

    Parameters
    ----------
    swatch, blemishes
        The cloth, and where it is not clean.
    lattice
        Its repeat, in the swatch's pixels. If `blemishes` are of a one-way pattern, t2 is not a translation
        but the breadth of a border, whose middle passes through `centre`.
    centre
        The point (x, y) around which repeats are taken.

    Returns
    -------
    Registration
        Where each repeat lies, how to relight it, and how far to trust it.
    """
    cell, rigid = _chart(swatch, lattice, centre, is_one_way=blemishes.is_one_way)
    points, steps = rigid, (lattice.basis / cell[:, None]).astype(np.float32)
    side, spacing = np.sqrt(cell.prod()), np.sqrt(lattice.area / cell.prod())
    distances = np.linalg.norm(lattice.coordinates(points - centre), axis=-1).astype(np.float32)
    nearness = [np.exp(-0.5 * (distances / reach) ** 2) for reach in REACHES]
    cleanness = np.maximum(1 - blemishes.severity_at(points), 0.05) ** 4

    colours, on_cloth = swatch.sample(points, spacing)
    gain, offset = _even_light(colours, on_cloth * cleanness, cell), np.zeros(colours.shape, np.float32)
    trust = _inland(on_cloth, side) * cleanness
    for near in nearness:
        lit = colours * gain + offset
        design = _unfolded(_weighted_median(lit, trust * near, cell), lit)
        points = points + _flow(lit, design, trust, side) @ steps
        # A shift that all repeats share comes from a flaw in their median, and not from the cloth.
        points -= _mean_repeat(points - rigid, _inland(on_cloth, side) * nearness[0], cell)
        colours, on_cloth = swatch.sample(points, spacing)
        errors = _errors(colours * gain + offset, design, on_cloth, side)
        inland = _inland(on_cloth, side)
        gain, offset = _matched_light(colours, design, inland / (1 + (errors / OUTLIER) ** 2), cell)
        errors = _errors(colours * gain + offset, design, on_cloth, side)
        trust = inland * cleanness / (1 + errors / OUTLIER)

    # Where the repeats agree equally well, the middle one is likelier to be sound than a frayed end.
    weights = _shares(nearness[0] * inland * cleanness / errors.astype(float) ** CHOOSINESS, cell)
    weights = _shares(_blurred(weights, ERROR_BLUR * side / 2).astype(float) ** 3 * inland, cell)
    weights = _shares(np.maximum(weights - LEAST_WEIGHT, 0), cell)
    return Registration(cell, points, gain, offset, weights)


def _chart(
    swatch: Swatch, lattice: Lattice, centre: np.ndarray, *, is_one_way: bool
) -> tuple[np.ndarray, np.ndarray]:
    """The samples along a cell's sides, and the point in the swatch of each sample of the chart."""
    corners = lattice.coordinates(np.array([(0, 0), (0, 1), (1, 0), (1, 1)]) * swatch.size - centre)
    first, last = np.floor(corners.min(axis=0)), np.ceil(corners.max(axis=0))
    counts = np.minimum(last - first, MOST_CELLS)
    first = np.clip(-counts // 2, first, last - counts)
    if is_one_way:
        first[1], counts[1] = -0.5, 1
    cell = np.maximum(np.minimum(lattice.lengths, CHART_SAMPLES / counts), LEAST_CELL_SAMPLES).astype(int)
    steps = lattice.basis / cell[:, None]
    return cell, grid_of(centre + first @ lattice.basis, steps, *(cell * counts).astype(int))


def _folded(chart: np.ndarray, cell: np.ndarray) -> np.ndarray:
    """The cells of a chart, stacked on a new first axis."""
    width, height = cell
    cells = chart.reshape(-1, height, chart.shape[1] // width, width, *chart.shape[2:])
    return cells.swapaxes(1, 2).reshape(-1, height, width, *chart.shape[2:])


def _unfolded(one_cell: np.ndarray, like: np.ndarray) -> np.ndarray:
    return cv2.repeat(one_cell, like.shape[0] // one_cell.shape[0], like.shape[1] // one_cell.shape[1])


def _shares(weights: np.ndarray, cell: np.ndarray) -> np.ndarray:
    totals = _unfolded(_folded(weights, cell).sum(axis=0), weights)
    return np.divide(weights, totals, out=np.zeros_like(weights), where=totals > 0).astype(np.float32)


def _mean_repeat(values: np.ndarray, weights: np.ndarray, cell: np.ndarray) -> np.ndarray:
    """At each place, the weighted mean of `values` over its repeats."""
    return _unfolded(_folded(values * _shares(weights + 1e-9, cell)[..., None], cell).sum(axis=0), values)


def _weighted_median(colours: np.ndarray, weights: np.ndarray, cell: np.ndarray) -> np.ndarray:
    """The geometric median of the repeats' colours, by Weiszfeld's iteration."""
    repeats, weights = _folded(colours, cell), _folded(weights, cell) + np.float32(1e-20)
    pulls = weights
    for _ in range(6):
        median = np.einsum("nyx,nyxc->yxc", pulls / pulls.sum(axis=0), repeats)
        gaps = repeats - median
        pulls = weights / np.sqrt(np.einsum("nyxc,nyxc->nyx", gaps, gaps) + 4)
    return median


def _inland(on_cloth: np.ndarray, side: float) -> np.ndarray:
    """A weight that rises from 0 at the edge of the cloth or chart, so that no repeat ends with a step."""
    depth = cv2.distanceTransform(np.pad(on_cloth, 1).view(np.uint8), cv2.DIST_L2, 3)[1:-1, 1:-1]
    return np.minimum(depth / np.float32(0.2 * side), 1) ** 3


def _blurred(values: np.ndarray, sigma: float) -> np.ndarray:
    """A nearly Gaussian blur, at a cost that does not grow with `sigma`."""
    box = (int(2 * sigma) | 1,) * 2
    return cv2.blur(cv2.blur(cv2.blur(values, box), box), box)


def _local_mean(values: np.ndarray, weights: np.ndarray, sigma: float) -> np.ndarray:
    weights = weights + np.float32(1e-4)
    return _blurred(values * weights[..., None], sigma) / _blurred(weights, sigma)[..., None]


def _even_light(colours: np.ndarray, weights: np.ndarray, cell: np.ndarray) -> np.ndarray:
    """A first estimate of the gain, from the mean over one cell, which varies only with the light."""
    window, brightness = cell.tolist(), colours.mean(axis=2, dtype=np.float32) + 1
    cover = cv2.blur(weights, window, borderType=cv2.BORDER_CONSTANT) + 1e-6
    means = cv2.blur(brightness * weights, window, borderType=cv2.BORDER_CONSTANT) / cover
    # Windows that hang over the edge hold only part of the design, so they borrow from those that do not.
    light = _local_mean(np.dstack([means] * 3), (cover / cover.max()) ** 8, cell.min() / 2) + 1
    return np.float32(np.average(light[..., 0], weights=weights + 1e-6)) / light


def _matched_light(
    colours: np.ndarray, design: np.ndarray, weights: np.ndarray, cell: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The gain and offset that undo shade and fading, by matching the design's local mean and contrast."""
    sigma = LIGHT_BLUR * np.sqrt(cell.prod())
    means, variances = [], []
    for values in (colours.astype(np.float32), design):
        means.append(_local_mean(values, weights, sigma))
        variances.append(_local_mean((values - means[-1]) ** 2, weights, sigma).mean(axis=2) + PLAIN_VARIANCE)
    # A median is duller than its repeats and nearer their ground colour. So the overall brightness and
    # contrast come from the repeats, and only the local differences from the median.
    shortfall = np.average(means[0] - means[1], axis=(0, 1), weights=weights + 1e-6)
    gain = np.dstack([np.sqrt(variances[1] / variances[0])] * 3)
    gain = np.clip(gain / _mean_repeat(gain, weights, cell), 1 / MOST_GAIN, MOST_GAIN)
    return gain, means[1] + shortfall - gain * means[0]


def _flow(lit: np.ndarray, design: np.ndarray, trust: np.ndarray, side: float) -> np.ndarray:
    """How many samples (x, y) away the cloth shows each place of the design."""
    _, axes = np.linalg.eigh(np.cov(design[::3, ::3].reshape(-1, 3).T))
    wanted, seen = (colours @ axes[:, -1].astype(np.float32) for colours in (design, lit))
    stretch = 40 / (wanted.std() + 1)
    greys = (
        np.clip((grey - wanted.mean()) * stretch + 128, 0, 255).astype(np.uint8) for grey in (wanted, seen)
    )
    tracker = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_MEDIUM)
    tracker.setFinestScale(0)
    tracker.setPatchStride(4)
    tracker.setVariationalRefinementIterations(0)
    # At any coarser scale, the tracker could slip by a whole repeat.
    tracker.setCoarsestScale(max(0, int(np.log2(side / 32))))
    flow = tracker.calc(*greys, None)  # type: ignore
    return _smoothed_flow(flow, wanted, trust, max(3, FLOW_BLUR * side))


def _smoothed_flow(flow: np.ndarray, design: np.ndarray, trust: np.ndarray, sigma: float) -> np.ndarray:
    """The local least-squares shift that agrees with `flow` across the design's edges.

    Along an edge, or on plain ground, the tracker follows only noise, and that would smear the cloth.
    """
    dx, dy = (cv2.Sobel(_blurred(design, 1), cv2.CV_32F, *order) for order in ((1, 0), (0, 1)))
    across = dx * flow[..., 0] + dy * flow[..., 1]
    products = (dx * dx, dx * dy, dy * dy, dx * across, dy * across)
    xx, xy, yy, x, y = (_blurred(product * trust, sigma) for product in products)
    damping = FLOW_DAMPING * (xx + yy + (xx + yy).mean()) + 1e-6
    xx, yy = xx + damping, yy + damping
    return np.dstack([yy * x - xy * y, xx * y - xy * x]) / (xx * yy - xy * xy)[..., None]


def _errors(lit: np.ndarray, design: np.ndarray, on_cloth: np.ndarray, side: float) -> np.ndarray:
    """The squared departure from the design around each place, as a multiple of the usual one."""
    squares = ((lit - design) ** 2).mean(axis=2) * on_cloth
    errors = _blurred(squares, max(1.5, ERROR_BLUR * side)) + 2
    return errors / np.median(errors[on_cloth])
