import struct

import imagecodecs
import numpy as np
import pytest
from PIL import Image
from skimage.color import rgb2lab

from archive_lattice.images.errors import UnreadableImage
from archive_lattice.images.picture import Picture
from tests.images.files import (
    by_pillow,
    by_tifffile,
    converted,
    difference,
    in_profile,
    jp2,
    psd,
    read,
    scene,
    sixteen_bit,
    with_chunks,
)

MUTED = scene() // 2 + 64  # colours that a press can print
SRGB_POINTS = 0.3127, 0.329, 0.64, 0.33, 0.3, 0.6, 0.15, 0.06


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
    assert difference(read(jp2(samples, colour=b"\2\0\0" + profile)).pixels, scene()) < 1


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


@pytest.mark.parametrize("lossless", [True, False])
def test_a_jpeg_xl_profile_is_applied(lossless):
    pyjpegxl = pytest.importorskip("pyjpegxl")
    samples, profile = in_profile(scene(), "p3")
    data = pyjpegxl.encode_from_numpy(samples, lossless=lossless, icc=profile)
    assert difference(read(data).pixels, scene()) < 1.5


def test_a_bitmaps_profile_is_applied():
    samples, profile = in_profile(scene(), "p3")
    plain = by_pillow(samples, "BMP")
    header = struct.pack("<I36s16x4s52xII4x", 124, plain[18:54], b"DEBM", 124 + samples.nbytes, len(profile))
    data = plain[:10] + struct.pack("<I", 138) + header + plain[54:] + profile
    assert difference(read(data).pixels, scene()) < 1


@pytest.mark.parametrize("channels", [1, 3])
def test_deep_linear_light_keeps_its_shadows(channels):
    levels = np.tile(np.arange(256, dtype=np.uint8)[:, None], (4, 1, channels))
    light = np.where(levels <= 10, levels / 255 / 12.92, ((levels / 255 + 0.055) / 1.055) ** 2.4)
    profile = imagecodecs.cms_profile(
        "gray" if channels == 1 else "rgb", whitepoint=SRGB_POINTS[:2], primaries=SRGB_POINTS[2:], gamma=1.0
    )
    data = by_tifffile((light * 65535).round().astype(np.uint16).squeeze(), iccprofile=profile)
    assert np.abs(read(data).pixels - levels.astype(int)).max() <= 1


def camera_exif(colour_space, index=None):
    block = Image.Exif()
    block[0x8769] = {0xA001: colour_space} | ({0xA005: {1: index}} if index else {})
    return block.tobytes()


@pytest.mark.parametrize(
    ("kind", "declaration"),
    [*((kind, (0xFFFF, "R03")) for kind in ("JPEG", "PNG", "WEBP")), ("JPEG", (2,)), ("TIFF", (2,))],
)
def test_adobe_rgb_declared_by_a_camera(kind, declaration):
    samples = converted(scene(), imagecodecs.cms_profile("adobergb"))
    assert difference(samples, scene()) > 4
    data = by_pillow(samples, kind, exif=camera_exif(*declaration), quality=98)
    assert difference(read(data).pixels, scene()) < 1.5


@pytest.mark.parametrize("declaration", [(1, "R98"), (0xFFFF,)])
def test_other_camera_declarations_are_srgb(declaration):
    assert difference(read(by_pillow(scene(), "PNG", exif=camera_exif(*declaration))).pixels, scene()) == 0


def test_a_profile_outranks_a_declaration():
    samples, profile = in_profile(scene(), "p3")
    data = by_pillow(samples, "JPEG", icc_profile=profile, exif=camera_exif(2), quality=98)
    assert difference(read(data).pixels, scene()) < 1.5


def with_code_points(samples, kind, primaries, curve):
    if kind == "PNG":
        return with_chunks(by_pillow(samples, kind), cICP=bytes([primaries, curve, 0, 1]))
    data = by_pillow(samples, kind, quality=95)
    at = data.index(b"nclx") + 4
    return data[:at] + struct.pack(">HH", primaries, curve) + data[at + 4 :]


@pytest.mark.parametrize("kind", ["HEIF", "AVIF", "PNG"])
def test_display_p3_declared_by_number(kind):
    samples, _ = in_profile(scene(), "p3")
    assert difference(read(with_code_points(samples, kind, 12, 13)).pixels, scene()) < 1.6


@pytest.mark.parametrize(("primaries", "curve", "cause"), [(9, 16, "HDR"), (10, 13, "primaries 10")])
def test_a_declared_space_that_cannot_be_converted_is_named(primaries, curve, cause):
    with pytest.raises(UnreadableImage, match=f"{cause}.*not supported"):
        read(with_code_points(scene(), "PNG", primaries, curve))


def png_declaring(samples, points, gamma):
    chromaticities = struct.pack(">8I", *(round(value * 1e5) for value in points))
    return with_chunks(by_pillow(samples, "PNG"), cHRM=chromaticities, gAMA=round(1e5 / gamma).to_bytes(4))


def test_png_chromaticities_and_gamma():
    points = *SRGB_POINTS[:4], 0.21, 0.71, *SRGB_POINTS[6:]
    profile = imagecodecs.cms_profile("rgb", whitepoint=points[:2], primaries=points[2:], gamma=1.8)
    assert difference(read(png_declaring(converted(scene(), profile), points, 1.8)).pixels, scene()) < 1
    assert difference(read(png_declaring(scene(), SRGB_POINTS, 2.2)).pixels, scene()) == 0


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
        lambda: imagecodecs.jpegxl_encode(RGBA, lossless=True, effort=1),
        lambda: by_tifffile(np.dstack([scene(), ~ALPHA, ALPHA]), photometric="rgb", extrasamples=[0, 2]),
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
