import cv2
import numpy as np
import pytest

from archive_lattice import synthetic
from archive_lattice.cloth import Cloth
from archive_lattice.deformed import search
from archive_lattice.deformed.seeds import Seed
from archive_lattice.deformed.tracking import Tracker
from archive_lattice.images.resize import Pyramid
from archive_lattice.lattice.estimate import estimate
from archive_lattice.lattice.geometry import Lattice
from archive_lattice.lattice.views import Views


@pytest.mark.parametrize(
    ("basis", "style", "seed"),
    [
        (synthetic.straight(52, 60), "floral", 1),
        (synthetic.half_drop(48, 70), "floral", 2),
        (synthetic.rotated(synthetic.straight(36, 36), 25), "geometric", 3),
        (synthetic.straight(14, 16), "geometric", 2),
    ],
)
def test_draped_cloth_gets_a_mesh_of_true_texels(basis, style, seed, true_share, deformation_of):
    pixels, coordinates = synthetic.draped(
        synthetic.textile(basis, style=style, seed=seed), 460, 420, seed=seed
    )

    found = deformation_of(pixels)

    assert true_share(found.mesh.texels, coordinates) > 0.97
    assert found.mesh.coverage(460, 420) > 0.6
    assert found.mesh.distortion > 0.03
    assert found.verdict.kind == "deformed"
    assert found.verdict.bic_ratio > 1
    assert found.verdict.lattice == found.verdict.hypotheses[0].lattice == found.mesh.cell.reduced()
    assert found.verdict.lattice.matches(Lattice.of(basis), tolerance=0.2)
    flat = estimate(found.flattened.pixels, Cloth.where(found.flattened.mask))
    assert flat.lattice.matches(found.flattened.lattice, tolerance=0.02)


def test_a_background_and_an_occlusion_are_left_out(drape, true_share, deformation_of):
    pixels, coordinates = drape
    rows, columns = np.indices(pixels.shape[:2])
    radius = np.hypot(columns - 230, rows - 210)
    is_cloth = (radius < 215) & (np.hypot(columns - 300, rows - 200) > 45)

    mesh = deformation_of(np.where(is_cloth[..., None], pixels, synthetic.scattered(460, 420))).mesh

    assert true_share(mesh.texels, coordinates) == 1
    assert len(mesh.texels) >= 20
    assert np.hypot(mesh.x - 230, mesh.y - 210).max() < 222
    assert np.hypot(mesh.x - 300, mesh.y - 200).min() > 35


def test_plain_ground_and_a_button_leave_no_holes(drape, true_share, deformation_of):
    _, coordinates = drape
    is_line = (coordinates * [0.7, 0.8] % 1 < 0.1).any(axis=2, keepdims=True)
    pixels = synthetic.noisy(np.where(is_line, [40, 60, 140], 210).astype(np.uint8))
    cv2.circle(pixels, (230, 210), 12, (90, 20, 20), -1)

    mesh = deformation_of(pixels).mesh

    assert true_share(mesh.texels, coordinates * [0.7, 0.8]) > 0.95
    assert mesh.coverage(460, 420) > 0.55
    assert any(cv2.pointPolygonTest(np.float32(texel), (230, 210), False) >= 0 for texel in mesh.texels)


def test_a_lattice_does_not_lap_a_circular_design():
    rows, columns = np.mgrid[-200:200, -200:200]
    radius = np.hypot(columns, rows)
    dots = (np.cos(24 * np.arctan2(rows, columns)) + np.cos(radius / 5) > 0.8) & (radius > 70)
    pixels = np.where(dots[..., None], [120, 30, 40], 220).astype(np.uint8)
    seed = Seed(
        np.array([340.0, 200.0]), Lattice((10 * np.pi, 0), (0, 2 * np.pi * 140 / 24)), votes=1, scale=1
    )
    assert 0.2 < Tracker(Pyramid(pixels), seed).first_piece().area / 400**2 < 0.6


