from PIL import Image

from archive_lattice.synthetic.pages import page
from evaluation.pieces import judge_page


def test_a_swatch_is_right_only_with_its_own_box_and_lattice(tmp_path):
    made = page(700, 420, (3,), seed=1)
    Image.fromarray(made.pixels).save(tmp_path / "page.png")
    truth = [
        {"box": ",".join(map(str, box)), "lattices": ",".join(map(str, basis.ravel()))}
        for box, basis in made.swatches
    ]
    truth[1]["lattices"], truth[2]["box"] = "", "0,0,50,50"
    assert judge_page((tmp_path / "page.png", truth)) == ([True, False, False], [True, True, False])
