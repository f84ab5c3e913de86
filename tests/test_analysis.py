from dataclasses import replace

import cv2
import numpy as np
import pytest
from PIL import Image
from threadpoolctl import threadpool_limits

from archive_lattice import analyse, synthetic
from archive_lattice.analysis import analyse_piece, describe, thumbnail
from archive_lattice.catalogue.columns import image_columns
from archive_lattice.catalogue.repeat import design_columns
from archive_lattice.catalogue.schema import SCHEMA
from archive_lattice.deformed.mesh import Mesh
from archive_lattice.images.picture import Picture
from archive_lattice.lattice.geometry import Box, Lattice
from archive_lattice.settings import AnalysisSettings, Settings

BASIS = synthetic.half_drop(56, 80)


@pytest.fixture
def small_working_copies(monkeypatch):
    monkeypatch.setattr("archive_lattice.images.picture.WORKING_PIXELS", 100_000)


def test_a_path_and_an_array_give_one_answer(tmp_path):
    pixels, timings = synthetic.noisy(synthetic.pattern(320, 300, BASIS)), {}
    Image.fromarray(pixels).save(tmp_path / "scan.png")
    found = analyse(tmp_path / "scan.png", timings=timings)
    assert found == analyse(pixels)
    assert (found.kind, found.design.layout.name) == ("regular", "half_drop")
    assert set(timings) == {"decode", "lattice", "deformed", "design"}
    assert set(design_columns(found.design)) < set(SCHEMA.names)


def test_everything_is_in_pixels_of_the_original(small_working_copies):
    pixels, cloth = synthetic.mounted(synthetic.pattern(480, 440, BASIS))
    picture = Picture.from_array(pixels)
    found = analyse(picture)
    assert picture.factor == 2
    assert found.lattice.matches(Lattice.of(BASIS), tolerance=0.01)
    assert found.hypotheses[0].lattice.matches(found.lattice)
    assert found.cloth == pytest.approx(cloth, abs=40)
    assert (found.design.layout.width, found.design.layout.height) == pytest.approx((56, 80), rel=0.01)
    assert found.design.repeats_across == pytest.approx(480 / 56, rel=0.1)
    assert np.array_equal(thumbnail(picture, found.crop), pixels[found.crop.slices])


def test_an_irregular_image_is_shown_whole_and_only_the_papers_row_keeps_a_lattice():
    noise = np.random.default_rng(0).integers(0, 256, (90, 120, 3), np.uint8)
    paper = Settings(analysis=AnalysisSettings(method="paper"))
    found = analyse(noise, paper)
    assert (found.kind, found.crop, found.design.layout) == ("irregular", (0, 0, 120, 90), None)
    assert found.lattice is None
    row = image_columns(Picture.from_array(noise), found, paper)
    assert (row["t1_x"], row["t1_y"]) == found.hypotheses[0].lattice.t1


def test_a_curator_may_give_any_basis_of_the_lattice():
    picture = Picture.from_array(synthetic.pattern(300, 300, BASIS))
    skewed = Lattice.of(np.array([(1, 0), (3, 1)]) @ BASIS)
    assert describe(picture, lattice=skewed)[0][2:] == describe(picture, lattice=skewed.reduced())[0][2:]


@pytest.mark.parametrize("size", [64, 256])
def test_a_deformed_thumbnail_comes_from_the_original_by_its_mesh(small_working_copies, size):
    pixels = synthetic.pattern(500, 500, synthetic.straight(80, 80))
    mesh = Mesh.from_grids([np.dstack(np.meshgrid(*[np.arange(10.0, 500, 80)] * 2))])
    shown = thumbnail(Picture.from_array(pixels), Box(0, 0, 500, 500), mesh, size=size)
    assert shown.shape == (min(size, 120), min(size, 120), 3)
    shown = cv2.resize(shown, (120, 120))
    assert cv2.matchTemplate(pixels[:200, :200], shown, cv2.TM_CCOEFF_NORMED).max() > 0.9


def test_a_mesh_does_not_depend_on_the_callers_threads():
    pixels, _ = synthetic.draped(synthetic.textile(synthetic.straight(52, 60), seed=1), 760, 660, seed=1)
    meshes = []
    for threads in (1, 2):
        with threadpool_limits(threads):
            meshes.append(analyse(pixels).mesh.to_records())
    assert meshes[0] == meshes[1]


def test_each_swatch_of_a_page_is_analysed_in_the_page_s_pixels():
    made = synthetic.pages.page(700, 800, (2, 1), seed=1)
    analysis = analyse(made.pixels)
    for piece, swatch in zip(analysis.pieces, made.swatches, strict=True):
        assert piece.lattice.matches(Lattice.of(swatch.basis), tolerance=0.03)
        assert piece.cloth.overlap(Box(*swatch.box)) > 0.85
        assert piece.crop.overlap(piece.cloth) == piece.crop.area / piece.cloth.area
    assert replace(analysis, pieces=()) == analysis.pieces[2]


def test_a_piece_is_analysed_from_detail_that_the_working_copy_lacks():
    pixels = np.full((3300, 3300, 3), 200, np.uint8)
    pixels[1000:1300, 2000:2300] = synthetic.dots(300, 300, ((8, 0), (0, 8)))
    piece = analyse_piece(Picture.from_array(pixels), Box(2000, 1000, 300, 300), Settings())
    assert piece.lattice.matches(Lattice((8, 0), (0, 8)))
