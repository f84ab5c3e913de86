"""The symmetry of a lattice, and the wallpaper group of the pattern on it.

A turn or flip that maps the lattice to itself is an integer matrix on lattice coordinates. Since the cell is
primitive, each can pair with at most one shift to map the pattern to itself, and a cross-correlation finds
that shift. Every group of such matrices is then a model of the texel, and the lowest information criterion
wins. Whether its flips are mirrors or glides follows from their shifts.
"""

import itertools
from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy import fft

from archive_lattice.design.texel import FREQUENCIES, SIDE, Texel
from archive_lattice.lattice.geometry import REBASINGS, Lattice

# A symmetry of the lattice may strain it by this much: 3% between its sides, or 1.7° of shear.
CLASS_STRAIN = 0.03
# A symmetry of the pattern may strain it by more, since the motifs confirm that the cloth is only stretched.
PATTERN_STRAIN = 0.10
# Detail of more cycles per cell than this fades from the comparison, as it is mostly weave and aliasing.
FINEST = 10.0
# Even where the repeats agree exactly, this share of a texel's variance may break its symmetry. That allows
# for the designer's hand and for the scanner.
LICENCE = 0.025
# This share of the variance between repeats is allowed too, which is about what a median of nine keeps.
NOISE_SHARE = 0.15
# Repeats that differ by more than this are stained, and allowing for it would excuse any symmetry.
MOST_NOISE = 0.5
# A mirror line runs with the cloth if it is within this many degrees of upright or level.
MIRROR_SKEW = 20.0

Matrix = tuple[int, int, int, int]
"""A 2 × 2 matrix, row by row. It maps lattice coordinates (i, j), as a row, to `(i, j) @ matrix`."""

_IDENTITY = (1, 0, 0, 1)
# A correlation's true peak is sought at these offsets, in samples, from its highest sample.
_NEARBY = np.linspace(-0.6, 0.6, 13)
_WAVES = np.exp(2j * np.pi * np.add.outer(np.arange(SIDE), _NEARBY)[..., None] * np.fft.fftfreq(SIDE)).astype(
    np.complex64
)
_IS_COMPARED = np.abs(FREQUENCIES).max(axis=-1) < SIDE // 2


@dataclass(frozen=True)
class Symmetry:
    lattice_class: str
    wallpaper_group: str
    is_mirror_repeat: bool
    """Whether a true mirror line, not just a glide, runs along or across the cloth."""


def symmetry_of(texel: Texel) -> Symmetry:
    """Find a pattern's wallpaper group, by comparing all the groups that its lattice allows.

    Parameters
    ----------
    texel
        One cell of the pattern. Its lattice must be reduced.

    Returns
    -------
    Symmetry
        The group with the lowest information criterion, and the class of its lattice.
    """
    allowed = _lattice_symmetries(texel.lattice, PATTERN_STRAIN)
    matrices = sorted(allowed - {_IDENTITY})
    mismatches, shifts = _best_fits(texel, matrices)
    mismatch = dict(zip(matrices, mismatches.tolist(), strict=True)) | {_IDENTITY: 0.0}
    variance = LICENCE + NOISE_SHARE * min(texel.noise, MOST_NOISE)
    if mismatches.min() < 2 * variance:
        # The design has some symmetry. What even the best one fails to match is noise, which all may have.
        variance += float(mismatches.min())

    def criterion(group: frozenset[Matrix]) -> float:
        """The geometric AIC: the error of averaging over the group, plus the cost of what is left."""
        return sum(mismatch[matrix] for matrix in group) / len(group) / variance + 2 / len(group)

    group = min(_subgroups(allowed), key=criterion)
    mirrors = [
        matrix
        for matrix, shift in zip(matrices, shifts, strict=True)
        if matrix in group and _is_flip(matrix) and _has_mirror_line(matrix, shift)
    ]
    rigid = _lattice_symmetries(texel.lattice, CLASS_STRAIN)
    return Symmetry(
        _class_of(rigid if group <= rigid else _with_half_turn(group)),
        _name_of(group, mirrors, texel.lattice),
        any(_runs_with_cloth(_axis_of(mirror) @ texel.lattice.basis) for mirror in mirrors),
    )


def _lattice_symmetries(lattice: Lattice, tolerance: float) -> frozenset[Matrix]:
    """The largest group of matrices that each move the lattice rigidly, to within that strain."""
    motions = np.linalg.inv(lattice.basis) @ REBASINGS @ lattice.basis
    # With a determinant of ±1, this is half the gap between the greatest and least stretch.
    strains = np.sqrt(np.maximum((motions**2).sum(axis=(1, 2)) - 2, 0)) / 2
    near = frozenset(map(tuple, REBASINGS[strains < tolerance].reshape(-1, 4).tolist()))
    return max(_subgroups(near), key=len)


@cache
def _subgroups(matrices: frozenset[Matrix]) -> list[frozenset[Matrix]]:
    """The groups among `matrices`, smallest first. Two generators are enough for any in the plane."""
    groups = {_generated(pair, matrices) for pair in itertools.combinations_with_replacement(matrices, 2)}
    return sorted((group for group in groups if group <= matrices), key=lambda g: (len(g), sorted(g)))


