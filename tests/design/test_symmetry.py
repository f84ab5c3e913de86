import numpy as np
import pytest

from archive_lattice import synthetic
from archive_lattice.query.filters import WALLPAPER_GROUPS

CLASSES = {
    "oblique": "p1 p2",
    "rectangular": "pm pg pmm pmg pgg",
    "centred": "cm cmm",
    "square": "p4 p4m p4g",
    "hexagonal": "p3 p3m1 p31m p6 p6m",
}


@pytest.mark.parametrize("group", WALLPAPER_GROUPS)
def test_each_group_is_found_on_a_noisy_skewed_scan(describe, group):
    basis = synthetic.rotated(synthetic.cell(group, 61), 4)
    scan = synthetic.noisy(synthetic.unevenly_lit(synthetic.pattern(240, 220, basis, group=group, seed=2)), 8)
    _, design = describe(scan, basis)
    assert design.wallpaper_group == group
    assert group in CLASSES[design.lattice_class].split()


@pytest.mark.parametrize(
    ("group", "arrange"),
    [
        ("p1", lambda a: a),
        ("pm", lambda a: np.hstack([a, a[:, ::-1]])),
        ("pg", lambda a: np.vstack([a, a[:, ::-1]])),
        ("p2", lambda a: np.hstack([a, a[::-1, ::-1]])),
        ("pmm", lambda a: np.vstack([np.hstack([a, a[:, ::-1]]), np.hstack([a[::-1], a[::-1, ::-1]])])),
        (
            "p4",
            lambda a: np.vstack([np.hstack([a, np.rot90(a, -1)]), np.hstack([np.rot90(a), np.rot90(a, 2)])]),
        ),
    ],
)
def test_blocks_flipped_and_turned_as_a_designer_would(describe, group, arrange):
    block = arrange(synthetic.pattern(40, 40, synthetic.straight(70, 70), seed=1))
    _, design = describe(np.tile(block, (4, 4, 1)), np.diag(block.shape[1::-1]))
    assert (design.wallpaper_group, design.is_mirror_repeat) == (group, "m" in group)


def test_a_diagonal_mirror_is_no_mirror_repeat(describe):
    basis = synthetic.cell("p4g", 64)
    assert not describe(synthetic.pattern(256, 256, basis, group="p4g"), basis)[1].is_mirror_repeat


def test_stretched_cloth_keeps_its_group_and_class(describe):
    pixels = synthetic.pattern(256, 256, synthetic.cell("p4", 64), group="p4")
    _, design = describe(np.delete(pixels, np.s_[::16], axis=1), synthetic.straight(60, 64))
    assert (design.wallpaper_group, design.lattice_class) == ("p4", "square")
