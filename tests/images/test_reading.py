import errno
import io
import itertools
import os
import struct
import sys
import zlib

import numpy as np
import pytest
from PIL import Image

from archive_lattice.images import formats, master
from archive_lattice.images.reading import TruncatedImage, UnreadableImage, read_picture
from tests.images.files import (
    WRITERS,
    by_pillow,
    by_tifffile,
    difference,
    noise,
    read,
    scene,
    with_chunks,
    with_hole,
    with_tag,
)


@pytest.mark.parametrize("kind", WRITERS)
def test_every_format_gives_the_picture(kind):
    picture = read(WRITERS[kind](scene()))
    assert (picture.width, picture.height, picture.pixels.dtype) == (120, 80, np.uint8)
    assert difference(picture.pixels, scene()) < (4 if kind == "gif" else 2)
    assert picture.mean_rgb == pytest.approx(scene().mean((0, 1)), abs=1.5)


@pytest.mark.parametrize("kind", WRITERS)
def test_a_truncated_file_fails(kind):
    data = WRITERS[kind](noise())
    for share in (0.001, 0.01, 0.1, 0.5, 0.9, 0.99):
        with pytest.raises(TruncatedImage if share >= 0.5 else UnreadableImage):
            read(data[: int(share * len(data))])


@pytest.mark.parametrize(
    "kind", ["jpeg", "progressive jpeg", "png", "lzw tiff", "tiled tiff", "pyramid", "jp2"]
)
def test_a_copy_that_stopped_with_its_space_set_aside_fails(kind):
    data = WRITERS[kind](noise())
    with pytest.raises(UnreadableImage):
        read(data[: len(data) // 2].ljust(len(data), b"\0"))


@pytest.mark.parametrize(
    "kind",
    [
        *("jpeg", "progressive jpeg", "png", "interlaced png", "packbits psd", "zip psd"),
        *("tiled tiff", "lzw tiff", "packbits tiff", "jpeg tiff"),
    ],
)
def test_a_hole_in_compressed_pixels_is_called_damage(kind):
    with pytest.raises(UnreadableImage, match="damaged"):
        read(with_hole(WRITERS[kind](noise()), 1024))


@pytest.mark.parametrize("kind", WRITERS)
def test_a_damaged_header_never_raises_anything_else(kind):
    data = WRITERS[kind](scene(48, 32))
    rng = np.random.default_rng(0)
    for place in [*rng.integers(4, 200, 12), *rng.integers(-200, 0, 6)]:
        damaged = bytearray(data)
        damaged[place] = rng.integers(256)
        try:
            picture = read(bytes(damaged), max_pixels=100_000)
        except UnreadableImage:
            continue
        assert picture.pixels.shape == (picture.height, picture.width, 3)


@pytest.mark.parametrize(
    "slip",
    [
        pytest.param(lambda png: png[:-12], id="no end"),
        pytest.param(lambda png: png + b"appended", id="appended bytes"),
        pytest.param(lambda png: with_chunks(png, iCCP=b"name\0\0nonsense"), id="a bad profile"),
        pytest.param(
            lambda png: with_chunks(png, tEXt=b"a\0b").replace(b"a\0b", b"a\0c"), id="a bad comment"
        ),
    ],
)
def test_a_png_with_every_pixel_is_read(slip):
    assert difference(read(slip(WRITERS["png"](scene()))).pixels, scene()) == 0


def test_pillows_own_pixel_limit_does_not_apply(monkeypatch):
    files = [WRITERS[kind](scene()) for kind in ("webp", "avif", "bmp", "gif", "jp2", "png")]
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 2000)
    monkeypatch.setattr(master, "BAND_BYTES", 1)
    assert [read(data).width for data in files] == [120] * len(files)


@pytest.mark.parametrize(("data", "cause"), [(b"", "empty"), (b"<html>Not found</html>", "not an image")])
def test_what_is_not_an_image_is_named(data, cause):
    with pytest.raises(UnreadableImage, match=cause):
        read(data)


def _vast_png(width=60_000, height=50_000):
    data = WRITERS["png"](scene())
    header = b"IHDR" + struct.pack(">II", width, height) + data[24:29]
    return data[:12] + header + struct.pack(">I", zlib.crc32(header)) + data[33:]


def _vast_jpeg():
    return WRITERS["jpeg"](scene()).replace(
        struct.pack(">HH", 80, 120), struct.pack(">HH", 50_000, 60_000), 1
    )


def _vast_tiff():
    return with_tag(with_tag(by_tifffile(scene()), "ImageWidth", 60_000), "ImageLength", 50_000)


@pytest.mark.parametrize("make", [_vast_png, _vast_jpeg, _vast_tiff])
def test_the_pixel_limit_is_applied_from_the_header(make):
    with pytest.raises(UnreadableImage, match=r"60000×50000 pixels.*2,000,000,000"):
        read(make())


@pytest.mark.parametrize("size", [(1, 100_000_000), (100_000_000, 1)])
def test_a_thread_of_pixels_is_refused_from_the_header(size):
    with pytest.raises(UnreadableImage, match="300,000 along one side"):
        read(_vast_png(*size))


@pytest.mark.parametrize("kind", ["jp2", "jxl", "bmp", "webp", "psd"])
def test_the_pixel_limit_can_be_set(kind):
    data = WRITERS[kind](scene())
    assert read(data, max_pixels=120 * 80).width == 120
    with pytest.raises(UnreadableImage, match="limit"):
        read(data, max_pixels=120 * 80 - 1)


@pytest.mark.parametrize(
    "name", ["a.jpg[1]", "L'Œuvre_(1915).jpg", "really a png.TIF", os.fsdecode(b"caf\xe9.jpg")]
)
def test_names_and_extensions_do_not_matter(tmp_path, name):
    (tmp_path / name).write_bytes(by_pillow(scene(), "PNG"))
    assert difference(read_picture(tmp_path / name).pixels, scene()) == 0


def test_heic_without_its_extra_names_the_extra(monkeypatch):
    data = WRITERS["heic"](scene())
    monkeypatch.setitem(sys.modules, "pillow_heif", None)
    with pytest.raises(UnreadableImage, match=r"archive-lattice\[heic\]"):
        read(data)


@pytest.mark.parametrize("kind", ["jpeg", "plain tiff", "lzw tiff", "webp"])
@pytest.mark.parametrize("good_reads", [1, 3, 6])
def test_a_failing_disk_is_not_blamed_on_the_image(kind, good_reads):
    reads = itertools.count()

    class FailingDisk(io.BytesIO):
        def read(self, size=-1):
            if size < 0 or size > 1000 or next(reads) >= good_reads:
                raise OSError(errno.EIO, "Input/output error")
            return super().read(size)

    with pytest.raises(OSError, match="Input/output"):
        read_picture(FailingDisk(WRITERS[kind](scene())))


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        *(
            (name, "image")
            for name in ("a.JPG", "b.v2.Tiff", "L'Œuvre_(1915).jpg", "c.jpf", "d.HEIC", "e.jxl")
        ),
        *((name, "unsupported") for name in ("a.CR2", "b.pdf")),
        *((name, "skipped") for name in ("._x.tif", ".DS_Store", "Thumbs.db", "a.tif.xmp", "jpg")),
    ],
)
def test_names_are_classified(name, expected):
    assert formats.classify(name) == expected


def test_system_folders_are_known():
    assert all(map(formats.is_system_folder, ["@eaDir", "$RECYCLE.BIN", ".snapshot", "__MACOSX"]))
    assert not formats.is_system_folder("Morris & Co.")