def test_panels_cut_at_different_angles_are_parts_with_the_same_texel(drape, deformation_of):
    pixels, coordinates = drape
    seam = np.full((420, 30, 3), 255, np.uint8)
    garment = np.hstack([pixels, seam, np.rot90(pixels)[:420, :300]])
    coordinates = np.hstack([coordinates, np.zeros((420, 30, 2)), np.rot90(coordinates)[:420, :300]])

    mesh = deformation_of(garment).mesh

    assert set(mesh.part[mesh.x < 460]) == {0}
    assert set(mesh.part[mesh.x > 490]) == {1}
    places = coordinates[mesh.y.round().astype(int), mesh.x.round().astype(int)]
    assert np.abs(np.exp(2j * np.pi * places).mean(axis=0)).min() > 0.9


@pytest.mark.parametrize("seed", range(2))
def test_flat_and_slack_swatches_and_stripes_keep_their_verdict_even_past_the_gate(
    seed, monkeypatch, deformation_of
):
    monkeypatch.setattr(search, "CERTAIN_FIT", 1)
    monkeypatch.setattr(search, "WOBBLE", 0)
    cloth = synthetic.textile(synthetic.straight(60, 70), seed=seed)
    assert deformation_of(synthetic.pattern(seed=seed)) is None
    assert deformation_of(synthetic.slack(cloth, 384, 384, seed=seed)[0]) is None
    assert deformation_of(synthetic.noisy(synthetic.stripes(seed=seed))) is None


def test_cells_too_small_to_place_are_not_tracked():
    views = Views.of(synthetic.draped(synthetic.textile(synthetic.straight(9, 9)), 220, 220)[0])
    assert search.find_seeds(views, estimate(views)) == []


def test_a_band_that_plainly_repeats_one_way_is_not_searched_for_a_mesh(monkeypatch):
    monkeypatch.setattr(search, "_clean_seeds", lambda patches: pytest.fail("It was searched."))
    views = Views.of(synthetic.museum.band(500, 260, seed=1).pixels)
    assert search.find_seeds(views, estimate(views)) == []


def test_a_fine_print_that_fits_well_between_or_along_its_folds_still_gets_a_mesh(deformation_of):
    pixels, _ = synthetic.draped(synthetic.textile(synthetic.straight(17, 17)), 480, 480)
    assert estimate(pixels).kind != "irregular"
    assert deformation_of(pixels).mesh.coverage(480, 480) > 0.8


@pytest.mark.parametrize("kind", ["faint", "dense"])
def test_a_faint_or_dense_print_is_found_before_a_bold_backdrop(kind, true_share, deformation_of):
    cloth = synthetic.textile(synthetic.straight(70, 76), seed=1)
    if kind == "dense":
        grain = cv2.GaussianBlur(np.random.default_rng(0).normal(0, 1, (70, 70)), (0, 0), 0.9)
        tile = np.dstack([128 + 20 * grain / grain.std()] * 3).clip(0, 255).astype(cloth.tile.dtype)
        cloth = synthetic.Textile(cloth.basis, tile)
    pixels, coordinates = synthetic.draped(cloth, 560, 560, shading=0, seed=1)
    light = 0.8 + 0.2 * np.sin(coordinates[..., :1] + coordinates[..., 1:] / 2)
    pixels = (170 + (pixels - pixels.mean(axis=(0, 1))) * (0.05 if kind == "faint" else 1)) * light
    is_cloth = np.hypot(*np.mgrid[-280:280, -280:280])[..., None] < 260
    pixels = synthetic.noisy(np.where(is_cloth, pixels, synthetic.scattered(560, 560)).astype(np.uint8), 2)

    mesh = deformation_of(cv2.imdecode(cv2.imencode(".jpg", pixels)[1], cv2.IMREAD_COLOR)).mesh

    assert true_share(mesh.texels, coordinates) == 1
    assert len(mesh.texels) >= 18
