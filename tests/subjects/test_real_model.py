"""The default model, loaded by name. It is 1.5 GB, so these tests run only with `-m model`, as in CI."""

import pytest

from archive_lattice import Settings, synthetic
from archive_lattice.subjects.encoders import ImageEncoder
from archive_lattice.subjects.model import find_model
from tests.subjects.conftest import Dyeworks
from tests.subjects.models import gradient

pytestmark = pytest.mark.model
NAME = Settings().subjects.model


def test_a_night_under_the_tightest_limits_and_a_search(tmp_path):
    works = Dyeworks(tmp_path, client=None)
    pictures = {
        "floral": synthetic.pattern(256, 256, synthetic.half_drop(90, 110), palette="madder", seed=1),
        "stripes": synthetic.stripes(256, 256, period=(32, 0)),
        "polka dots": synthetic.dots(256, 256, synthetic.straight(32, 32)),
    }
    for number, pixels in enumerate(pictures.values()):
        works.add(f"{number}.png", pixels)
    progress = works.index(NAME, {"run": {"worker_memory_gb": 0.5, "workers": 1}}).subjects
    assert (progress.embedded, progress.error) == (3, None)
    assert [works.first(words) for words in pictures] == ["0.png", "1.png", "2.png"]


def test_a_picture_is_embedded_as_transformers_does_it():
    expected = [-0.00446, -0.01101, 0.04703, -0.0023, 0.01004, -0.00387, -0.02368, -0.00259]
    assert ImageEncoder(find_model(NAME)).embed(gradient())[:8] == pytest.approx(expected, abs=1e-4)
