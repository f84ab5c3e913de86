import numpy as np
import pytest

from archive_lattice import synthetic
from archive_lattice.analysis import describe
from archive_lattice.images.picture import Picture
from archive_lattice.lattice.geometry import Lattice
from archive_lattice.relations.matching import share_a_design
from archive_lattice.relations.portrait import Portrait

BASIS = synthetic.half_drop(60, 80)


def cloth(pixels, basis=BASIS):
    _, design = describe(Picture.from_array(pixels), lattice=Lattice.of(basis))
    return Portrait({"signature": design.signature, "is_regular": True})


@pytest.fixture(scope="module")
def rose():
    return cloth(synthetic.pattern(260, 260, BASIS, seed=1))


def test_a_faint_colourway_under_folds_is_the_same_design_when_flipped_and_turned(rose):
    pixels = synthetic.pattern(260, 260, BASIS, palette="indigo", seed=1)
    folds = 1 + 0.35 * np.sin(np.add.outer(np.arange(260), np.arange(260)) / 33)
    faint = ((128 + 0.15 * (pixels - 128.0)) * folds[..., None]).astype(np.uint8)
    assert share_a_design(rose, cloth(faint.transpose(1, 0, 2).copy(), BASIS[:, ::-1]))


def test_another_design_in_the_same_layout_and_colours_is_not(rose):
    assert not share_a_design(rose, cloth(synthetic.pattern(260, 260, BASIS, seed=2)))
