import io

import cv2
import numpy as np
import pytest
from PIL import Image

from archive_lattice import analysis, synthetic
from archive_lattice.deformed.mesh import Mesh
from archive_lattice.design import tile as tiling
from archive_lattice.images.picture import Picture
from archive_lattice.lattice.geometry import Lattice
from evaluation.design import CLEAN_TILE, turned, worst_patch

BASIS = synthetic.straight(64, 56)


def tile_of(pixels, basis=None, **known):
    return analysis.tile(
        Picture.from_array(pixels), lattice=None if basis is None else Lattice.of(basis), **known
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
    for j, i in np.ndindex(12, 12):
        gaps = np.abs(coordinates - (first + np.array([i, j]))).sum(axis=2)
        if gaps.min() < 0.03:
            nodes[j, i] = np.unravel_index(gaps.argmin(), gaps.shape)[::-1]
    tile = tile_of(pixels, mesh=Mesh.from_grids([nodes]))
    assert tile.layout.name == "straight"
    assert worst_patch(tile.pixels, synthetic.pattern(64, 56, BASIS)) < 1.5 * CLEAN_TILE


def test_a_flat_mesh_on_a_stain_does_not_confine_the_tile_to_it():
    pixels = synthetic.pattern(320, 280, BASIS)
    pixels[20:50, 20:50] //= 2
    mesh = Mesh.from_grids([np.dstack(np.meshgrid([0.0, 64], [0.0, 56]))])
    assert worst_patch(tile_of(pixels, mesh=mesh).pixels, pixels[-56:, -64:]) < 5


def test_stripes_give_a_square_and_a_border_its_breadth():
    stripes = synthetic.stripes(200, 200, synthetic.rotated((40, 0), 5))
    tile = tile_of(stripes, period=tuple(synthetic.rotated((40, 0), 5))).pixels
    assert tile.shape == (40, 40, 3) and tile.std(axis=0).mean() < 0.1 * tile.std(axis=1).mean()
    border = np.full((100, 256, 3), 220, np.uint8)
    border[22:78] = synthetic.pattern(256, 56, BASIS)
    assert tile_of(border, period=(64, 0)).pixels.shape == (96, 64, 3)


def test_a_large_master_is_tiled_at_full_resolution_up_to_the_limit(monkeypatch):
    monkeypatch.setattr("archive_lattice.images.picture.WORKING_PIXELS", 10_000)
    pixels = synthetic.pattern(200, 180, BASIS)
    assert worst_patch(tile_of(pixels, BASIS).pixels, pixels[:56, :64]) < 3
    monkeypatch.setattr(tiling, "LONGEST_TILE", 32)
    tile = tile_of(pixels, BASIS)
    assert (tile.pixels.shape, tile.layout.width) == ((28, 32, 3), 64)
    assert Image.open(io.BytesIO(tile.png(300))).info["dpi"] == pytest.approx((150, 150), abs=1)


@pytest.mark.parametrize(("size", "basis"), [((200, 200), None), ((40, 40), BASIS), ((300, 40), BASIS)])
def test_no_whole_repeat_is_explained(size, basis):
    with pytest.raises(tiling.NoWholeRepeat, match="repeat"):
        tile_of(synthetic.pattern(*size, BASIS), basis)


@pytest.mark.parametrize("degrees", [17, 45, 100])
def test_a_diagonal_stripe_is_found_and_tiled_straight(degrees):
    pixels = synthetic.stripes(320, 280, synthetic.rotated((37, 0), degrees), seed=degrees)
    tile = tile_of(pixels, period=analysis.analyse(pixels).period).pixels
    along, across = sorted(tile.std(axis=axis).mean() for axis in (0, 1))
    assert tile.shape == (37, 37, 3) and along < 0.05 * across
