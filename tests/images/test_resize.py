import numpy as np
import pytest

from archive_lattice.images.resize import Pyramid, fit, reduce, reduce_bands, shrink
from tests.images.files import noise


@pytest.mark.parametrize(("width", "height"), [(250, 150), (333, 200), (101, 61), (37, 22), (400, 30)])
def test_shrinking_keeps_every_point_in_its_place(width, height):
    ramps = np.dstack(np.meshgrid((np.arange(501) + 0.5) / 501, (np.arange(303) + 0.5) / 303)).astype(
        np.float32
    )
    small = shrink(ramps, width, height)
    assert small[5, 2:-2, 0] * width == pytest.approx(np.arange(2, width - 2) + 0.5, abs=0.07)
    assert small[2:-2, 5, 1] * height == pytest.approx(np.arange(2, height - 2) + 0.5, abs=0.07)


@pytest.mark.parametrize("width", [330, 256, 160, 110])
@pytest.mark.parametrize("pitch", [2.2, 2.6])
def test_threads_too_fine_to_show_leave_little_moire(width, pitch):
    threads = np.tile(np.sin(2 * np.pi * np.arange(600, dtype=np.float32) / pitch), (600, 1))
    assert shrink(threads, width, width)[:, 3:-3].std() < 0.35 * threads.std()


def test_fit_never_enlarges_and_never_loses_a_side():
    assert fit(noise(), 256).shape == (80, 120, 3)
    assert fit(noise(), 60).shape == (40, 60, 3)
    assert fit(noise(5000, 2), 100).shape == (1, 100, 3)


@pytest.mark.parametrize("band_height", [1, 3, 8, 21, 200])
def test_bands_of_any_height_reduce_as_the_whole_does(band_height):
    pixels = noise(45, 83)
    bands = (pixels[top : top + band_height] for top in range(0, 83, band_height))
    assert np.array_equal(reduce_bands(bands, 83, 8), reduce(pixels, 8))


@pytest.mark.parametrize("size", [(150, 100), (60, 40), (21, 14)])
def test_a_pyramid_shrinks_a_window_that_is_not_on_its_grid(size):
    ramps = np.indices((200, 256), np.float32)[::-1].transpose(1, 2, 0).copy()
    small = Pyramid(ramps).shrunk((37, 21, 180, 120), *size)
    step = 180 / size[0]
    expected = np.indices(size[::-1])[::-1].transpose(1, 2, 0) * step + (step - 1) / 2 + (37, 21)
    assert small[2:-2, 2:-2] == pytest.approx(expected[2:-2, 2:-2], abs=0.2)
