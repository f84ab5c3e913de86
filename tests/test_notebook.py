import base64
import io
import re

import numpy as np
import pytest
from PIL import Image

from archive_lattice import analyse, show
from archive_lattice.errors import UsageError
from tests.sampler import CHECK


def pictures_in(shown):
    return [base64.b64decode(text) for text in re.findall(r'base64,(.*?)"', shown._repr_html_())]


def test_rows_are_shown_in_order_and_users_text_stays_text(sampler):
    catalogue = sampler.catalogue
    found = catalogue.find(columns=["path", "thumbnail"], sort="-path")
    shown = show(found, catalogue, limit=6)
    assert pictures_in(shown) == [each["bytes"] for each in found["thumbnail"][:6].to_pylist() if each]
    assert "No picture" in shown.html and "Half-drop repeat, 5 x 7 cm" in shown.html
    assert repr(shown) == "The first 6 of 7 rows"
    last = show(found[6:], catalogue).html
    assert "&lt;b&gt;Bold" in last and "&lt;script" in last and "<script" not in last
    assert repr(show(found[:0], catalogue)) == "0 rows"


def test_an_analysis_is_drawn_on_its_own_image(sampler):
    analysis = analyse(sampler.archive / CHECK)
    (figure,) = pictures_in(show(analysis, sampler.archive / CHECK))
    assert Image.open(io.BytesIO(figure)).width > analysis.width
    for other in np.zeros((50, 50), np.uint8), sampler.catalogue:
        with pytest.raises(UsageError):
            show(analysis, other)
