import io

import numpy as np
import pytest
import zarr

from archive_lattice.images import store as store_module
from archive_lattice.images.picture import Picture
from archive_lattice.images.store import DamagedEntry, PixelStore, worth_keeping
from tests.images.files import by_pillow, exif, noise, read

KEY = "ab" * 32
MASTER = by_pillow(noise(400, 300), "TIFF", exif=exif(orientation=6), dpi=(300, 300))


@pytest.fixture
def store(tmp_path, small_limits):
    """Holds MASTER, with the patch that one thumbnail needed."""
    picture = read(MASTER)
    picture.region(50, 100, 90, 70, size=32)
    store = PixelStore(tmp_path / "pixels.zarr")
    store.save(KEY, picture)
    return store


def test_the_stored_picture_is_the_masters(store):
    stored, fresh = store.load(KEY), read(MASTER)
    assert np.array_equal(stored.pixels, fresh.pixels)
    assert (stored.width, stored.height, stored.dpi, stored.mean_rgb) == (300, 400, 300, fresh.mean_rgb)


@pytest.mark.parametrize("size", [16, 32, 48, 64])
def test_a_thumbnail_of_another_size_needs_no_master(store, size):
    stored = store.load(KEY, lambda: pytest.fail("the master was opened"))
    assert np.array_equal(
        stored.region(50, 100, 90, 70, size=size), read(MASTER).region(50, 100, 90, 70, size=size)
    )


def test_another_region_comes_from_the_master_or_else_from_the_working_copy(store):
    sharp = store.load(KEY, io.BytesIO(MASTER)).region(200, 300, 40, 40, size=256)
    assert np.array_equal(sharp, read(MASTER).region(200, 300, 40, 40, size=256))
    assert store.load(KEY).region(200, 300, 40, 40, size=256).shape == (10, 10, 3)


def test_dask_and_plain_zarr_read_it(store):
    assert np.array_equal(store.array(KEY).compute(), read(MASTER).pixels)
    assert zarr.open_group(store.path, mode="r")[f"{KEY}/pixels"].shape == (100, 75, 3)


def test_entries_are_listed_replaced_and_deleted(store):
    store.save(KEY, Picture.from_array(noise()))
    assert (store.keys(), store.load(KEY).width) == ({KEY}, 120)
    store.delete(KEY)
    store.delete(KEY)
    assert (store.keys(), store.load(KEY), store.array(KEY)) == (set(), None, None)


@pytest.mark.parametrize("name", ["zarr.json", "pixels/zarr.json", "pixels/c/0/0/0", "patch-0/c/0/0/0"])
@pytest.mark.parametrize("harm", ["lose", "cut", "flip"])
def test_damage_is_detected_and_saving_repairs_it(store, name, harm):
    file = store.path / KEY / name
    data = file.read_bytes()
    file.unlink()
    if harm != "lose":
        file.write_bytes(data[:100] + (b"" if harm == "cut" else bytes([data[100] ^ 0x81]) + data[101:]))
    with pytest.raises(DamagedEntry, match=KEY):
        store.load(KEY)
    store.save(KEY, read(MASTER))
    assert store.load(KEY).width == 300


def test_a_failed_write_leaves_nothing(store, monkeypatch):
    def full_disk(*args, **options):
        raise OSError("No space left on device")

    monkeypatch.setattr(zarr.Group, "create_array", full_disk)
    with pytest.raises(OSError, match="No space"):
        store.save("cd" * 32, read(MASTER))
    assert {path.name for path in store.path.iterdir()} == {KEY, "zarr.json"}


def test_what_a_killed_worker_left_is_not_an_entry_and_is_cleared(store):
    (store.path / ".staging-1").mkdir()
    assert store.keys() == {KEY}
    store.clear_staging()
    assert {path.name for path in store.path.iterdir()} == {KEY, "zarr.json"}


def test_an_entry_of_an_earlier_version_is_given_only_on_request(store, monkeypatch):
    monkeypatch.setattr(store_module, "FORMAT_VERSION", store_module.FORMAT_VERSION + 1)
    assert store.load(KEY) is None
    assert store.load(KEY, allow_outdated=True).width == read(MASTER).width


def test_by_default_only_originals_much_larger_than_their_copies_are_kept(small_limits):
    large, small = read(MASTER), Picture.from_array(noise())
    assert worth_keeping(large, len(MASTER), "large")
    assert not worth_keeping(large, len(MASTER) // 10, "large")
    assert not worth_keeping(small, 10**9, "large")
    assert worth_keeping(small, 1, "all")
    assert not worth_keeping(large, len(MASTER), "none")
