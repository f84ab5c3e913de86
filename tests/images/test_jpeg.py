import struct

import cv2
import imagecodecs
import numpy as np
import pytest

from archive_lattice.images.errors import TruncatedImage, UnreadableImage
from tests.images.files import WRITERS, by_pillow, difference, noise, read, scene, with_hole

END, SCAN = b"\xff\xd9", b"\xff\xda"


def with_zeroed_scan_header(data):
    at = data.index(SCAN) + 11
    return data[:at] + bytes(3) + data[at + 3 :]


SLIPS = {
    "no end marker": lambda data: data[:-2],
    "zeros in place of the end marker": lambda data: data[:-2] + bytes(500),
    "zeros before the end marker": lambda data: data[:-2] + bytes(500) + END,
    "zeros after the end marker": lambda data: data + bytes(4096),
    "an appended video": lambda data: data + b"\0\0\0\x18ftypmp42" + SCAN + bytes(512),
    "stray bytes between segments": lambda data: data.replace(b"\xff\xdb", b"\1\2\3\xff\xdb", 1),
    "stray bytes at the start": lambda data: data[:2] + b"\1\2\3" + data[2:],
    "an unknown version": lambda data: data.replace(b"JFIF\0\1", b"JFIF\0\7"),
    "a misnumbered profile": lambda data: data[:2] + b"\xff\xe2\0\x11ICC_PROFILE\0\0\0x" + data[2:],
    "a zeroed scan header": with_zeroed_scan_header,
}


@pytest.mark.parametrize("slip", SLIPS)
def test_a_slip_changes_no_pixel(small_limits, slip):
    data = WRITERS["jpeg"](noise(240, 160))
    sound, slipped = read(data), read(SLIPS[slip](data))
    assert difference(slipped.pixels, sound.pixels) == 0
    assert difference(*(picture.region(200, 130, 40, 30, size=64) for picture in (slipped, sound))) < 0.1


@pytest.mark.parametrize("slip", SLIPS)
def test_a_slip_does_not_hide_damage(slip):
    with pytest.raises(UnreadableImage):
        read(SLIPS[slip](with_hole(WRITERS["jpeg"](noise()))))


@pytest.mark.parametrize("quality", [30, 100])
def test_a_hole_is_damage_whether_it_leaves_too_many_bytes_or_too_few(quality):
    with pytest.raises(UnreadableImage, match="damaged"):
        read(with_hole(by_pillow(noise(240, 160), "JPEG", quality=quality, subsampling=0), 1024))


@pytest.mark.parametrize("is_filled", [False, True])
def test_a_jpeg_cut_short_and_closed_is_not_silently_grey(is_filled):
    data = WRITERS["jpeg"](noise())
    with pytest.raises(UnreadableImage, match="damaged"):
        read(data[: len(data) // 2] + bytes(len(data) * is_filled) + END)


def test_a_progressive_jpeg_needs_every_scan_but_no_end_marker():
    data = WRITERS["progressive jpeg"](noise())
    assert difference(read(data[:-2]).pixels, read(data).pixels) == 0
    with pytest.raises(TruncatedImage):
        read(data[: data.rindex(SCAN)])


@pytest.mark.parametrize("kind", ["jpeg", "progressive jpeg"])
def test_a_size_that_the_file_cannot_hold_is_refused_from_the_header(kind):
    data = WRITERS[kind](scene(24, 16)).replace(
        struct.pack(">HH", 16, 24), struct.pack(">HH", 16_000, 16_000), 1
    )
    with pytest.raises(TruncatedImage, match="cannot hold 16000×16000"):
        read(data)


def test_a_flat_jpeg_is_not_too_short_for_its_size():
    assert read(by_pillow(np.full((1500, 1500), 128, np.uint8), "JPEG", optimize=True)).mean_rgb == (128,) * 3


def test_an_unusual_ratio_of_chroma_to_luma(small_limits):
    ratio = [cv2.IMWRITE_JPEG_SAMPLING_FACTOR, cv2.IMWRITE_JPEG_SAMPLING_FACTOR_411]
    data = cv2.imencode(".jpg", np.full((203, 301, 3), 128, np.uint8), ratio)[1].tobytes()
    # Every block of mid-grey is coded alike, so the same scan serves for any ratio with as many blocks.
    assert (
        read(data.replace(b"\3\1\x41", b"\3\1\x14", 1).replace(b"\0\xcb\1\x2d", b"\1\x2d\0\xcb", 1)).height
        == 301
    )


def test_lossless_jpeg_is_exact_and_can_be_reduced(small_limits):
    grey = scene(240, 160)[..., 0].copy()
    picture = read(imagecodecs.jpeg8_encode(grey, lossless=True))
    assert picture.pixels.shape == (80, 120, 3)
    assert difference(picture.region(50, 60, 30, 20, size=64)[..., 0], grey[60:80, 50:80]) == 0


def test_12_bits_are_not_called_damage():
    with pytest.raises(UnreadableImage, match="12 bits is not supported"):
        read(imagecodecs.jpeg8_encode(scene().astype(np.uint16) * 16, bitspersample=12))
