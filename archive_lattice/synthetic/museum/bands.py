"""Pieces that repeat in one direction, as far as is in view."""

import numpy as np

from archive_lattice.synthetic.cells import rotated
from archive_lattice.synthetic.museum.designs import hand_woven, log_uniform, upright_design
from archive_lattice.synthetic.museum.specimen import Specimen, at_any_size
from archive_lattice.synthetic.museum.staging import full_piece, photographed, rectangle
from archive_lattice.synthetic.textiles import Textile, pixel_grid

_LINEN = (232, 226, 208)
_NET_COVER = 0.25  # The net between the motifs of a lace hides this share of the backdrop.


@at_any_size
def edging(width: int, height: int, rng: np.random.Generator) -> Specimen:
    """A straight ribbon or lace edging along the frame's longer side."""
    return _edging(width, height, 0, rng)


@at_any_size
def curved_edging(width: int, height: int, rng: np.random.Generator) -> Specimen:
    """An edging that bends by 10 to 35 degrees from end to end. The period is that at its middle."""
    return _edging(width, height, np.radians(rng.uniform(10, 35)) * rng.choice([-1, 1]), rng)


@at_any_size
def band(width: int, height: int, rng: np.random.Generator) -> Specimen:
    """A plain cloth with one repeating band across it, like the end of a towel."""
    period, depth = width / log_uniform(3, 12, rng), height * rng.uniform(0.1, 0.28)
    design = upright_design(period, depth, rng)
    cloth = np.full((height, width, 3), _ground(design), np.uint8)
    top = round(rng.uniform(0.12 * height, 0.88 * height - depth))
    cloth[top : top + int(depth)] = hand_woven(design, width, int(depth), rng)
    return Specimen(photographed(cloth, full_piece(width, height, rng), rng), design.basis[:1])


@at_any_size
def one_repeat(width: int, height: int, rng: np.random.Generator) -> Specimen:
    """A length that shows one repeat and 20 to 60% of the next, and is too narrow to repeat across."""
    span = rng.uniform(0.9, 0.97)
    along = int(height > width)
    sides = np.array([width, height], float)
    sides[along] *= span / rng.uniform(1.2, 1.6)
    # The cell is as wide as the frame, and any mirror line runs along the length, as it does on a loom.
    design = upright_design(sides[1 - along], sides[along], rng)
    basis = design.basis if along else design.basis[:, ::-1]
    cloth = hand_woven(Textile(basis, design.tile), width, height, rng)
    return Specimen(photographed(cloth, rectangle(width, height, (span, span), rng), rng), basis[1:])


def _edging(width: int, height: int, bend: float, rng: np.random.Generator) -> Specimen:
    """A strip whose direction turns by `bend` radians from one end to the other."""
    longer, shorter = max(width, height), min(width, height)
    length = longer * rng.uniform(0.85, 1.05)
    sag = length * bend / 8
    depth = min(longer * log_uniform(0.07, 0.25, rng), 0.85 * shorter - abs(sag))
    period = float(np.clip(depth * log_uniform(0.5, 2, rng), length / 20, length / 2.5))
    axes = rotated(np.eye(2), rng.normal(0, 1) + (90 if height > width else 0))
    points = (pixel_grid(width, height) - (width / 2, height / 2)) @ axes.T
    along, across = points[..., 0], points[..., 1]
    if bend:
        radius = length / bend
        inward = radius - across - sag / 2
        along, across = radius * np.arctan(along / inward), radius - np.sign(bend) * np.hypot(along, inward)
    coordinates = np.dstack([along / period + rng.random(), across / depth + 0.5])
    design = upright_design(period, depth, rng)
    cloth = design.at(coordinates)

    scallops = rng.choice([0, 0.2]) * (1 - np.abs(np.sin(np.pi * rng.integers(1, 4) * coordinates[..., 0])))
    cover = (np.abs(along) < length / 2) & (coordinates[..., 1] > 0) & (coordinates[..., 1] < 1 - scallops)
    is_heading = coordinates[..., 1] < 0.07
    cloth[is_heading] = design.tile[0, 0]
    is_lace = rng.random() < 0.45
    if is_lace:
        is_worked = (cloth != _ground(design)).any(axis=-1) | is_heading
        cover = cover * np.where(is_worked, 1, _NET_COVER)
        cloth = cloth // 5 + (0.8 * np.array(_LINEN)).astype(np.uint8)
    return Specimen(photographed(cloth, cover, rng), period * axes[:1])


def _ground(design: Textile) -> np.ndarray:
    """The commonest colour of a design."""
    colours, counts = np.unique(design.tile[::4, ::4].reshape(-1, 3), axis=0, return_counts=True)
    return colours[counts.argmax()]
