import io
import json

import numpy as np
import pytest
from PIL import Image

from archive_lattice import synthetic
from archive_lattice.errors import UsageError
from archive_lattice.query.subjects import GUESS
from archive_lattice.subjects import model as models
from archive_lattice.subjects.encoders import ImageEncoder, TextEncoder
from tests.subjects.conftest import dyed


def test_words_rank_what_passes_the_filters(works, tiny_model):
    works.add("silk/teal.png", dyed((40, 150, 170)))
    works.add("silk/rust.png", dyed((200, 110, 40)))
    works.index(tiny_model)
    assert [works.first(words) for words in ("red", " Green\n", "blue")] == [
        "red.png",
        "green.png",
        "blue.png",
    ]
    found = works.catalogue.find(shows="blue", folder="silk")
    assert found["path"].to_pylist() == ["silk/teal.png", "silk/rust.png"]
    assert found["shows_score"][0].as_py() > 0 > found["shows_score"][1].as_py()


def test_each_piece_is_scored_by_its_own_preview(works, tiny_model):
    works.add("page.png", synthetic.pages.page(640, 400, rows=(2,)).pixels)
    assert works.index(tiny_model).subjects.embedded == 3 + 1 + 2
    model = models.find_model(str(tiny_model))
    previews = [
        Image.open(io.BytesIO(each["preview"]["bytes"])) for each in works.stored("page.png")["pieces"]
    ]
    expected = np.stack(list(map(ImageEncoder(model).embed, previews))) @ TextEncoder(model).embed_subject(
        "red"
    )
    found = works.catalogue.find(shows="red", text="page").sort_by("piece")
    assert abs(expected[0] - expected[1]) > 0.05
    assert found["shows_score"].to_pylist() == pytest.approx(expected, abs=0.01)


def test_the_command_says_that_it_is_a_guess_and_puts_unseen_pictures_last(works, tiny_model, tmp_path, cli):
    works.index(tiny_model)
    works.add("scarlet.png", dyed((255, 20, 20)))
    works.index(tmp_path / "no model")
    done = cli("query", works.out, "--shows", "red", "--status", "ok", "--format", "json")
    rows = json.loads(done.stdout)
    assert [rows[0]["path"], rows[-1]["path"], rows[-1]["shows_score"]] == ["red.png", "scarlet.png", None]
    assert GUESS in done.stderr


def test_asking_says_what_is_wanting(works, tiny_model, tmp_path, monkeypatch):
    with pytest.raises(UsageError, match="enabled = true"):
        works.first("red")
    works.index(tmp_path / "no model")
    with pytest.raises(UsageError, match="none of the pictures"):
        works.first("red")
    works.index(tiny_model)
    with pytest.raises(UsageError, match="in a few words"):
        works.first("red " * 1000)
    assert works.first("'); DROP \udcff")
    monkeypatch.setattr(models, "EXTRA_MODULES", ["not_installed"])
    with pytest.raises(UsageError, match=r'pip install "\.\[subjects\]"'):
        works.first("red")
