from archive_lattice import analyse, synthetic
from evaluation.design import nearest_is_same


def test_the_nearest_design_is_found_among_images_with_and_without_a_repeat():
    images = [
        synthetic.pattern(320, 320, palette="madder", seed=1),
        synthetic.painting(320, 320),
        synthetic.pattern(320, 320, palette="indigo", seed=1),
        synthetic.pattern(320, 320, palette="madder", seed=2),
    ]
    signatures = [analyse(pixels).design.signature for pixels in images]

    assert list(nearest_is_same(["rose", "view", "rose", "tulip"], signatures)) == [(0, True), (2, True)]
