import numpy as np
import pytest

from archive_lattice import synthetic
from archive_lattice.design.layout import EQUIVALENT_LAYOUTS, layout_of, rectangle_of, stripe_layout
from archive_lattice.lattice.geometry import Lattice


@pytest.mark.parametrize("skew", [-6, 0, 3.5])
@pytest.mark.parametrize(
    ("basis", "name", "width", "height", "drop"),
    [
        (synthetic.straight(60, 90), "straight", 60, 90, 0),
        (synthetic.straight(200, 25), "straight", 200, 25, 0),
        (synthetic.half_drop(60, 90), "half_drop", 60, 90, 0.5),
        (synthetic.half_drop(50, 100), "half_drop", 50, 100, 0.5),
        (synthetic.half_drop(150, 50), "half_drop", 150, 50, 0.5),
        (synthetic.brick(80, 60), "brick", 80, 60, 0.5),
        ([(70, 30), (0, 90)], "drop", 70, 90, 1 / 3),
        ([(70, -30), (0, 90)], "drop", 70, 90, 2 / 3),
        ([(80, 20), (0, 80)], "drop", 80, 80, 1 / 4),
    ],
)
def test_a_layout_is_quoted_as_it_was_made(basis, name, width, height, drop, skew):
    layout = layout_of(Lattice.of(synthetic.rotated(basis, skew)))
    assert layout.name == name
    assert (layout.width, layout.height, layout.drop, layout.skew) == pytest.approx(
        (width, height, drop, skew)
    )


def test_an_odd_drop_keeps_its_own_fraction():
    layout = layout_of(Lattice((80, 31), (0, 100)))
    assert (layout.name, layout.drop) == ("drop", pytest.approx(0.31))


def test_a_flat_brick_is_named_as_its_equivalent_half_drop():
    layout = layout_of(Lattice.of(synthetic.brick(120, 40)))
    other, across, down = EQUIVALENT_LAYOUTS[layout.name]
    assert (other, layout.width * across, layout.height * down) == ("brick", 120, 40)


def test_slack_or_turned_checks_are_still_straight():
    assert layout_of(Lattice((50, -1), (-2, 50))).name == "straight"
    turned = layout_of(Lattice.of(synthetic.rotated(synthetic.straight(50, 50), 26)))
    assert (turned.name, turned.skew) == ("straight", pytest.approx(26))


def test_perspective_does_not_make_a_drop():
    assert layout_of(Lattice((60, 15), (0, 60)), is_draped=True).name == "straight"


def test_a_stripe_has_one_size():
    across, down = stripe_layout((40, 0)), stripe_layout((0, 40))
    assert (across.width, across.height, down.width, down.height) == (40, None, None, 40)
    assert across.repeats_in(200, 100) == (5, None)


def test_any_lattice_has_a_rectangle_of_its_own_vectors():
    for basis in np.random.default_rng(0).normal(0, 50, (100, 2, 2)):
        lattice = Lattice.of(basis)
        rectangle, layout = rectangle_of(lattice), layout_of(lattice)
        steps = lattice.coordinates(rectangle.basis)
        assert steps == pytest.approx(steps.round(), abs=1e-6)
        assert rectangle.angle > 80
        assert layout.width * layout.height == pytest.approx(lattice.area, rel=0.02)
