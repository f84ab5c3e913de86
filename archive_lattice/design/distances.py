"""How unlike one design or cell is to each of a whole catalogue's. This module needs only NumPy."""

import itertools
import math

import numpy as np

from archive_lattice.lattice.geometry import REBASINGS, Lattice

SIGNATURE_VERSION = 1
# Harmonics of more cycles per cell than this are lost on small or slack repeats.
HIGHEST_HARMONIC = 8
HARMONICS = np.array(
    [h for h in itertools.product(range(-HIGHEST_HARMONIC, HIGHEST_HARMONIC + 1), repeat=2) if h > (0, 0)]
)
"""Cycles along the shorter and the longer side of the cell, one of each ± pair."""
TEXTURE_VALUES = 32

SIGNATURE = np.dtype(
    [
        ("version", "u1"),
        ("ways", "u1"),  # The number of directions in which the image repeats: 0, 1 or 2.
        ("cell", "<f2", 2),  # The cell's longer side (x, y), taking its shorter side as (1, 0).
        ("drawing", "i1", len(HARMONICS)),  # The harmonics, or the texture followed by zeros.
        ("colours", "i1", 100),
    ]
)
"""The head of a signature, by which the whole catalogue is searched."""
SIGNATURE_BYTES = SIGNATURE.itemsize
OUTLINES_SHAPE = (2, 24, 24)
"""A repeat's signature ends with its outlines, as int8 (ink, along the longer side, along the shorter)."""
UNDOINGS = np.linalg.inv(REBASINGS).round().astype(int)
"""The inverse of each of the REBASINGS."""

# Slack cloth may stretch a cell by this share, and so change which of its sides are the shortest.
CELL_TOLERANCE = 0.1
# This is the usual RMS difference between the texture values of unrelated images.
UNRELATED_TEXTURES = 50.0
# Colours alone are weak evidence, but they are all there is for a scrap smaller than the repeat, or for a
# wrong lattice. So the same colours give this distance at best.
SAME_COLOURS = 0.4
# Between two repeats that disagree they give this at best, which a true colourway nearly always beats.
SAME_COLOURS_OTHER_REPEAT = 0.55
# This many rows stay in the processor's cache while they are floats.
_ROWS_AT_ONCE = 2048

_IS_UPRIGHT = REBASINGS[:, 0] @ (2, 1) > 0
_PLACES = np.full((4 * HIGHEST_HARMONIC + 1,) * 2, len(HARMONICS))  # Negative cycles index from the end.
_PLACES[*HARMONICS.T] = _PLACES[*-HARMONICS.T] = range(len(HARMONICS))
# For each change of basis, this is each harmonic's former place, or one past the last if it had none.
_REORDERED = _PLACES[*np.moveaxis(UNDOINGS @ HARMONICS.T, 1, 0)]


def signature_distances(signature: bytes, signatures: np.ndarray) -> np.ndarray:
    """Measure how unlike one design is to each of many.

    Parameters
    ----------
    signature
        The design that is searched for.
    signatures
        The heads of the others, as uint8 (n, SIGNATURE_BYTES).

    Returns
    -------
    numpy.ndarray
        Distances (n,) from 0, for the same design, to 1.
    """
    head = np.frombuffer(signature, SIGNATURE, 1)
    wanted = head[0]
    rows = np.ascontiguousarray(signatures).view(SIGNATURE).ravel()
    colours = np.sqrt(_unlikeness(palette_vectors(head), rows["colours"]))
    if wanted["ways"]:
        variants = turned_drawings(head)[0] if wanted["ways"] == 2 else drawing_vectors(head)
        # Colour counts a little, so that among colourways of one design the nearest comes first.
        drawings = 0.95 * _unlikeness(variants, rows["drawing"]) + 0.05 * colours
    else:
        textures = _texture_distances(wanted["drawing"], rows["drawing"])
        # A crop keeps its colours and something of its texture; a colourway must keep its texture closely.
        drawings = np.minimum(2 * colours + 0.3 * textures, 4 * textures + 0.05 * colours)
    drawings[rows["ways"] != wanted["ways"]] = np.inf
    at_best = np.where(rows["ways"] * wanted["ways"], SAME_COLOURS_OTHER_REPEAT, SAME_COLOURS)
    distances = np.minimum(drawings, at_best + (1 - at_best) * np.tanh(2 * colours))
    return np.where(rows["version"] == wanted["version"], distances, 1)


