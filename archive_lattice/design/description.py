"""All that is said of a design: its layout, symmetry, colours and signature."""

from dataclasses import dataclass

import numpy as np

from archive_lattice.design.blemishes import find_blemishes
from archive_lattice.design.colours import Colour, palette_of, sample_inks
from archive_lattice.design.crop import crop_centre, crop_size
from archive_lattice.design.layout import Layout, layout_of, square_on, stripe_layout
from archive_lattice.design.signature import picture_signature, repeat_signature, stripe_signature
from archive_lattice.design.swatch import Swatch, grid_of
from archive_lattice.design.symmetry import symmetry_of
from archive_lattice.design.texel import median_texel
from archive_lattice.lattice.geometry import Box, Lattice, Vector

# With this many samples along each side, a colour's share comes out within about 2 percentage points.
COLOUR_SAMPLES = 31
# Lines finer than one part in this many are threads, and are blended as the eye blends them.
COLOUR_DETAIL = 600


@dataclass(frozen=True, kw_only=True)
class Design:
    """A pattern in the trade's terms. Fields that describe a repeat are None if the image has none."""

    layout: Layout | None = None
    repeats_across: float | None = None
    repeats_down: float | None = None
    lattice_class: str | None = None
    wallpaper_group: str | None = None
    is_mirror_repeat: bool | None = None
    colours: tuple[Colour, ...]
    """Largest share first."""
    ground_colour: str
    signature: bytes
    """Compared by `design.distances.signature_distances`."""


def describe_picture(swatch: Swatch) -> Design:
    """The design of an image with no repeat."""
    samples, on_cloth = _colour_samples(swatch, swatch.size / 2, np.diag(swatch.size))
    colours, ground = palette_of(samples, on_cloth)
    return Design(
        colours=colours, ground_colour=ground, signature=picture_signature(swatch, samples[on_cloth])
    )


def describe_stripe(
    swatch: Swatch, period: Vector, scale: float, *, field: Box | None = None
) -> tuple[Design, np.ndarray]:
    """Describe a one-way repeat.

    Parameters
    ----------
    swatch
        The cloth.
    period
        Its translation (x, y), in the swatch's pixels.
    scale
        Pixels of the original to one of the swatch.
    field
        The part of the swatch on which the repeat holds, if that is not all of it.

    Returns
    -------
    design : Design
        Its lengths are in the original's pixels.
    centre : numpy.ndarray
        The best centre (x, y) for a thumbnail, in the swatch's pixels.
    """
    square = square_on(period)
    translations = square.basis[:1]
    blemishes = find_blemishes(swatch, translations, field)
    texel = median_texel(swatch, square, blemishes.best_view(crop_size(translations)), is_two_way=False)
    samples, on_cloth = _colour_samples(swatch, swatch.size / 2, np.diag(swatch.size))
    colours, ground = palette_of(samples, on_cloth)
    layout = stripe_layout((period[0] * scale, period[1] * scale))
    across, down = layout.repeats_in(*(swatch.size * scale).tolist())
    design = Design(
        layout=layout,
        repeats_across=across,
        repeats_down=down,
        colours=colours,
        ground_colour=ground,
        signature=stripe_signature(swatch, texel, samples[on_cloth]),
    )
    return design, crop_centre(blemishes, texel, translations, is_reduced=scale > 1)


def describe_repeat(
    swatch: Swatch, lattice: Lattice, scale: float, *, field: Box | None = None, is_draped: bool = False
) -> tuple[Design, np.ndarray]:
    """Describe a two-way repeat.

    Parameters
    ----------
    swatch
        The cloth.
    lattice
        Its repeat, in the swatch's pixels.
    scale
        Pixels of the original to one of the swatch.
    field
        The part of the swatch on which the repeat holds, if that is not all of it.
    is_draped
        Whether the swatch was flattened from draped cloth, and so may still be sheared.

    Returns
    -------
    design : Design
        Its lengths are in the original's pixels.
    centre : numpy.ndarray
        The best centre (x, y) for a thumbnail, in the swatch's pixels.
    """
    lattice = lattice.reduced()
    blemishes = find_blemishes(swatch, lattice.basis, field)
    cleanest = blemishes.best_view(2 * np.abs(lattice.basis).sum(axis=0))
    texel = median_texel(swatch, lattice, cleanest)
    symmetry = symmetry_of(texel)
    # Sampling whole cells makes the shares those of the design, wherever the cloth was cut.
    samples, on_cloth = _colour_samples(swatch, cleanest, 2 * lattice.basis)
    colours, ground = palette_of(samples, on_cloth)
    layout = layout_of(lattice.scaled(scale, scale), is_draped=is_draped)
    across, down = layout.repeats_in(*(swatch.size * scale).tolist())
    design = Design(
        layout=layout,
        repeats_across=across,
        repeats_down=down,
        lattice_class=symmetry.lattice_class,
        wallpaper_group=symmetry.wallpaper_group,
        is_mirror_repeat=symmetry.is_mirror_repeat,
        colours=colours,
        ground_colour=ground,
        signature=repeat_signature(swatch, texel, samples[on_cloth]),
    )
    return design, crop_centre(blemishes, texel, lattice.basis, is_reduced=scale > 1)


def _colour_samples(swatch: Swatch, centre: np.ndarray, sides: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A grid of colours over a parallelogram, and which of them are on cloth."""
    slant = 1 / COLOUR_SAMPLES  # A slanted grid cannot fall into step with stripes.
    steps = np.array([[1, slant], [-slant, 1]]) @ sides / COLOUR_SAMPLES
    points = grid_of(
        centre - (COLOUR_SAMPLES - 1) / 2 * steps.sum(axis=0), steps, COLOUR_SAMPLES, COLOUR_SAMPLES
    )
    samples, on_cloth = sample_inks(swatch, points, max(1, np.hypot(*sides.T).min() / COLOUR_DETAIL))
    return samples, on_cloth if on_cloth.any() else ~on_cloth
