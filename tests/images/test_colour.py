import struct

import numpy as np
import pytest
from PIL import Image
from skimage.color import rgb2lab

from archive_lattice.images.picture import Picture
from tests.images.files import by_pillow, by_tifffile, difference, in_profile, psd, read, scene, sixteen_bit

MUTED = scene() // 2 + 64  # colours that a press can print


def as_image(samples, mode):
    return Image.frombytes(mode, samples.shape[1::-1], samples.tobytes())


@pytest.mark.parametrize(
    ("kind", "options"),
    [("JPEG", {"quality": 98, "subsampling": 0}), ("PNG", {}), ("TIFF", {}), ("WEBP", {"lossless": True})],
)
def test_an_rgb_profile_is_applied(kind, options):
    samples, profile = in_profile(scene(), "p3")
    assert difference(samples, scene()) > 3
    assert difference(read(by_pillow(samples, kind, icc_profile=profile, **options)).pixels, scene()) < 1


def test_a_jpeg_2000_profile_is_applied():
    samples, profile = in_profile(scene(), "p3")
    data = by_pillow(samples, "JPEG2000")
    header, colour = data.index(b"jp2h") - 4, data.index(b"colr") - 4
    box = struct.pack(">I4s3B", 11 + len(profile), b"colr", 2, 0, 0) + profile
    length = struct.pack(">I", colour - header + len(box))
    data = data[:header] + length + data[header + 4 : colour] + box + data[colour + 15 :]
    assert difference(read(data).pixels, scene()) < 1


@pytest.mark.parametrize("has_profile", [True, False])
@pytest.mark.parametrize(
    ("kind", "options"),
    [("TIFF", {}), ("TIFF", {"compression": "tiff_lzw"}), ("TIFF", {"compression": "jpeg"}), ("JPEG", {})],
)
def test_cmyk_is_not_inverted(kind, options, has_profile):
    inks, profile = in_profile(MUTED, "cmyk")
    data = by_pillow(as_image(inks, "CMYK"), kind, icc_profile=profile if has_profile else None, **options)
    assert difference(read(data).pixels, MUTED) < 3


def test_cmyk_psd_which_stores_its_inks_inverted():
    assert difference(read(psd(~in_profile(MUTED, "cmyk")[0], mode=4)).pixels, MUTED) < 3


def test_the_deepest_ink_is_black_by_black_point_compensation():
    picture = read(by_tifffile(np.full((8, 8, 4), 255, np.uint8), photometric="separated"))
    assert np.mean(picture.mean_rgb) < 10  # 37 without it


@pytest.mark.parametrize("compression", [None, "zlib"])
@pytest.mark.parametrize("bits", [8, 16])
def test_lab_keeps_its_colours_when_reduced(small_limits, bits, compression):
    original = scene(240, 160)
    lab = rgb2lab(original) * [(2**bits - 1) / 100, 2 ** (bits - 8), 2 ** (bits - 8)]
    samples = lab.round().astype(int).astype(f"u{bits // 8}")
    picture = read(by_tifffile(samples, photometric="cielab", compression=compression))
    # The samples are relative to D65 and are read as D50, which moves colours a little.
    assert difference(picture.pixels, original[::2, ::2]) < 4


def test_lab_psd():
    samples = (rgb2lab(scene()) * [2.55, 1, 1] + [0, 128, 128]).round().astype(np.uint8)
    assert difference(read(psd(samples, mode=9)).pixels, scene()) < 4


@pytest.mark.parametrize(
    "profile", [in_profile(scene(), "p3")[1], bytes(16) + b"GRAY damaged"], ids=["rgb", "bad"]
)
def test_grey_with_a_profile_that_does_not_fit_stays_as_it_is(profile):
    grey = scene()[..., 0]
    assert difference(read(by_tifffile(grey, iccprofile=profile)).pixels, np.dstack([grey] * 3)) == 0


def test_a_grey_profile_is_applied():
    header = struct.pack(">I4x4s4s4s4s12x4s", 160, b"\2\x10\0\0", b"mntr", b"GRAY", b"XYZ ", b"acsp").ljust(
        128, b"\0"
    )
    linear = header + struct.pack(">I4sII4s4xIH2x", 1, b"kTRC", 144, 14, b"curv", 1, 256)
    picture = read(by_tifffile(np.full((8, 8), 55, np.uint8), iccprofile=linear))
    assert picture.mean_rgb == pytest.approx((128, 128, 128), abs=1)


ALPHA = np.broadcast_to(np.linspace(0, 255, 120).astype(np.uint8)[:, None], (80, 120, 1))
RGBA = np.dstack([scene(), ALPHA])
PREMULTIPLIED = np.dstack([(scene() * (ALPHA / 255)).round().astype(np.uint8), ALPHA])


@pytest.mark.parametrize(
    "write",
    [
        lambda: by_pillow(RGBA, "PNG"),
        lambda: by_pillow(RGBA, "WEBP", lossless=True),
        lambda: by_pillow(RGBA, "JPEG2000"),
        lambda: by_tifffile(RGBA, extrasamples=["unassalpha"]),
        lambda: by_tifffile(sixteen_bit(PREMULTIPLIED), extrasamples=["assocalpha"], compression="zlib"),
        lambda: psd(RGBA, layers=-1),
    ],
)
def test_transparency_is_laid_on_white(write):
    assert difference(read(write()).pixels, 255 - (255 - scene()) * (ALPHA / 255)) < 0.6


@pytest.mark.parametrize(
    "data", [by_tifffile(RGBA, extrasamples=["unspecified"]), psd(RGBA)], ids=["tiff", "psd"]
)
def test_a_further_channel_that_is_not_transparency_is_ignored(data):
    assert difference(read(data).pixels, scene()) == 0


@pytest.mark.parametrize("kind", ["PNG", "GIF"])
def test_a_transparent_palette_colour_is_white(kind):
    image = Image.new("RGB", (8, 8), "navy").quantize()
    assert read(by_pillow(image, kind, transparency=0)).mean_rgb == (255, 255, 255)


@pytest.mark.parametrize(
    "array", [scene(), sixteen_bit(scene()), scene() / 255, scene().astype(float), scene().astype(int)]
)
def test_arrays_of_any_number_type(array):
    assert difference(Picture.from_array(array).pixels, scene()) == 0


def test_grey_bool_and_rgba_arrays():
    assert Picture.from_array(np.eye(4, dtype=bool)).pixels[0, :2].tolist() == [[255] * 3, [0] * 3]
    assert Picture.from_array(RGBA).pixels[0, 0].tolist() == [255] * 3


@pytest.mark.parametrize("array", [np.zeros(9), np.zeros((3, 20, 20)), np.zeros((0, 5)), np.array([["a"]])])
def test_an_array_that_is_no_image_is_refused(array):
    with pytest.raises(ValueError, match="shape"):
        Picture.from_array(array)
