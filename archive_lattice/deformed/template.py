"""The texel's appearance, and its correlation with unwarped patches of the image."""

from functools import cached_property

import cv2
import numpy as np
from scipy import fft

from archive_lattice.deformed.spline import local_splines, terms

# There are this many samples of unwarped cloth from one tracked node to the next.
STEP = 12
# A node is sought this many samples around its predicted place.
SEARCH = 6
# A patch of this side holds the template's window and the search around it, and is quick to transform.
SIZE = 32
# With this regulariser a spline passes near a node, but is not kinked by one that is astray.
STIFFNESS = 0.1
# This energy is added to both sides of a correlation, so that noise on plain ground matches nothing.
PLAIN = 0.03
# Gradient energy along stripes is below this share of that across them. Two-way patterns have over 0.15.
STRIPED = 0.04

_SAMPLES = np.arange(SIZE) - SIZE // 2
_PATCH = terms(np.stack(np.meshgrid(_SAMPLES, _SAMPLES), axis=-1).reshape(-1, 2) / STEP).astype(np.float32)
_SHIFTS = np.arange(-SEARCH, SEARCH + 1)
_RADIUS = SIZE // 2 - SEARCH
# The template's weight (shift, sample) fades where a wrong stretch would misplace it most.
_WINDOWS = np.cos(np.pi / 2 * np.clip((_SAMPLES - _SHIFTS[:, None]) / _RADIUS, -1, 1)).astype(np.float32)


def patch_maps(grid: np.ndarray, nodes: np.ndarray) -> np.ndarray:
    """(node, y, x, 2): where the samples of the unwarped patch about each node lie."""
    return local_splines(grid, nodes, _PATCH, stiffness=STIFFNESS).reshape(-1, SIZE, SIZE, 2)


def sample_patches(planes: np.ndarray, maps: np.ndarray) -> np.ndarray:
    """(node, y, x, channel), with zeros outside `planes`."""
    # remap refuses more than 32,767 rows, so a patch is one row.
    x, y = (maps[..., axis].reshape(len(maps), -1).astype(np.float32, copy=False) for axis in (0, 1))
    return cv2.remap(planes, x, y, cv2.INTER_LINEAR).reshape(*maps.shape[:-1], -1)


class Template:
    """One texel (y, x, 3), unwarped to a rectangle of whole steps with a node at its first sample.

    Each of the nodes in it has a phase, numbered row by row, and is recognised by the window around it.
    """

    def __init__(self, texel: np.ndarray) -> None:
        self.texel = texel
        self.division = np.array(texel.shape[1::-1]) // STEP
        rows, columns = ((np.arange(0, side, STEP)[:, None] + _SAMPLES) % side for side in texel.shape[:2])
        windows = texel[rows[:, None, :, None], columns[None, :, None, :]].reshape(-1, SIZE, SIZE, 3)
        windows = windows.transpose(0, 3, 1, 2)
        weights = np.outer(_WINDOWS[SEARCH], _WINDOWS[SEARCH])
        weights /= weights.sum()
        energies = (windows**2).sum(axis=1) * weights
        self._energies = energies.sum(axis=(1, 2))
        # This is one for a phase that shows the design, and nearly zero for one on plain ground.
        self.boldness = np.minimum(1, self._energies / (self._energies.mean() + 1e-9)) ** 2 + 1e-3
        self._spectra, self._energy_spectra = (
            fft.rfft2(np.roll(kernel, (-SEARCH, -SEARCH), axis=(-2, -1))).conj()
            for kernel in (windows * weights, energies)
        )

    @cached_property
    def is_striped(self) -> bool:
        """Whether it changes in one direction only, so that nothing fixes a node along the other."""
        slopes = np.array(
            [(np.roll(self.texel, 1, axis) - np.roll(self.texel, -1, axis)).ravel() for axis in (0, 1)]
        )
        least, most = np.linalg.eigvalsh(slopes @ slopes.T)
        return bool(least <= STRIPED * most)

    def self_likeness(self, shifts: np.ndarray) -> np.ndarray:
        """The texel's correlation with itself moved by each of `shifts` (..., 2), in texels."""
        power = (np.abs(fft.fft2(self.texel, axes=(0, 1))) ** 2).sum(axis=2)
        rows, columns = (
            np.exp(2j * np.pi * shifts[..., axis, None] * fft.fftfreq(side, 1 / side))
            for axis, side in zip((1, 0), power.shape, strict=True)
        )
        return (rows @ power * columns).sum(axis=-1).real / power.sum()

    def phases(self, nodes: np.ndarray) -> np.ndarray:
        return (nodes % self.division) @ np.array([1, self.division[0]])

    def correlate(self, patches: np.ndarray, phases: np.ndarray) -> np.ndarray:
        """Normalised correlation (node, y, x) at each shift, over the samples that are in view.

        The fourth channel of `patches` is one where they are, and all channels are zero elsewhere.
        """
        planes = np.ascontiguousarray(patches.transpose(0, 3, 1, 2))
        colours, in_view = planes[:, :3], planes[:, 3]
        products = _at_shifts((fft.rfft2(colours) * self._spectra[phases]).sum(axis=1))
        windows = _WINDOWS / _WINDOWS[SEARCH].sum()
        energies = windows @ np.einsum("ncyx,ncyx->nyx", colours, colours) @ windows.T
        own = np.broadcast_to(self._energies[phases, None, None], products.shape).copy()
        is_cut = in_view.min(axis=(1, 2)) < 0.5
        if is_cut.any():
            own[is_cut] = _at_shifts(fft.rfft2(in_view[is_cut]) * self._energy_spectra[phases[is_cut]])
        return products / np.sqrt((energies + PLAIN) * (own + PLAIN * self._energies.mean()))


def _at_shifts(spectra: np.ndarray) -> np.ndarray:
    return fft.irfft(fft.ifft(spectra, axis=1)[:, : len(_SHIFTS)])[:, :, : len(_SHIFTS)]


def mean_texel(patches: np.ndarray, phases: np.ndarray, division: np.ndarray) -> np.ndarray:
    """The texel that the middles of `patches`, each at its phase, show on average."""
    middle = slice((SIZE - STEP) // 2, (SIZE + STEP) // 2)
    members = (phases == np.arange(division.prod())[:, None]).astype(np.float32)
    sums = np.tensordot(members, patches[:, middle, middle], axes=1)
    blocks = (sums[..., :3] / np.maximum(sums[..., 3:], 1)).reshape(*division[::-1], STEP, STEP, 3)
    texel = blocks.transpose(0, 2, 1, 3, 4).reshape(*division[::-1] * STEP, 3)
    return np.roll(texel, (-STEP // 2, -STEP // 2), axis=(0, 1))


def cut_texels(planes: np.ndarray, point: np.ndarray, steps: np.ndarray, division: np.ndarray) -> np.ndarray:
    """The texel (n, y, x, 3) around a node at `point`, for each of `steps` (n, 2, 2) that it might have."""
    columns, rows = (np.fft.fftfreq(nodes * STEP) * nodes for nodes in division)
    maps = point + np.stack(np.meshgrid(columns, rows), axis=-1) @ steps[:, None]
    return sample_patches(planes, maps)[..., :3]
