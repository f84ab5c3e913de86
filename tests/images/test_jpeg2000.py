import struct

import numpy as np
import pytest

from archive_lattice.images.errors import UnreadableImage
from tests.images.files import difference, jp2, noise, read, scene

# Blocks of black, white and pure colours, with a gradient below.
EXTREMES = np.vstack([(noise(6, 2) > 128).repeat(40, 0).repeat(40, 1) * np.uint8(255), scene(240, 80)])


def at_depth(pixels, bits):
    return (pixels * ((2**bits - 1) / 255)).round().astype(np.uint16 if bits > 8 else np.uint8)


@pytest.mark.parametrize("channels", [1, 3])
@pytest.mark.parametrize("bits", [1, 4, 8, 9, 12, 16])
def test_every_depth_is_scaled_to_its_own_range(bits, channels):
    samples = at_depth(EXTREMES[..., :channels], bits)
    pixels = read(jp2(samples, bitspersample=bits)).pixels
    assert np.abs(pixels - samples * (255 / (2**bits - 1))).max() < 1.5


@pytest.mark.parametrize("options", [{}, {"reversible": False, "level": 70}], ids=["lossless", "lossy"])
@pytest.mark.parametrize("bits", [12, 16])
def test_deep_white_stays_white_and_black_stays_black_when_reduced(small_limits, bits, options):
    picture = read(jp2(at_depth(EXTREMES, bits), bitspersample=bits, **options))
    assert picture.factor == 2
    assert np.abs(picture.pixels - read(jp2(EXTREMES, **options)).pixels.astype(int)).max() <= 3


def test_channels_out_of_order():
    roles = struct.pack(">10H", 3, 0, 0, 3, 1, 0, 2, 2, 0, 1)
    assert difference(read(jp2(scene()[..., ::-1].copy(), (b"cdef", roles))).pixels, scene()) == 0


def test_a_further_channel_that_is_not_opacity_is_ignored():
    roles = struct.pack(">13H", 4, 0, 0, 1, 1, 0, 2, 2, 0, 3, 3, 0xFFFF, 0xFFFF)
    assert difference(read(jp2(np.dstack([scene(), noise()[..., 0]]), (b"cdef", roles))).pixels, scene()) == 0


def test_a_palette_in_which_a_colour_comes_twice():
    colours = np.array([[200, 40, 50], [200, 40, 50], [30, 80, 170], [255, 255, 255]], np.uint8)
    indices = noise()[..., 0] % 4
    palette = b"pclr", struct.pack(">H4B", 4, 3, 7, 7, 7) + colours.tobytes()
    mapping = b"cmap", b"".join(struct.pack(">HBB", 0, 1, column) for column in range(3))
    data = jp2(indices, palette, mapping, colour=struct.pack(">3BI", 1, 0, 0, 16))
    assert difference(read(data).pixels, colours[indices]) == 0


def test_lab_is_not_taken_for_rgb():
    with pytest.raises(UnreadableImage, match="number 14 is not supported"):
        read(jp2(scene(), colour=struct.pack(">3BI", 1, 0, 0, 14)))
