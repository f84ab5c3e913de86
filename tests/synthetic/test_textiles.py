import itertools

import numpy as np
import pytest

from archive_lattice import synthetic
from archive_lattice.synthetic.cells import symmetries

ORDERS = dict(zip(synthetic.GROUPS, (1, 2, 2, 2, 2, 4, 4, 4, 4, 4, 8, 8, 3, 6, 6, 6, 12), strict=True))
SAMPLES = 72
PLACES = np.dstack(np.meshgrid(*2 * [np.arange(SAMPLES) / SAMPLES]))


def likeness_by_shift(cloth, linear):
    """The correlation of the design with its image under `linear`, at every translation."""
    first, second = (cloth.at(places).astype(float) for places in (PLACES, PLACES @ linear.T))
    first, second = (np.fft.fft2(each - each.mean(axis=(0, 1)), axes=(0, 1)) for each in (first, second))
    products = np.fft.ifft2((first * second.conj()).sum(axis=2)).real
    return products * SAMPLES**2 / np.sqrt((abs(first) ** 2).sum() * (abs(second) ** 2).sum())


def lattice_symmetries(basis):
    metric = basis @ basis.T
    matrices = (np.reshape(entries, (2, 2)) for entries in itertools.product((-1, 0, 1), repeat=4))
    return [each for each in matrices if np.allclose(each.T @ metric @ each, metric, atol=1)]


@pytest.mark.parametrize("style", ["floral", "geometric"])
@pytest.mark.parametrize("group", synthetic.GROUPS)
def test_a_design_has_its_group_and_no_more(group, style):
    cloth = synthetic.textile(synthetic.cell(group, 110), group=group, style=style, seed=3)
    maps = symmetries(group, cloth.basis)
    assert len(maps) == ORDERS[group]
    for each in maps:
        moved = cloth.at(PLACES @ each[:, :2].T + each[:, 2])
        assert np.corrcoef(moved[..., 1].ravel(), cloth.at(PLACES)[..., 1].ravel())[0, 1] > 0.95
    held = [each for each in lattice_symmetries(cloth.basis) if likeness_by_shift(cloth, each).max() > 0.85]
    assert len(held) == ORDERS[group]
    assert likeness_by_shift(cloth, np.eye(2))[np.abs(PLACES - PLACES.round()).max(axis=2) > 0.1].max() < 0.8


def test_a_pattern_repeats_by_its_basis_across_strips():
    pixels = synthetic.pattern(200, 600, [[40.5, 3], [-7, 55.5]]).astype(int)
    assert pixels.shape == (600, 200, 3)
    assert np.abs(pixels[6:, 81:] - pixels[:-6, :-81]).max() <= 1
    assert np.abs(pixels[111:, :-14] - pixels[:-111, 14:]).max() <= 1


def test_a_seed_fixes_the_design_and_a_palette_only_its_colours():
    one, same, other = (synthetic.pattern(64, 64, palette="indigo", seed=seed) for seed in (1, 1, 2))
    assert np.array_equal(one, same) and not np.array_equal(one, other)
    recoloured = synthetic.pattern(64, 64, palette="madder", seed=1)
    grounds = [
        (pixels == synthetic.plain(64, 64, palette=palette)).all(axis=2)
        for pixels, palette in ((one, "indigo"), (recoloured, "madder"))
    ]
    assert grounds[0].any() and (grounds[0] == grounds[1]).mean() > 0.99


def test_alternating_colours_share_their_shapes():
    pixels = synthetic.pattern(128, 128, synthetic.straight(128, 128), alternate=True)
    shifted = np.roll(pixels, (64, 64), axis=(0, 1))
    ground = synthetic.plain(128, 128)
    assert ((pixels == ground) == (shifted == ground)).mean() > 0.99
    assert (np.abs(pixels.astype(int) - shifted).max(axis=2) > 30).mean() > 0.1


def test_a_group_refuses_a_cell_that_cannot_hold_it():
    with pytest.raises(ValueError, match="square"):
        synthetic.textile(synthetic.straight(40, 60), group="p4")
    with pytest.raises(ValueError, match="not a wallpaper group"):
        synthetic.textile(synthetic.straight(40, 60), group="p5")
