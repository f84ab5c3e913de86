import cv2
import numpy as np
import pytest

from archive_lattice import analysis, synthetic
from archive_lattice.catalogue.repeat import Repeat
from archive_lattice.deformed.mesh import Mesh
from archive_lattice.design.tile import NoTile
from archive_lattice.export.tiling import make_tile
from archive_lattice.images.picture import Picture
from archive_lattice.lattice.geometry import Lattice
from evaluation.design import CLEAN_TILE, turned, worst_patch

BASIS = synthetic.straight(64, 56)


def tile_of(pixels, basis=None, **known):
    return make_tile(
        Picture.from_array(pixels), Repeat(None if basis is None else Lattice.of(basis), **known)
    )


def steps(pixels, axis):
    """The mean step into each row or column; the first is across the seam."""
    return np.abs(pixels.astype(float) - np.roll(pixels, 1, axis)).mean(axis=(1 - axis, 2))


def sharpness(pixels):
    return np.abs(cv2.Laplacian(cv2.GaussianBlur(np.tile(pixels, (2, 2, 1)), (0, 0), 0.8), cv2.CV_32F)).mean()


@pytest.mark.parametrize("seed", range(3))
def test_worn_cloth_gives_the_clean_design_with_no_seam(seed):
    cloth = turned(synthetic.textile(BASIS, seed=seed), 4)
    worn = synthetic.worn(cloth.flat(260, 240), seed=seed)
    tile = tile_of(synthetic.noisy(synthetic.unevenly_lit(worn)), cloth.basis).pixels
    design = synthetic.pattern(64, 56, BASIS, seed=seed)
    assert tile.shape == design.shape
    assert worst_patch(tile, design) < CLEAN_TILE < worst_patch(worn[:56, :64], design)
    for axis in (0, 1):
        assert steps(tile, axis)[0] <= steps(tile, axis)[1:].mean()


def test_slack_cloth_is_neither_blurred_nor_dulled():
    pixels, _ = synthetic.slack(synthetic.textile(BASIS), 300, 280, 3)
    tile, design = tile_of(pixels, BASIS).pixels, synthetic.pattern(64, 56, BASIS)
    assert sharpness(tile) > 0.9 * sharpness(design)
    assert tile.mean(axis=(0, 1)) == pytest.approx(design.mean(axis=(0, 1)), abs=5)


def test_a_half_drop_tile_holds_two_columns():
    basis = synthetic.half_drop(40, 60)
    design = synthetic.pattern(240, 240, basis)
    tile = tile_of(design, basis)
    assert (tile.pixels.shape, tile.layout.name) == ((60, 80, 3), "half_drop")
    assert worst_patch(tile.pixels, design[:60, :80]) < 3


def test_draped_cloth_is_flattened():
    pixels, coordinates = synthetic.draped(synthetic.textile(BASIS), 360, 320)
    nodes = np.full((12, 12, 2), np.nan)
    first = np.floor(coordinates.min(axis=(0, 1)))
    gaps = np.abs(coordinates - coordinates.round()).sum(axis=2)
    # The nearest pixel to each node is written last.
    for y, x in sorted(np.argwhere(gaps < 0.03).tolist(), key=lambda place: -gaps[*place]):
        i, j = (coordinates[y, x].round() - first).astype(int)
        nodes[j, i] = x, y
    tile = tile_of(pixels, mesh=Mesh.from_grids([nodes]))
    assert tile.layout.name == "straight"
    assert worst_patch(tile.pixels, synthetic.pattern(64, 56, BASIS)) < 1.5 * CLEAN_TILE


def test_a_flat_mesh_on_a_stain_does_not_confine_the_tile_to_it():
    pixels = synthetic.pattern(320, 280, BASIS)
    pixels[20:50, 20:50] //= 2
    mesh = Mesh.from_grids([np.dstack(np.meshgrid([0.0, 64], [0.0, 56]))])
    assert worst_patch(tile_of(pixels, mesh=mesh).pixels, pixels[-56:, -64:]) < 5


def test_stripes_give_a_square_that_repeats_both_ways():
    stripes = synthetic.stripes(200, 200, synthetic.rotated((40, 0), 5))
    made = tile_of(stripes, period=tuple(synthetic.rotated((40, 0), 5)))
    tile = made.pixels
    assert made.only is None
    assert tile.shape == (40, 40, 3) and tile.std(axis=0).mean() < 0.1 * tile.std(axis=1).mean()


@pytest.mark.parametrize(("turns", "period", "way"), [(0, (64, 0), "across"), (-1, (0, 64), "down")])
def test_a_border_keeps_its_two_edges_and_repeats_one_way(turns, period, way):
    border = synthetic.pattern(256, 76, BASIS)
    border[:10], border[66:] = (200, 30, 30), (30, 30, 200)
    made = tile_of(np.rot90(border, turns).copy(), period=period)
    tile = np.rot90(made.pixels, -turns)
    assert made.only == way and tile.shape[1] == 64 and len(tile) >= 70
    assert np.abs(tile[[0, -1]] - border[[0, -1], :64].astype(int)).max() < 8
    assert steps(tile, 1)[0] <= steps(tile, 1)[1:].mean()


def test_a_large_master_is_tiled_at_full_resolution_from_small_bands(monkeypatch):
    monkeypatch.setattr("archive_lattice.images.picture.WORKING_PIXELS", 15_000)
    monkeypatch.setattr("archive_lattice.export.tiling.REDUCED_SIDE", 100)
    monkeypatch.setattr("archive_lattice.design.assembly.BLOCK", 16)
    monkeypatch.setattr("archive_lattice.design.assembly.BAND_PIXELS", 8_000)
    pixels, areas = synthetic.pattern(201, 181, BASIS), []
    picture = Picture.from_array(pixels)
    master = picture.open_master()
    read = master.read
    monkeypatch.setattr("archive_lattice.images.picture.PATCH_GRID", 1)
    master.read = lambda window, factor: areas.append(window.width * window.height) or read(window, factor)
    tile = make_tile(picture, Repeat(Lattice.of(BASIS))).pixels
    assert tile.shape == (56, 64, 3) and worst_patch(tile, pixels[:56, :64]) < 3
    assert len(areas) > 3 and max(areas) <= 8_000 and not picture.patches


def test_a_tile_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr("archive_lattice.export.tiling.MOST_TILE_PIXELS", 3_000)
    with pytest.raises(NoTile, match="3,584 pixels"):
        tile_of(synthetic.pattern(130, 120, BASIS), BASIS)


@pytest.mark.parametrize(("size", "basis"), [((200, 200), None), ((40, 40), BASIS), ((300, 40), BASIS)])
def test_no_whole_repeat_is_explained(size, basis):
    with pytest.raises(NoTile, match="repeat"):
        tile_of(synthetic.pattern(*size, BASIS), basis)


@pytest.mark.parametrize("degrees", [17, 45, 100])
def test_a_diagonal_stripe_is_found_and_tiled_straight(degrees):
    pixels = synthetic.stripes(320, 280, synthetic.rotated((37, 0), degrees), seed=degrees)
    tile = tile_of(pixels, period=analysis.analyse(pixels).period).pixels
    along, across = sorted(tile.std(axis=axis).mean() for axis in (0, 1))
    assert tile.shape == (37, 37, 3) and along < 0.05 * across