def palette_distance(first: bytes, second: bytes) -> float:
    """Measure how unlike the colours of two signatures are, from 0 to 1."""
    one, other = (np.frombuffer(each, SIGNATURE, 1)["colours"][0].astype(float) for each in (first, second))
    return math.sqrt(max(1 - one @ other / max(math.sqrt((one @ one) * (other @ other)), 1), 0))


def palette_vectors(heads: np.ndarray) -> np.ndarray:
    """Records (n,) of the type SIGNATURE as float32 vectors, which are near each other for like colours."""
    return _units(heads["colours"])


def drawing_vectors(heads: np.ndarray) -> np.ndarray:
    """The same for like drawings. There is at least one record, and all repeat in the same number of ways."""
    if heads["ways"][0]:
        return _units(heads["drawing"])
    return heads["drawing"][:, :TEXTURE_VALUES] / np.float32(UNRELATED_TEXTURES * np.sqrt(TEXTURE_VALUES))


def turned_drawings(heads: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Give `drawing_vectors` for each way in which another scan may show a cell, as when it is flipped.

    Parameters
    ----------
    heads
        Records (n,) of the type SIGNATURE, all of two-way repeats.

    Returns
    -------
    vectors : numpy.ndarray
        float32 (m, length).
    owners : numpy.ndarray
        The record that each came from, in rising order.
    """
    longer = heads["cell"].astype(float) @ (1, 1j)
    first, second = np.moveaxis(REBASINGS[..., 0] + REBASINGS[..., 1] * longer[:, None, None], -1, 0)
    length = np.abs(longer)[:, None]
    is_as_short = (np.abs(first) < 1 + CELL_TOLERANCE) & (np.abs(second) < (1 + CELL_TOLERANCE) * length)
    is_acute = (second / first).real > -CELL_TOLERANCE * length
    # A half turn changes no strength, so one of each such two is enough.
    owners, turns = np.nonzero(is_as_short & is_acute & _IS_UPRIGHT)
    padded = np.pad(heads["drawing"], ((0, 0), (0, 1)))
    return _units(padded[owners[:, None], _REORDERED[turns]]), owners


def geometry_distances(cell: Lattice, cells: np.ndarray) -> np.ndarray:
    """Measure how unlike one cell is to each of many, in shape and size, however they are turned.

    Parameters
    ----------
    cell
        The cell that is searched for, in pixels.
    cells
        Reduced cells (n, 4), each as the x and y of t1 and then of t2. NaN stands for no cell.

    Returns
    -------
    numpy.ndarray
        Distances (n,), or NaN. A cell that is a tenth larger all round is 0.1 away.
    """
    ratios = _triangle(np.asarray(cells, float).reshape(-1, 2, 2)) / _triangle(cell.reduced().basis)
    return np.sqrt((np.log(ratios) ** 2).mean(axis=-1))


def _unlikeness(units: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """For each row, 1 - the cosine of its angle to the nearest of some unit vectors."""
    cosines = np.empty(len(rows), np.float32)
    for start in range(0, len(rows), _ROWS_AT_ONCE):
        some = rows[start : start + _ROWS_AT_ONCE].astype(np.float32)
        lengths = np.sqrt(np.einsum("ij,ij->i", some, some)).clip(1)
        cosines[start : start + _ROWS_AT_ONCE] = (units @ some.T).max(axis=0) / lengths
    return np.clip(1 - cosines, 0, 1)


def _units(rows: np.ndarray) -> np.ndarray:
    rows = rows.astype(np.float32)
    return rows / np.sqrt(np.einsum("ij,ij->i", rows, rows)).clip(1)[:, None]


def _texture_distances(wanted: np.ndarray, rows: np.ndarray) -> np.ndarray:
    differences = rows[:, :TEXTURE_VALUES] - wanted[:TEXTURE_VALUES].astype(np.float32)
    return np.sqrt(np.einsum("ij,ij->i", differences, differences) / TEXTURE_VALUES) / UNRELATED_TEXTURES


def _triangle(bases: np.ndarray) -> np.ndarray:
    """The lengths of the three shortest vectors, which fix a lattice up to turning and flipping."""
    t1, t2 = bases[..., 0, :], bases[..., 1, :]
    first, second, plus, minus = (np.hypot(t[..., 0], t[..., 1]) for t in (t1, t2, t1 + t2, t1 - t2))
    return np.sort(np.stack([first, second, np.minimum(plus, minus)], axis=-1))
