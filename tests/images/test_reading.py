import errno
import io
import os
import struct
import sys
import zlib

import numpy as np
import pytest

from archive_lattice.images import formats
from archive_lattice.images.reading import TruncatedImage, UnreadableImage, read_picture
from tests.images.files import WRITERS, by_pillow, by_tifffile, difference, noise, read, scene, with_tag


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


def test_a_jpeg_cut_short_and_closed_is_not_silently_grey():
    data = WRITERS["jpeg"](noise())
    with pytest.raises(UnreadableImage, match="damaged"):
        read(data[: len(data) // 2] + b"\xff\xd9")


@pytest.mark.parametrize("kind", ["png", "tiled tiff", "zstd tiff"])
def test_a_hole_in_compressed_pixels_fails(kind):
    data = WRITERS[kind](scene())
    start, end = len(data) // 3, len(data) // 2
    with pytest.raises(UnreadableImage):
        read(data[:start] + bytes(end - start) + data[end:])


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


def test_a_sound_jpeg_that_libvips_objects_to_is_read():
    data = WRITERS["jpeg"](scene())
    with pytest.raises(UnreadableImage):  # what was wrong with the file before must not be held against it
        read(data[:-300] + b"\xff\xd9")
    stray_bytes = data.replace(b"\xff\xdb", b"\1\2\3\xff\xdb", 1)
    assert difference(read(stray_bytes).pixels, read(data).pixels) < 0.5


def test_padding_after_a_whole_jpeg_is_harmless():
    assert difference(read(WRITERS["jpeg"](scene()) + bytes(4096)).pixels, scene()) < 2


@pytest.mark.parametrize(("data", "cause"), [(b"", "empty"), (b"<html>Not found</html>", "not an image")])
def test_what_is_not_an_image_is_named(data, cause):
    with pytest.raises(UnreadableImage, match=cause):
        read(data)


def _vast_png():
    data = WRITERS["png"](scene())
    header = b"IHDR" + struct.pack(">II", 60_000, 50_000) + data[24:29]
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


@pytest.mark.parametrize("kind", ["jp2", "bmp", "webp", "psd"])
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
def test_a_failing_disk_is_not_blamed_on_the_image(kind):
    class FailingDisk(io.BytesIO):
        def read(self, size=-1):
            return super().read(size) if size >= 0 else self.readinto(None)

        def readinto(self, buffer):
            raise OSError(errno.EIO, "Input/output error")

    with pytest.raises(OSError, match="Input/output"):
        read_picture(FailingDisk(WRITERS[kind](scene())))


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        *((name, "image") for name in ("a.JPG", "b.v2.Tiff", "L'Œuvre_(1915).jpg", "c.jpf", "d.HEIC")),
        *((name, "unsupported") for name in ("a.CR2", "b.pdf")),
        *((name, "skipped") for name in ("._x.tif", ".DS_Store", "Thumbs.db", "a.tif.xmp", "jpg")),
    ],
)
def test_names_are_classified(name, expected):
    assert formats.classify(name) == expected


def test_system_folders_are_known():
    assert all(map(formats.is_system_folder, ["@eaDir", "$RECYCLE.BIN", ".snapshot", "__MACOSX"]))
    assert not formats.is_system_folder("Morris & Co.")
