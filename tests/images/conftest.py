import pytest

from archive_lattice.images import master, picture


@pytest.fixture
def small_limits(monkeypatch):
    """Treat a small image as a large one is treated: reduced, and decoded in many bands."""
    monkeypatch.setattr(picture, "WORKING_PIXELS", 10_000)
    monkeypatch.setattr(picture, "GENEROUS_PATCH_SIDE", 64)
    monkeypatch.setattr(picture, "PATCH_GRID", 8)
    monkeypatch.setattr(master, "BAND_BYTES", 1)
