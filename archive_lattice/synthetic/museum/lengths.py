"""Pieces that repeat in two directions."""

import math

import cv2
import numpy as np

from archive_lattice.synthetic.cells import rotated, straight
from archive_lattice.synthetic.fields import to_pixels
from archive_lattice.synthetic.motifs import Motif, choose_motif, paint, placed
from archive_lattice.synthetic.museum.borders import bordered
from archive_lattice.synthetic.museum.designs import (
    any_design,
    any_style,
    any_tilt,
    hand_woven,
    log_uniform,
    new_seed,
    upright_design,
)
from archive_lattice.synthetic.museum.specimen import Specimen, at_any_size
from archive_lattice.synthetic.museum.staging import full_piece, photographed, ragged, rectangle
from archive_lattice.synthetic.palettes import GROUND, inks
from archive_lattice.synthetic.textiles import Textile, textile

_SWATCH_SHARE = 1 / 20  # A swatch covers this share of the frame's area.
_SILKS = ((150, 40, 45), (45, 70, 110), (190, 160, 70), (85, 115, 85), (215, 205, 180))


@at_any_size
def fragment(width: int, height: int, rng: np.random.Generator) -> Specimen:
    """A ragged fragment with holes, on a plain or textured backdrop."""
    design = any_design(min(width, height) / log_uniform(3.2, 9, rng), rng)
    cloth = hand_woven(design, width, height, rng)
    return Specimen(photographed(cloth, ragged(width, height, rng), rng), design.basis)


@at_any_size
def swatch(width: int, height: int, rng: np.random.Generator) -> Specimen:
    """A swatch that covers a twentieth of the frame."""
    side = math.sqrt(_SWATCH_SHARE * width * height)
    design = any_design(side / rng.uniform(2.5, 4.5), rng)
    mask = rectangle(width, height, (side / width, side / height), rng)
    return Specimen(photographed(hand_woven(design, width, height, rng), mask, rng), design.basis)


@at_any_size
def few_repeats(width: int, height: int, rng: np.random.Generator) -> Specimen:
    """A piece that shows between one and a half and two repeats each way."""
    across, down = 0.9 / rng.uniform(1.5, 2, 2)
    return _whole_piece(upright_design(across * width, down * height, rng), width, height, rng)


@at_any_size
def bordered_field(width: int, height: int, rng: np.random.Generator) -> Specimen:
    """A repeating field inside a wide border of another design. `Specimen.field` is the field's box."""
    depth = round(min(width, height) * rng.uniform(0.13, 0.24))
    inner_width, inner_height = width - 2 * depth, height - 2 * depth
    design = any_design(min(inner_width, inner_height) / log_uniform(2.5, 7, rng), rng)
    cloth = bordered(hand_woven(design, inner_width, inner_height, rng), depth, rng)
    pixels = photographed(cloth, rectangle(width, height, (0.97, 0.97), rng), rng)
    return Specimen(pixels, design.basis, (depth, depth, inner_width, inner_height))


@at_any_size
def damask(width: int, height: int, rng: np.random.Generator) -> Specimen:
    """A design in two tones of one colour, only a few grey levels apart."""
    design = any_design(min(width, height) / log_uniform(2.3, 6, rng), rng)
    grey = design.tile.mean(axis=-1, keepdims=True)
    figure = np.minimum(np.abs(grey - np.median(grey)) / 40, 1)
    tile = to_pixels(rng.choice(_SILKS) * rng.uniform(0.85, 1.05, 3) + rng.uniform(10, 24) * figure)
    return _whole_piece(Textile(design.basis, tile), width, height, rng)


@at_any_size
def emblems(width: int, height: int, rng: np.random.Generator) -> Specimen:
    """Like cells that hold two emblems in turn, by columns or as a chequer. The true cell holds both."""
    side = round(min(width, height) / log_uniform(5, 10, rng))
    seed = new_seed(rng)
    surround = textile(straight(side, side), group="p4m", style=any_style(rng), seed=seed).tile
    radius = side * rng.uniform(0.2, 0.32)
    first, second = (
        _with_emblem(surround, choose_motif(style, 0, rng), radius, inks(None, seed))
        for style in ("floral", "geometric")
    )
    is_chequered = rng.random() < 0.5
    row = np.hstack([first, second])
    tile = np.vstack([row, np.hstack([second, first]) if is_chequered else row])
    axes = rotated(side * np.eye(2), any_tilt(rng))
    piece = _whole_piece(Textile(2 * axes, tile), width, height, rng)
    return Specimen(piece.pixels, ([[1, 1], [1, -1]] if is_chequered else [[2, 0], [0, 1]]) @ axes)


@at_any_size
def mirrored_rows(width: int, height: int, rng: np.random.Generator) -> Specimen:
    """Rows of sprigs that face left and right in turn. The true cell is two rows deep."""
    side = min(width, height) / log_uniform(5, 10, rng)
    basis = straight(side * rng.uniform(0.8, 1.5), 2 * side)
    design = textile(rotated(basis, any_tilt(rng)), group="pg", style=any_style(rng), seed=new_seed(rng))
    return _whole_piece(design, width, height, rng)


def _whole_piece(design: Textile, width: int, height: int, rng: np.random.Generator) -> Specimen:
    cloth = hand_woven(design, width, height, rng)
    return Specimen(photographed(cloth, full_piece(width, height, rng), rng), design.basis)


def _with_emblem(surround: np.ndarray, emblem: Motif, radius: float, colours: np.ndarray) -> np.ndarray:
    tile, middle = surround.copy(), len(surround) // 2
    cv2.circle(tile, (middle, middle), round(radius), colours[GROUND].tolist(), cv2.FILLED)
    for outline, ink in placed(emblem, complex(middle, middle), radius):
        paint(tile, np.column_stack([outline.real, outline.imag]), colours[ink])
    return tile
