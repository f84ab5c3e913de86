import json
import re
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image
from typer.testing import CliRunner

from archive_lattice import analyse, synthetic
from archive_lattice.cli import app
from archive_lattice.cli.figure import draw_figure
from archive_lattice.cli.panels import SIDE, Panel
from archive_lattice.deformed.mesh import Mesh
from archive_lattice.errors import ArchiveLatticeError, UsageError
from archive_lattice.images.picture import Picture
from archive_lattice.lattice.geometry import Box, Lattice
from archive_lattice.synthetic.textiles import pixel_grid

PIXELS = synthetic.noisy(synthetic.pattern(300, 260, synthetic.straight(48, 60)))


def inspect(*arguments):
    return CliRunner().invoke(app, ["inspect", *map(str, arguments)], catch_exceptions=False).stdout


@pytest.fixture
def image(tmp_path):
    Image.fromarray(PIXELS).save(tmp_path / "swatch.png")
    return tmp_path / "swatch.png"


def test_the_verdict_and_each_hypothesis_are_printed(image):
    printed, analysis = inspect(image), analyse(image)
    assert "regular: repeats two ways" in printed
    repeat = re.search(r"straight, (\S+) × (\S+) px", printed).groups()
    assert list(map(float, repeat)) == pytest.approx([48, 60], abs=0.3)
    for bic in (*(hypothesis.bic for hypothesis in analysis.hypotheses), analysis.bic_irregular):
        assert f"{bic:,.1f}" in printed


def test_json_follows_the_settings_given(image, tmp_path):
    (tmp_path / "aic.toml").write_text('analysis.method = "paper"\npaper.criterion = "aic"')
    found = json.loads(inspect(image, "--json", "--config", tmp_path / "aic.toml"))
    assert (found["kind"], found["bic_irregular"]) == ("regular", 300 * 260)
    assert [found[key] for key in ("t1_x", "t1_y", "t2_x", "t2_y")] == pytest.approx([48, 0, 0, 60], abs=0.2)
    assert found["hypotheses"][0]["bic"] == found["bic_regular"]
    assert "AIC ratio" in inspect(image, "--config", tmp_path / "aic.toml")


@pytest.mark.parametrize("size", [(1, 1), (3, 900), (200, 150)])
def test_a_blank_image_is_reported_and_drawn(tmp_path, size):
    Image.new("RGB", size, "white").save(tmp_path / "blank.png")
    found = json.loads(inspect(tmp_path / "blank.png", "--json", "--figure", tmp_path / "figure.png"))
    assert (found["kind"], found["t1_x"]) == ("irregular", None)
    assert "no repeat in view" in inspect(tmp_path / "blank.png")
    assert (tmp_path / "figure.png").is_file()


def test_a_figure_replaces_only_an_earlier_figure(image, tmp_path):
    figure, master, link = tmp_path / "figure.png", tmp_path / "master.png", tmp_path / "link.png"
    original = image.read_bytes()
    master.write_bytes(original)
    link.symlink_to(image)
    inspect(image, "--figure", figure)
    inspect(image, "--figure", figure)
    for source, target in ((image, image), (image, link), (image, master), (figure, figure)):
        with pytest.raises(UsageError, match="would overwrite"):
            inspect(source, "--figure", target)
    with pytest.raises(UsageError, match=r"end in \.png"):
        inspect(image, "--figure", tmp_path / "figure.pdf")
    assert image.read_bytes() == master.read_bytes() == original


def test_a_file_that_is_no_image_is_named(tmp_path):
    with pytest.raises(ArchiveLatticeError, match=r"notes\.jpg: No such file"):
        inspect(tmp_path / "notes.jpg")
    (tmp_path / "notes.jpg").write_text("not an image")
    with pytest.raises(ArchiveLatticeError, match=r"notes\.jpg"):
        inspect(tmp_path / "notes.jpg")


def test_the_grid_falls_on_the_lattice_and_stays_on_the_cloth():
    panel = Panel(np.zeros((SIDE // 2, SIDE // 2, 3), np.uint8), "", Box(0, 0, SIDE, SIDE))
    panel.grid(Lattice((100, 0), (0, 150)), np.array([30, 20]), Box(0, 0, 400, SIDE), (255, 255, 255))
    is_line = panel.pixels[..., 0] > 150
    assert np.flatnonzero(is_line[95]).tolist() == [30, 130, 230, 330]
    assert np.flatnonzero(is_line[:, 80]).tolist() == [20, 170, 320, 470, 620]


def test_deformed_cloth_gets_a_third_panel():
    picture = Picture.from_array(PIXELS)
    flat = analyse(picture)
    mesh = Mesh.from_grids([pixel_grid(6, 4) * (48, 60) + 10])
    assert draw_figure(picture, flat).width // SIDE == 2
    assert draw_figure(picture, replace(flat, kind="deformed", mesh=mesh)).width // SIDE == 3


def test_each_piece_of_a_page_is_listed_and_drawn(tmp_path):
    pixels = synthetic.pages.page(500, 420, (2,), seed=1).pixels
    Image.fromarray(pixels).save(tmp_path / "page.png")
    assert re.findall(r"Piece (\d)", inspect(tmp_path / "page.png")) == ["1", "2"]
    pieces = json.loads(inspect(tmp_path / "page.png", "--json"))["pieces"]
    assert [(piece["piece"], piece["kind"]) for piece in pieces] == [(1, "regular"), (2, "regular")]

    picture = Picture.from_array(pixels)
    analysis = analyse(picture)
    one_left_out = replace(analysis, pieces=(analysis.pieces[0], analysis.pieces[0]))
    assert draw_figure(picture, analysis) != draw_figure(picture, one_left_out)
