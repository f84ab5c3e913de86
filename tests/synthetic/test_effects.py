import numpy as np
import pytest

from archive_lattice import synthetic
from archive_lattice.synthetic.textiles import pixel_grid

CLOTH = synthetic.textile(synthetic.half_drop(30, 44))


@pytest.mark.parametrize("effect", [synthetic.noisy, synthetic.woven, synthetic.unevenly_lit, synthetic.worn])
def test_an_effect_is_seeded_and_leaves_its_input_alone(effect):
    pixels = CLOTH.flat(160, 120)
    result = effect(pixels, seed=1)
    assert np.array_equal(pixels, CLOTH.flat(160, 120))
    assert result.dtype == np.uint8 and np.corrcoef(result.ravel(), pixels.ravel())[0, 1] > 0.7
    assert np.array_equal(result, effect(pixels, seed=1))
    assert not np.array_equal(result, effect(pixels, seed=2))


def test_a_mount_says_where_the_cloth_is():
    pixels = CLOTH.flat(160, 120)
    board, (x, y, width, height) = synthetic.mounted(pixels)
    assert min(x, y) > 0 and np.array_equal(board[y : y + height, x : x + width], pixels)


def test_drape_gives_the_coordinates_of_what_it_shows():
    pixels, coordinates = synthetic.draped(CLOTH, 240, 180, shading=0)
    assert np.array_equal(pixels, CLOTH.at(coordinates))
    on_cloth = coordinates @ CLOTH.basis
    stretch = np.linalg.det(np.stack(np.gradient(on_cloth, axis=(1, 0)), axis=-1))
    assert 0.3 < stretch.min() < 0.9 < 1.1 < stretch.max()


def test_slack_strays_by_about_the_amount_asked():
    _, coordinates = synthetic.slack(CLOTH, 240, 180, 3)
    assert 1.5 < (coordinates @ CLOTH.basis - pixel_grid(240, 180)).std() < 4.5


def test_stripes_repeat_by_their_period_and_run_across_it():
    pixels = synthetic.stripes(120, 120, (24, 12)).astype(int)
    assert np.abs(pixels[12:, 24:] - pixels[:-12, :-24]).max() <= 1
    assert np.abs(pixels[2:, :-1] - pixels[:-2, 1:]).max() <= 1
    assert np.abs(pixels[6:, 12:] - pixels[:-6, :-12]).mean() > 20


@pytest.mark.parametrize("make", [synthetic.scattered, synthetic.painting])
def test_one_offs_do_not_repeat(make):
    grey = make(200, 200).mean(axis=2)
    detail = np.diff(grey, axis=1)
    likeness = np.fft.ifft2(abs(np.fft.fft2(detail)) ** 2).real / (detail**2).sum()
    assert likeness[40:-40].max() < 0.3
