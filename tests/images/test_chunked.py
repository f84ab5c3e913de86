import pickle
import subprocess
import sys
from collections import Counter

import dask.array
import numpy as np
import pytest
import tifffile
import zarr

from archive_lattice.images import chunked
from archive_lattice.images.chunked import read_image
from archive_lattice.images.errors import UnreadableImage
from archive_lattice.images.picture import Picture
from archive_lattice.images.window import upright
from tests.images.files import WRITERS, by_tifffile, difference, in_profile, noise, read, scene

LAYOUTS = [{"tile": (32, 48)}, {"rowsperstrip": 7}]


@pytest.fixture
def saved(tmp_path, monkeypatch, small_limits):
    """Writes a file, which `read_image` cuts into small chunks."""
    monkeypatch.setattr(chunked, "CHUNK_SIDE", 64)

    def save(data):
        (tmp_path / "image").write_bytes(data)
        return tmp_path / "image"

    return save


@pytest.mark.parametrize("kind", WRITERS)
def test_every_format_gives_the_pixels_of_its_picture(saved, kind):
    data = WRITERS[kind](scene())
    array = read_image(saved(data))
    assert (array.shape, array.dtype) == ((80, 120, 3), np.uint8)
    assert difference(array.compute(), read(data).pixels) == 0


@pytest.mark.parametrize("layout", LAYOUTS, ids=str)
@pytest.mark.parametrize("orientation", range(1, 9))
def test_the_array_is_upright_and_at_full_resolution(saved, orientation, layout):
    original = noise(211, 149)
    array = read_image(
        saved(by_tifffile(original, compression="zlib", extratags=[(274, 3, 1, orientation)], **layout))
    )
    assert array.npartitions > 4
    assert difference(pickle.loads(pickle.dumps(array)).compute(), upright(original, orientation)) == 0


def test_the_array_is_in_srgb(saved):
    samples, profile = in_profile(scene(), "p3")
    assert difference(read_image(saved(by_tifffile(samples, iccprofile=profile))).compute(), scene()) < 1


@pytest.mark.parametrize("compression", ["zlib", "lzw", "jpeg"])
@pytest.mark.parametrize("layout", [{"tile": (64, 64)}, {"rowsperstrip": 64}], ids=str)
def test_a_window_decodes_only_the_chunks_under_it(saved, layout, compression):
    data = by_tifffile(noise(256, 256), compression=compression, **layout)
    path = saved(data)
    expected = read_image(path).compute()[130:190, 70:120]
    # Every strip or tile is wiped, but for the one under the window.
    with tifffile.TiffFile(path) as tiff:
        places = list(zip(tiff.pages[0].dataoffsets, tiff.pages[0].databytecounts, strict=True))
    del places[9 if "tile" in layout else 2]
    wiped = bytearray(data)
    for offset, count in places:
        wiped[offset : offset + count] = bytes(count)
    array = read_image(saved(wiped))
    assert difference(array[130:190, 70:120].compute(), expected) == 0
    with pytest.raises(UnreadableImage, match="damaged"):
        array[120:190, 70:120].compute()


def test_a_file_that_changes_is_not_mixed_with_its_former_self(saved):
    before = read_image(saved(by_tifffile(scene())))
    after = read_image(saved(by_tifffile(scene(121, 80))))
    assert before.name != after.name
    with pytest.raises(OSError, match="has changed"):
        before.compute()


@pytest.mark.parametrize("scale", [np.uint8(1), np.uint16(257), 1 / 255, 1.0], ids=repr)
@pytest.mark.parametrize("make", [dask.array.from_array, zarr.array], ids=["dask", "zarr"])
def test_a_chunked_array_gives_the_same_picture(small_limits, make, scale):
    original = noise(397, 301)
    picture = Picture.from_array(make(original * scale, chunks=(70, 90, 3)))
    assert difference(picture.pixels, Picture.from_array(original).pixels) == 0
    assert difference(picture.region(171, 133, 37, 29, size=256), original[133:162, 171:208]) == 0


def test_a_chunked_array_is_read_a_row_of_chunks_at_a_time_and_each_chunk_once(small_limits):
    rows_read = []

    def note(block, block_id=None):
        rows_read.append(block_id[0])
        return block

    array = dask.array.from_array(noise(400, 300), chunks=(50, 100, 3)).map_blocks(note, meta=noise(0, 0))
    picture = Picture.from_array(array)
    assert rows_read == sorted(rows_read)
    assert Counter(rows_read) == dict.fromkeys(range(6), 4)
    rows_read.clear()
    picture.region(10, 10, 20, 20, size=256)
    assert rows_read == [0]


def test_dask_is_not_imported_until_it_is_needed():
    code = "import sys, archive_lattice.images.chunked; sys.exit('dask' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
