from dataclasses import replace

import cv2
import numpy as np
import pytest

from archive_lattice import synthetic
from archive_lattice.cloth import Cloth
from archive_lattice.deformed import detection, find_deformation
from archive_lattice.deformed.seeds import Seed
from archive_lattice.deformed.tracking import track_cloth
from archive_lattice.lattice.estimate import estimate
from archive_lattice.lattice.geometry import Lattice


def deformation_of(pixels):
    return find_deformation(pixels, estimate(pixels))


@pytest.mark.parametrize(
    ("basis", "style", "seed"),
    [
        (synthetic.straight(52, 60), "floral", 1),
        (synthetic.half_drop(48, 70), "floral", 2),
        (synthetic.rotated(synthetic.straight(36, 36), 25), "geometric", 3),
        (synthetic.straight(14, 16), "geometric", 2),
    ],
)
def test_draped_cloth_gets_a_mesh_of_true_texels(basis, style, seed, true_share):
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


def test_the_flattened_cloth_is_rigid(drape):
    flattened = deformation_of(drape[0]).flattened
    verdict = estimate(flattened.pixels, Cloth.where(flattened.mask))
    assert verdict.lattice.matches(flattened.lattice, tolerance=0.02)


def test_a_background_and_an_occlusion_are_left_out(drape, true_share):
    pixels, coordinates = drape
    rows, columns = np.indices(pixels.shape[:2])
    radius = np.hypot(columns - 230, rows - 210)
    is_cloth = (radius < 215) & (np.hypot(columns - 300, rows - 200) > 45)

    mesh = deformation_of(np.where(is_cloth[..., None], pixels, synthetic.scattered(460, 420))).mesh

    assert true_share(mesh.texels, coordinates) == 1
    assert len(mesh.texels) >= 20
    assert np.hypot(mesh.x - 230, mesh.y - 210).max() < 222
    assert np.hypot(mesh.x - 300, mesh.y - 200).min() > 35


def test_plain_ground_and_a_button_leave_no_holes(drape, true_share):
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
    seed = Seed(np.array([340.0, 200.0]), np.diag([10 * np.pi, 2 * np.pi * 140 / 24]), votes=1, scale=1)
    assert 0.2 < track_cloth(pixels, [seed])[0].area / 400**2 < 0.6


def test_panels_cut_at_different_angles_are_parts_with_the_same_texel(drape):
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
def test_flat_and_slack_swatches_and_stripes_keep_their_verdict_even_past_the_gate(seed, monkeypatch):
    monkeypatch.setattr(detection, "holds_rigidly", lambda pixels, flat: False)
    cloth = synthetic.textile(synthetic.straight(60, 70), seed=seed)
    assert deformation_of(synthetic.pattern(seed=seed)) is None
    assert deformation_of(synthetic.slack(cloth, 384, 384, seed=seed)[0]) is None
    assert deformation_of(synthetic.noisy(synthetic.stripes(seed=seed))) is None


@pytest.mark.parametrize("age", [np.copy, synthetic.worn])
def test_a_flat_swatch_is_not_searched(age, monkeypatch):
    monkeypatch.setattr(detection, "find_seeds", lambda pixels: pytest.fail("searched"))
    pixels = age(synthetic.pattern())
    assert find_deformation(pixels, replace(estimate(pixels), fit=0.5)) is None


@pytest.mark.parametrize("seed", range(2))
def test_a_fine_print_that_fits_well_between_or_along_its_folds_still_gets_a_mesh(seed):
    cloth = synthetic.textile(synthetic.straight(1435 / 32, 1435 / 32), seed=seed)
    pixels, _ = synthetic.draped(cloth, 1435, 1435, seed=seed)
    flat = estimate(pixels)
    assert flat.kind != "irregular"
    assert find_deformation(pixels, flat).mesh.coverage(1435, 1435) > 0.8
