import io
import struct
import tracemalloc
import zlib

import imagecodecs
import numpy as np
import pytest
import tifffile
from PIL import Image

from archive_lattice.images.reading import TruncatedImage, UnreadableImage, read_picture
from archive_lattice.images.window import upright
from tests.images.files import (
    by_pillow,
    by_tifffile,
    difference,
    in_profile,
    noise,
    read,
    scene,
    with_hole,
    with_tag,
)


class CountingFile(io.BytesIO):
    bytes_read = 0

    def read(self, size=-1):
        self.bytes_read += len(data := super().read(size))
        return data

    def readinto(self, buffer):
        self.bytes_read += len(buffer)
        return super().readinto(buffer)


def pages(*arrays_and_options):
    file = io.BytesIO()
    with tifffile.TiffWriter(file) as writer:
        for array, options in arrays_and_options:
            writer.write(array, **options)
    return file.getvalue()


@pytest.mark.parametrize(
    ("step", "first"), [(2, {"subfiletype": 1}), (2, {"subfiletype": 1, "subifds": 1}), (4, {})], ids=str
)
def test_a_preview_as_first_page_is_passed_over(step, first):
    data = pages((scene()[::step, ::step], first), (scene(), {}))
    assert difference(read(data).pixels, scene()) == 0


def test_an_unmarked_preview_of_another_shape_is_passed_over():
    assert difference(read(pages((scene(32, 32), {}), (scene(), {}))).pixels, scene()) == 0


def test_an_unmarked_preview_does_not_stand_in_for_an_image_whose_directory_is_lost():
    file = io.BytesIO()
    Image.fromarray(scene(30, 20)).save(
        file, "TIFF", save_all=True, append_images=[Image.fromarray(noise())], compression="tiff_lzw"
    )
    with pytest.raises(TruncatedImage):
        read(file.getvalue()[:-5000])


def test_a_file_that_has_lost_only_its_profile_is_truncated():
    samples, profile = in_profile(scene(), "p3")
    with pytest.raises(TruncatedImage):
        read(by_pillow(samples, "TIFF", compression="tiff_lzw", icc_profile=profile)[:-20])


