"""How unlike one design or cell is to each of a whole catalogue's. This module needs only NumPy."""

import itertools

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
SIGNATURE_BYTES = SIGNATURE.itemsize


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


def signature_distances(signature: bytes, signatures: np.ndarray) -> np.ndarray:
    """Measure how unlike one design is to each of many.

    Parameters
    ----------
    signature
        The design that is searched for.
    signatures
        The others, as uint8 (n, SIGNATURE_BYTES).

    Returns
    -------
    numpy.ndarray
        Distances (n,) from 0, for the same design, to 1.
    """
    wanted = np.frombuffer(signature, SIGNATURE)[0]
    rows = np.ascontiguousarray(signatures).view(SIGNATURE).ravel()
    colours = np.sqrt(_unlikeness(wanted["colours"][None], rows["colours"]))
    if wanted["ways"]:
        variants = _in_every_basis(wanted) if wanted["ways"] == 2 else wanted["drawing"][None]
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
    one, other = (np.frombuffer(signature, SIGNATURE)["colours"] for signature in (first, second))
    return float(np.sqrt(_unlikeness(one, other)[0]))


def signatures_in(stored: list[bytes | None]) -> tuple[np.ndarray, np.ndarray]:
    """Stored signatures as uint8 (n, SIGNATURE_BYTES), and a mask of those that are real and not filler."""
    is_signed = [signature is not None and len(signature) == SIGNATURE_BYTES for signature in stored]
    filler = bytes(SIGNATURE_BYTES)
    joined = b"".join(
        each if each and is_real else filler for each, is_real in zip(stored, is_signed, strict=True)
    )
    return np.frombuffer(joined, np.uint8).reshape(-1, SIGNATURE_BYTES), np.array(is_signed, bool)


def search_vectors(signatures: np.ndarray, *, in_every_basis: bool = False) -> tuple[np.ndarray, np.ndarray]:
    """Turn signatures into vectors that are near each other when `signature_distances` is small.

    Parameters
    ----------
    signatures
        uint8 (n, SIGNATURE_BYTES), at least one, all of images that repeat in the same number of ways.
    in_every_basis
        Whether a two-way repeat gives a vector for each way in which another scan may show its cell.

    Returns
    -------
    vectors : numpy.ndarray
        float32 (m, length).
    owners : numpy.ndarray
        The row of `signatures` that each came from, in rising order.
    """
    rows = np.ascontiguousarray(signatures).view(SIGNATURE).ravel()
    drawings, owners = rows["drawing"], np.arange(len(rows))
    if not rows["ways"][0]:
        textures = drawings[:, :TEXTURE_VALUES] / np.float32(UNRELATED_TEXTURES * np.sqrt(TEXTURE_VALUES))
        return np.hstack([textures, _units(rows["colours"])], dtype=np.float32), owners
    if in_every_basis and rows["ways"][0] == 2:
        variants = [_in_every_basis(row) for row in rows]
        drawings, owners = np.vstack(variants), np.repeat(owners, [len(each) for each in variants])
    return _units(drawings), owners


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


def _unlikeness(variants: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """For each row, 1 - the cosine of its angle to the nearest of `variants`."""
    units = _units(variants)
    cosines = np.empty(len(rows), np.float32)
    for start in range(0, len(rows), _ROWS_AT_ONCE):
        some = rows[start : start + _ROWS_AT_ONCE].astype(np.float32)
        lengths = np.sqrt(np.einsum("ij,ij->i", some, some)).clip(1)
        cosines[start : start + _ROWS_AT_ONCE] = (units @ some.T).max(axis=0) / lengths
    return np.clip(1 - cosines, 0, 1)


def _units(rows: np.ndarray) -> np.ndarray:
    rows = rows.astype(np.float32)
    return rows / np.sqrt(np.einsum("ij,ij->i", rows, rows)).clip(1)[:, None]


def _in_every_basis(signature: np.void) -> np.ndarray:
    """The harmonics in each order that another scan may give, as when a square cell is turned or flipped."""
    basis = np.array([(1, 0), signature["cell"]], float)
    others = REBASINGS @ basis @ (1, 1j)
    is_as_short = (np.abs(others) < (1 + CELL_TOLERANCE) * np.hypot(*basis.T)).all(axis=1)
    is_acute = (others[:, 1] / others[:, 0]).real > -CELL_TOLERANCE * np.hypot(*basis[1])
    spectrum = np.zeros((4 * HIGHEST_HARMONIC + 1,) * 2, np.int8)  # Negative cycles index from the end.
    spectrum[*HARMONICS.T] = spectrum[*-HARMONICS.T] = signature["drawing"]
    inverses = np.linalg.inv(REBASINGS[is_as_short & is_acute]).round().astype(int)
    return np.array([spectrum[*inverse @ HARMONICS.T] for inverse in inverses])


def _texture_distances(wanted: np.ndarray, rows: np.ndarray) -> np.ndarray:
    differences = rows[:, :TEXTURE_VALUES] - wanted[:TEXTURE_VALUES].astype(np.float32)
    return np.sqrt(np.einsum("ij,ij->i", differences, differences) / TEXTURE_VALUES) / UNRELATED_TEXTURES


def _triangle(bases: np.ndarray) -> np.ndarray:
    """The lengths of the three shortest vectors, which fix a lattice up to turning and flipping."""
    t1, t2 = bases[..., 0, :], bases[..., 1, :]
    first, second, plus, minus = (np.hypot(t[..., 0], t[..., 1]) for t in (t1, t2, t1 + t2, t1 - t2))
    return np.sort(np.stack([first, second, np.minimum(plus, minus)], axis=-1))
