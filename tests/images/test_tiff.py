import io
import tracemalloc
import zlib

import numpy as np
import pytest
import tifffile
from PIL import Image

from archive_lattice.images.reading import TruncatedImage, UnreadableImage, read_picture
from tests.images.files import by_pillow, by_tifffile, difference, noise, read, scene, sixteen_bit, with_tag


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


def test_16_bit_grey_is_not_clipped_when_pillow_decodes_it():
    data = by_pillow(sixteen_bit(scene()[..., 0]), "TIFF", compression="zstd")
    assert difference(read(data).pixels[..., 1], scene()[..., 0]) == 0


@pytest.mark.parametrize("compression", ["zstd", "lzma"])
def test_a_single_strip_may_exceed_pillows_pixel_limit(compression, monkeypatch):
    pixels = noise(400, 700)
    data = by_pillow(pixels, "TIFF", compression=compression, strip_size=2**30)
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 100_000)
    assert difference(read(data).pixels, pixels) == 0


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
        ("Compression", 34712, "JPEG 2000"),
        ("PhotometricInterpretation", 32803, "kind of colour"),
        ("StripOffsets", 0, "never written"),
    ],
)
def test_what_cannot_be_decoded_is_named_and_not_black(tag, value, cause):
    with pytest.raises(UnreadableImage, match=cause):
        read(with_tag(by_tifffile(scene()), tag, value))