def with_slip(data, slip):
    page = tifffile.TiffFile(io.BytesIO(data)).pages[0]
    link, counts = page.offset + 2 + 12 * len(page.tags), page.tags["StripByteCounts"]
    at, value = {
        "link to the end": (link, struct.pack("<I", len(data))),
        "link far past the end": (link, struct.pack("<I", 10**9)),
        "link to itself": (link, struct.pack("<I", page.offset)),
        "link into the pixels": (link, struct.pack("<I", page.dataoffsets[0] + 100)),
        "first length zero": (counts.valueoffset, bytes(counts.valuebytecount // counts.count)),
        "no lengths": (counts.offset, struct.pack("<H", 65000)),
        "profile past the end": (page.tags["InterColorProfile"].offset + 8, struct.pack("<I", 10**8)),
        "comment of no known type": (page.tags["Software"].offset + 2, struct.pack("<H", 99)),
    }[slip]
    return data[:at] + value + data[at + len(value) :]


@pytest.mark.parametrize("compression", [None, "lzw", "zlib", "packbits"])
@pytest.mark.parametrize("rows", [7, 80])
@pytest.mark.parametrize(
    "slip",
    [
        *("link to the end", "link far past the end", "link to itself", "link into the pixels"),
        *("first length zero", "no lengths", "profile past the end", "comment of no known type"),
    ],
)
def test_a_slip_in_the_header_costs_nothing(slip, rows, compression):
    data = by_tifffile(
        scene(), compression=compression, rowsperstrip=rows, iccprofile=imagecodecs.cms_profile("srgb")
    )
    assert difference(read(with_slip(data, slip)).pixels, scene()) == 0


@pytest.mark.parametrize("compression", [None, "lzw", "zlib", "packbits"])
def test_a_last_strip_may_be_padded_or_have_its_length_overstated(compression):
    padded = with_tag(by_tifffile(scene(), compression=compression, rowsperstrip=40), "ImageLength", 70)
    assert difference(read(padded).pixels, scene()[:70]) == 0
    overstated = with_tag(by_tifffile(scene(), compression=compression), "StripByteCounts", 10**6)
    assert difference(read(overstated).pixels, scene()) == 0


def test_a_predictor_does_not_apply_to_raw_pixels():
    assert difference(read(by_pillow(scene(), "TIFF", tiffinfo={317: 2})).pixels, scene()) == 0


def test_raw_strips_that_are_too_short_are_not_filled_from_what_follows():
    with pytest.raises(UnreadableImage, match="damaged"):
        read(with_tag(by_tifffile(scene(), rowsperstrip=8), "ImageWidth", 130) + bytes(5000))


@pytest.mark.parametrize("compression", ["tiff_ccitt", "group3", "group4"])
def test_fax_is_exact_or_called_damaged(compression):
    ink = noise(240, 160)[..., 0] > 128
    data = by_pillow(ink, "TIFF", compression=compression, strip_size=1500)
    assert difference(read(data).pixels[..., 0], ink * 255) == 0
    with pytest.raises(UnreadableImage, match="damaged"):
        read(with_hole(data))


@pytest.mark.parametrize("is_subsampled", [False, True])
def test_ycbcr_outside_jpeg(is_subsampled):
    samples = np.asarray(Image.fromarray(scene()).convert("YCbCr"))
    if is_subsampled:
        luma = samples[..., 0].reshape(40, 2, 60, 2).swapaxes(1, 2).reshape(40, 60, 4)
        samples = np.dstack([luma, samples[::2, ::2, 1:]])
    layout = {"shape": (80, 120, 3), "dtype": "u1", "photometric": "ycbcr", "subsampling": (1, 1)}
    data = by_tifffile(iter([zlib.compress(samples.tobytes())]), compression="zlib", **layout)
    data = with_tag(data, "YCbCrSubSampling", (2, 2) if is_subsampled else (1, 1))
    assert difference(read(data).pixels, scene()) < 2


@pytest.mark.parametrize("orientation", range(1, 9))
def test_old_style_jpeg(orientation):
    stream = by_pillow(scene(128, 80), "JPEG", quality=95)
    pixels_at = stream.index(b"\xff\xda") + 14
    values = {256: 128, 257: 80, 258: 8, 259: 6, 262: 6, 273: 8 + pixels_at, 274: orientation, 277: 3}
    values |= {278: 80, 279: len(stream) - pixels_at, 513: 8, 514: pixels_at}
    directory = b"".join(struct.pack("<HHII", tag, 4, 1, value) for tag, value in values.items())
    data = b"II*\0" + struct.pack("<I", 8 + len(stream)) + stream + struct.pack("<H", len(values)) + directory
    assert difference(read(data + bytes(4)).pixels, upright(scene(128, 80), orientation)) < 2.5


def test_a_16_bit_palette():
    palette = np.random.default_rng(0).integers(0, 256, (3, 65536), np.uint16)
    indices = noise()[..., 0] * np.uint16(250)
    data = by_tifffile(indices, photometric="palette", colormap=palette * 257)
    assert difference(read(data).pixels, palette.T[indices]) == 0


def test_a_preview_does_not_stand_in_for_a_truncated_image():
    preview = (scene()[::2, ::2], {"subfiletype": 1})
    with pytest.raises(TruncatedImage):
        read(pages(preview, (scene(), {}))[: len(pages(preview))])


def test_of_several_pages_the_first_is_read():
    assert difference(read(pages((scene(), {}), (noise(200, 200), {}))).pixels, scene()) == 0


@pytest.mark.parametrize("compression", [None, "zlib"])
def test_16_bit_big_endian_grey_is_neither_black_nor_white(compression):
    grey = scene()[..., 0]
    data = by_tifffile(grey.astype(np.uint16) << 8, byteorder=">", compression=compression)
    assert difference(read(data).pixels[..., 1], grey) < 1


@pytest.mark.parametrize("is_compressed", [False, True])
@pytest.mark.parametrize("channels", [1, 3])
@pytest.mark.parametrize("bits", [1, 2, 4, 6, 10, 12, 14])
def test_every_depth_is_scaled_to_its_own_range(bits, channels, is_compressed):
    levels = np.random.default_rng(bits).integers(0, 2**bits, (9, 21, channels))
    packed = np.packbits((levels[..., None] >> np.arange(bits)[::-1] & 1).reshape(9, -1), axis=1).tobytes()
    strip = zlib.compress(packed) if is_compressed else packed
    data = by_tifffile(iter([strip]), shape=np.squeeze(levels).shape, dtype="u1", compression="zlib")
    data = with_tag(data, "BitsPerSample", (bits,) * channels)
    data = with_tag(data, "Compression", 8 if is_compressed else 1)
    assert np.abs(read(data).pixels - levels * 255 / (2**bits - 1)).max() <= 0.51


@pytest.mark.parametrize("dtype", [bool, np.uint8, np.uint16])
def test_min_is_white(dtype):
    ink = np.zeros((16, 16), dtype)
    ink[:4] = ~ink[:4]
    pixels = read(by_tifffile(ink, photometric="miniswhite")).pixels
    assert (pixels[:4].max(), pixels[4:].min()) == (0, 255)


@pytest.mark.parametrize("compression", ["raw", "tiff_lzw", "zstd"])
def test_palette(compression):
    image = Image.fromarray(scene()).quantize()
    assert (
        difference(read(by_pillow(image, "TIFF", compression=compression)).pixels, image.convert("RGB")) == 0
    )


def test_a_1_bit_scan_is_reduced_to_tones_and_not_to_dots(small_limits):
    grey = scene(640, 480)[..., 0]
    picture = read(by_pillow(Image.fromarray(grey).convert("1"), "TIFF", compression="group4"))
    assert picture.factor == 8
    assert difference(picture.pixels[..., 0], grey[4::8, 4::8]) < 5


def test_a_strip_beyond_the_decoders_50_mb_cap():
    grey = np.full((7300, 7300), 90, np.uint8)
    data = by_tifffile(
        iter([zlib.compress(grey, 0)]), shape=grey.shape, dtype="u1", compression="zlib", rowsperstrip=7300
    )
    assert read(data).mean_rgb == (90, 90, 90)


def test_a_32_mb_private_tag_is_not_even_read():
    file = CountingFile(by_tifffile(scene(), extratags=[(37724, 7, 1 << 25, bytes(1 << 25), True)]))
    assert difference(read_picture(file).pixels, scene()) == 0
    assert file.bytes_read < 50_000


def test_a_376_mp_scan_is_read_in_little_memory():
    strips = [zlib.compress(bytes([200]) * 20_000 * 100)] * 188
    data = by_tifffile(iter(strips), shape=(18_800, 20_000), dtype="u1", compression="zlib", rowsperstrip=100)
    tracemalloc.start()
    picture = read(data)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert (picture.width, picture.height, picture.mean_rgb) == (20_000, 18_800, (200, 200, 200))
    assert peak < 20e6


@pytest.mark.parametrize(
    "layout",
    [{}, {"compression": "zlib", "rowsperstrip": 8}, {"compression": "zlib", "tile": (32, 32)}],
    ids=str,
)
def test_a_region_reads_only_its_own_part_of_the_file(small_limits, layout):
    original = noise(400, 600)
    file = CountingFile(by_tifffile(original, **layout))
    picture = read_picture(file)
    file.bytes_read = 0
    assert difference(picture.region(300, 500, 40, 30, size=256), original[500:530, 300:340]) == 0
    assert file.bytes_read < original.nbytes / 10


@pytest.mark.parametrize(
    ("tag", "value", "cause"),
    [
        ("Compression", 32809, r"compression \(THUNDERSCAN\) is not supported"),
        ("ImageLength", 70_000, "never written"),
        ("PhotometricInterpretation", 32803, "kind of colour"),
        ("StripOffsets", 0, "never written"),
    ],
)
def test_what_cannot_be_decoded_is_named_and_not_black(tag, value, cause):
    with pytest.raises(UnreadableImage, match=cause):
        read(with_tag(by_tifffile(scene()), tag, value))
