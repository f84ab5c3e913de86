from dataclasses import replace

import numpy as np
import pytest

from archive_lattice import synthetic
from archive_lattice.design.distances import SIGNATURE_BYTES, geometry_distances, signature_distances
from archive_lattice.lattice.geometry import Lattice

FIRST, SECOND, *_ = synthetic.PALETTES


def table(signatures):
    return np.frombuffer(b"".join(each[:SIGNATURE_BYTES] for each in signatures), np.uint8).reshape(
        -1, SIGNATURE_BYTES
    )


@pytest.mark.parametrize("shape", ["p4", "pm", "p1", "p6"])
def test_a_colourway_at_another_scale_and_angle_beats_other_designs_in_its_own_colours(describe, shape):
    def signature(seed, palette, size=64, angle=0):
        cloth = synthetic.textile(synthetic.cell(shape, 64), palette=palette, seed=seed)
        cloth = replace(cloth, basis=synthetic.rotated(synthetic.cell(shape, size), angle))
        return describe(cloth.flat(260, 240)[angle // 4 :], cloth.basis)[1].signature

    catalogue = table([signature(0, FIRST), *(signature(seed, SECOND) for seed in (1, 2, 3))])
    for size, angle in ((45, 90), (90, 58)):
        assert signature_distances(signature(0, SECOND, size, angle), catalogue).argmin() == 0


def test_an_image_with_no_repeat_is_found_from_a_crop_a_turn_or_other_inks(describe):
    images = [synthetic.painting(200, 200, seed=1), synthetic.scattered(200, 200, seed=2)]
    images += [synthetic.painting(200, 200, seed=3), synthetic.pattern(200, 200, seed=4)]
    catalogue = table(describe(image)[1].signature for image in images)
    for index, image in enumerate(images):
        for copy in (image[20:, :170], np.rot90(image), image[..., ::-1]):
            assert signature_distances(describe(copy)[1].signature, catalogue).argmin() == index


def test_stripes_are_found_in_other_colours_and_widths(describe):
    def signature(seed, palette, period):
        return describe(synthetic.stripes(260, 200, period, palette=palette, seed=seed), period=period)[
            1
        ].signature

    catalogue = table(
        [signature(0, FIRST, (60, 0)), *(signature(seed, SECOND, (60, 0)) for seed in (1, 2, 3))]
    )
    assert signature_distances(signature(0, SECOND, (0, 48)), catalogue).argmin() == 0


def test_a_stripe_is_far_from_any_border(describe):
    stripes = [synthetic.stripes(260, 200, (60, 0), seed=seed) for seed in range(4)]
    borders = [synthetic.pattern(260, 200, synthetic.straight(60, 200), seed=seed) for seed in range(4)]
    signatures = [describe(pixels, period=(60, 0))[1].signature for pixels in stripes + borders]
    assert min(signature_distances(stripe, table(signatures[4:])).min() for stripe in signatures[:4]) > 0.5


def test_a_scrap_finds_its_cloth(describe):
    basis = synthetic.straight(90, 90)
    cloths = [synthetic.pattern(270, 270, basis, palette=palette) for palette in (FIRST, SECOND)]
    catalogue = table(describe(cloth, basis)[1].signature for cloth in cloths)
    assert signature_distances(describe(cloths[1][:80, :80])[1].signature, catalogue).argmin() == 1


def test_a_signature_matches_itself_but_none_of_another_version(describe):
    signature = describe(synthetic.pattern(200, 200), synthetic.straight(64, 64))[1].signature
    distances = signature_distances(signature, table([signature, b"\xff" + signature[1:]]))
    assert distances == pytest.approx([0, 1], abs=1e-3)
    assert len(signature_distances(signature, table([]))) == 0


def test_geometry_ignores_turning_but_not_size():
    basis = synthetic.straight(40, 60)
    cells = np.reshape([synthetic.rotated(basis, 70), 1.1 * basis, np.full((2, 2), np.nan)], (-1, 4))
    assert geometry_distances(Lattice.of(basis), cells) == pytest.approx(
        [0, np.log(1.1), np.nan], nan_ok=True
    )
