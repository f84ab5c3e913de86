import io

import cv2
import numpy as np
import pytest
from PIL import Image

from archive_lattice.images import jpeg
from archive_lattice.images.picture import Picture
from archive_lattice.images.reading import read_picture
from archive_lattice.images.window import upright
from tests.images.files import WRITERS, by_pillow, difference, exif, in_profile, noise, read, scene

LOSSLESS = [
    "png",
    "bmp",
    "jp2",
    "jxl",
    "16-bit psd",
    "packbits psd",
    "tiled lzw tiff",
    "planar lzw tiff",
    "plain tiff",
    "planar tiff",
    "16-bit tiff",
    "16-bit lzw tiff",
    "tiled tiff",
    "zstd tiff",
]


@pytest.mark.parametrize("kind", ["jpeg", "pyramid", *LOSSLESS])
@pytest.mark.parametrize(("width", "height"), [(400, 300), (397, 301)])
def test_a_large_original_is_reduced(small_limits, kind, width, height):
    original = scene(width, height)
    picture = read(WRITERS[kind](original))
    assert (picture.width, picture.height, picture.factor) == (width, height, 4)
    assert difference(picture.pixels, scene(100, -(-height // 4))) < 2.5


def test_a_jpeg_2000_without_reductions_is_reduced_all_the_same(small_limits):
    assert (
        difference(read(by_pillow(scene(400, 300), "JPEG2000", num_resolutions=1)).pixels, scene(100, 75)) < 1
    )


@pytest.mark.parametrize("kind", LOSSLESS)
def test_a_small_region_has_the_originals_own_pixels(small_limits, kind):
    original = noise(397, 301)
    picture = read(WRITERS[kind](original))
    for x, y in [(0, 0), (171, 133), (360, 272)]:
        assert difference(picture.region(x, y, 37, 29, size=256), original[y : y + 29, x : x + 37]) == 0


@pytest.mark.parametrize("kind", ["JPEG", "TIFF"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_region_is_upright_and_in_srgb(small_limits, kind, orientation):
    samples, profile = in_profile(scene(397, 301), "p3")
    picture = read(by_pillow(samples, kind, exif=exif(orientation=orientation), icc_profile=profile))
    expected = upright(scene(397, 301), orientation)[201:291, 30:150]
    assert difference(picture.region(30, 201, 120, 90, size=256), expected) < 2.5
    for width, height in [(60, 45), (20, 15)]:
        smaller = cv2.resize(expected, (width, height), interpolation=cv2.INTER_AREA)
        assert difference(picture.region(30, 201, 120, 90, size=width), smaller) < 3


def test_a_hundredth_of_a_real_sized_scan_is_sharp():
    original = np.tile(noise(40, 40), (60, 100, 1))
    picture = Picture.from_array(original)
    assert picture.pixels.shape == (1200, 2000, 3)
    assert difference(picture.region(2001, 999, 60, 60, size=256), original[999:1059, 2001:2061]) == 0


def test_the_master_is_left_alone_when_the_working_copy_will_do(small_limits):
    with io.BytesIO(WRITERS["plain tiff"](scene(400, 300))) as file:
        picture = read_picture(file)
    assert picture.region(0, 0, 400, 200, size=64).shape == (32, 64, 3)


def test_a_region_is_kept_inside_the_image():
    picture = Picture.from_array(scene())
    assert difference(picture.region(100, -5, 50, 25, size=256), scene()[:20, 100:]) == 0
    with pytest.raises(ValueError, match="outside"):
        picture.region(120, 0, 10, 10, size=256)


def test_a_part_is_cut_once_while_there_is_room_to_keep_it(monkeypatch):
    monkeypatch.setattr("archive_lattice.images.picture.MOST_KEPT_IN_PARTS", 1000)
    picture = Picture.from_array(scene())
    assert picture.part(0, 0, 30, 20) is picture.part(0, 0, 30, 20)
    assert picture.part(30, 0, 30, 20) is not picture.part(30, 0, 30, 20)
    assert difference(picture.part(30, 0, 30, 20).pixels, scene()[:20, 30:60]) == 0


def test_a_thumbnail_keeps_its_colours():
    assert difference(Image.open(io.BytesIO(jpeg.encode(scene(), 90))), scene()) < 2
