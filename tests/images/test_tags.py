import struct

import numpy as np
import pytest
from PIL import Image, ImageOps

from tests.images.files import (
    WRITERS,
    by_pillow,
    by_tifffile,
    difference,
    exif,
    jp2,
    psd,
    read,
    scene,
    with_chunks,
)


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "TIFF", "WEBP", "AVIF"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_the_picture_is_turned_upright(kind, orientation):
    image = Image.fromarray(scene())
    image.getexif()[274] = orientation
    expected = np.asarray(ImageOps.exif_transpose(image))
    picture = read(by_pillow(scene(), kind, exif=exif(orientation=orientation)))
    assert (picture.height, picture.width) == expected.shape[:2]
    assert difference(picture.pixels, expected) < 3


SIDEWAYS = 274, 3, 1, 6


def raw_exif(*entries, link=bytes(4)):
    fields = b"".join(struct.pack("<HHII", *entry) for entry in entries)
    return b"Exif\0\0II*\0" + struct.pack("<IH", 8, len(entries)) + fields + link


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP"])
@pytest.mark.parametrize(
    "block",
    [
        pytest.param(raw_exif((271, 2, 40, 5000), SIDEWAYS), id="a value past the end, before"),
        pytest.param(raw_exif(SIDEWAYS, (282, 5, 1, 5000)), id="a value past the end, after"),
        pytest.param(raw_exif((270, 99, 1, 0), SIDEWAYS), id="an unknown type"),
        pytest.param(raw_exif(SIDEWAYS, (282, 2, 2, 120), (0x8769, 4, 1, 9)), id="nonsense values"),
        pytest.param(raw_exif(SIDEWAYS, link=b""), id="no link"),
        pytest.param(raw_exif((274, 1, 1, 6)), id="held as a byte"),
    ],
)
def test_a_bad_tag_does_not_lose_the_orientation(kind, block):
    assert difference(read(by_pillow(np.rot90(scene()), kind, exif=block)).pixels, scene()) < 3


def test_orientation_after_the_pixels_of_a_png():
    data = with_chunks(by_pillow(np.rot90(scene()), "PNG"), at=-12, eXIf=raw_exif(SIDEWAYS)[6:])
    assert difference(read(data).pixels, scene()) == 0


def test_a_phone_heic_is_not_on_its_side():
    data = by_pillow(scene(), "HEIF", exif=exif(orientation=6).tobytes())
    assert difference(read(data).pixels, np.rot90(scene(), -1)) < 3


@pytest.mark.parametrize("block", [exif(orientation=0).tobytes(), b"Exif\0\0II*\0\xff\xff\xff\0"])
def test_nonsense_in_exif_is_ignored(block):
    assert difference(read(by_pillow(scene(), "JPEG", exif=block)).pixels, scene()) < 3


@pytest.mark.parametrize(
    "kind", ["jpeg", "png", "plain tiff", "lzw tiff", "webp", "gif", "jp2", "psd", "heic"]
)
def test_no_resolution_is_invented(kind):
    assert read(WRITERS[kind](scene())).dpi is None


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "TIFF", "BMP"])
def test_a_recorded_resolution_is_exact(kind):
    assert read(by_pillow(scene(), kind, dpi=(300, 300))).dpi == 300


def test_resolution_in_centimetres():
    assert read(by_tifffile(scene(), resolution=(200, 200), resolutionunit="centimeter")).dpi == 508


def test_exif_outranks_an_encoders_default():
    block = exif(x_resolution=600, y_resolution=600, unit=2)
    assert read(by_pillow(scene(), "JPEG", dpi=(72, 72), exif=block)).dpi == 600


def test_pixels_that_are_not_square_have_no_single_resolution():
    assert read(by_pillow(scene(), "TIFF", dpi=(204, 98))).dpi is None


def test_psd_resolution():
    resolution = struct.pack(">IHHIHH", 254 << 16, 1, 1, 254 << 16, 1, 1)
    assert read(psd(scene(), resources={1005: resolution})).dpi == 254


def test_jpeg_2000_resolution():
    resolution = struct.pack(">I4sHHHHbb", 18, b"resd", 400, 254, 400, 254, 4, 4)
    assert read(jp2(scene(), (b"res ", resolution))).dpi == 400