def _generated(generators: tuple[Matrix, ...], bounds: frozenset[Matrix]) -> frozenset[Matrix]:
    """All products of `generators`, or enough of them to show that some lie outside `bounds`."""
    group, newest = {_IDENTITY}, {_IDENTITY}
    while newest and newest <= bounds:
        newest = {
            (a * e + b * g, a * f + b * h, c * e + d * g, c * f + d * h)
            for (a, b, c, d), (e, f, g, h) in itertools.product(newest, generators)
        } - group
        group |= newest
    return frozenset(group)


def _best_fits(texel: Texel, matrices: list[Matrix]) -> tuple[np.ndarray, np.ndarray]:
    """For each matrix, the mismatch of the texel with its moved self, and the shift that gives it.

    The mismatch is 1 minus the correlation between the texel at x and at `x @ matrix + shift`.
    """
    # Edges say more of symmetry than broad masses do, so the spectrum's fall with frequency is half undone.
    weights = np.sqrt(texel.cycles) * np.exp(-((texel.cycles / FINEST) ** 4)) * _IS_COMPARED
    spectrum = (texel.spectrum * weights).reshape(3, -1)
    moved = spectrum.conj().take(np.array([_moved_frequencies(matrix) for matrix in matrices]), axis=1)
    energies = np.sqrt((np.abs(moved) ** 2).sum(axis=(0, 2)) * (np.abs(spectrum) ** 2).sum()) + 1e-6
    products = (moved * spectrum[:, None]).sum(axis=0).reshape(-1, SIDE, SIDE)
    correlations = fft.irfft2(products[..., : SIDE // 2 + 1]).reshape(len(matrices), -1)
    rows, columns = np.divmod(correlations.argmax(axis=1), SIDE)

    # The peak lies between samples: evaluate the Fourier series on a finer grid around the highest.
    across, down = ((at[:, None] + _NEARBY) / SIDE for at in (columns, rows))
    fine = (_WAVES[rows] @ products @ _WAVES[columns].transpose(0, 2, 1)).real.reshape(len(matrices), -1)
    j, i = np.divmod(fine.argmax(axis=1), len(_NEARBY))
    each = np.arange(len(matrices))
    return 1 - fine.max(axis=1) / energies, np.column_stack([across[each, i], down[each, j]])


@cache
def _moved_frequencies(matrix: Matrix) -> np.ndarray:
    """For each frequency, the flat index of its image under the matrix, or 0 if that is out of range."""
    moved = FREQUENCIES.reshape(-1, 2) @ np.reshape(matrix, (2, 2)).T
    return np.where(np.abs(moved).max(axis=1) < SIDE // 2, moved % SIDE @ (1, SIDE), 0)


def _is_flip(matrix: Matrix) -> bool:
    a, b, c, d = matrix
    return a * d - b * c < 0


def _is_centred(flip: Matrix) -> bool:
    """Whether the lattice's rows along the flip's axis are staggered, so mirrors and glides alternate."""
    return tuple(entry % 2 for entry in flip) != _IDENTITY


def _axis_of(flip: Matrix) -> np.ndarray:
    """The shortest lattice step along the flip's axis."""
    doubled = np.reshape(flip, (2, 2)) + np.eye(2, dtype=int)
    step = doubled[np.abs(doubled).sum(axis=1).argmax()]
    return step // np.gcd(*step)


def _has_mirror_line(flip: Matrix, shift: np.ndarray) -> bool:
    """Done twice, a glide moves an odd number of steps along its axis, and a mirror an even number."""
    twice = shift @ np.reshape(flip, (2, 2)) + shift
    return _is_centred(flip) or not (twice.round() % 2).any()


def _runs_with_cloth(direction: np.ndarray) -> bool:
    return bool(np.abs(direction).min() < np.tan(np.radians(MIRROR_SKEW)) * np.abs(direction).max())


def _with_half_turn(group: frozenset[Matrix]) -> frozenset[Matrix]:
    return group | {(-a, -b, -c, -d) for a, b, c, d in group}


def _class_of(symmetries: frozenset[Matrix]) -> str:
    flips = [matrix for matrix in symmetries if _is_flip(matrix)]
    turns = len(symmetries) - len(flips)
    if turns > 2:
        return "square" if turns == 4 else "hexagonal"
    if not flips:
        return "oblique"
    return "centred" if _is_centred(flips[0]) else "rectangular"


def _name_of(group: frozenset[Matrix], mirrors: list[Matrix], lattice: Lattice) -> str:
    flips = [matrix for matrix in group if _is_flip(matrix)]
    turns = len(group) - len(flips)
    if not flips:
        return f"p{turns}"
    if turns == 6:
        return "p6m"
    if turns == 4:
        return "p4m" if len(mirrors) > 2 else "p4g"
    if turns == 3:
        # The mirrors run either along the shortest vectors, or along those √3 times as long.
        is_along_shortest = np.hypot(*_axis_of(flips[0]) @ lattice.basis) < 1.35 * min(lattice.lengths)
        return "p31m" if is_along_shortest else "p3m1"
    if _is_centred(flips[0]):
        return "cm" if turns == 1 else "cmm"
    return "p" + "m" * len(mirrors) + "g" * (len(flips) - len(mirrors))
