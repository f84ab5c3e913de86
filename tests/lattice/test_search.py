"""How much of a cloth is looked at before the answer is given."""

import pytest

from archive_lattice import synthetic
from archive_lattice.lattice.geometry import Lattice
from archive_lattice.lattice.search import CHECKED_PATCHES, GLANCE, search
from archive_lattice.lattice.views import Views


def searched(pixels):
    comparison = search(Views.of(pixels))
    return [len(each.points) for each in comparison.samples], comparison.translations(comparison.winner)


@pytest.mark.parametrize(
    ("across", "patches"), [(4, [GLANCE.patches]), (8, [GLANCE.patches, CHECKED_PATCHES])]
)
def test_a_clean_lattice_is_settled_at_a_glance_or_by_one_light_check(across, patches):
    basis = synthetic.straight(640 / across, 640 / across)
    taken, vectors = searched(synthetic.pattern(640, 640, basis))
    assert taken == patches
    assert Lattice.of(vectors).matches(Lattice.of(basis), tolerance=0.02)


def test_a_picture_is_seen_in_full_before_it_is_said_to_have_no_repeat():
    taken, vectors = searched(synthetic.scattered(640, 640))
    assert taken[1] > 2 * CHECKED_PATCHES and not len(vectors)
