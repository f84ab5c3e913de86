"""The expected vectors are those of `SiglipModel` in Transformers 5.27, on the same files and inputs."""

import numpy as np
import pytest
from PIL import Image

from archive_lattice.errors import UsageError
from archive_lattice.subjects.encoders import ImageEncoder, TextEncoder
from archive_lattice.subjects.model import find_model
from tests.subjects.models import gradient, random_weights, save_model


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return find_model(str(save_model(tmp_path_factory.mktemp("random"), random_weights())))


def test_a_picture_is_embedded_as_transformers_does_it(model):
    expected = [-0.27905, -0.4202, -0.21771, -0.03823, -0.43798, -0.63434, -0.21045, -0.24126]
    assert ImageEncoder(model).embed(gradient()) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("words", ["red blue", "Red BLUE"])
def test_words_are_embedded_as_transformers_does_it(model, words):
    expected = [-0.16428, -0.28015, 0.54668, -0.0852, 0.68483, -0.26118, 0.22096, -0.0487]
    assert TextEncoder(model).embed([words, "green"])[0] == pytest.approx(expected, abs=1e-4)


def test_a_picture_of_one_grey_pixel_has_an_embedding(model):
    assert np.linalg.norm(ImageEncoder(model).embed(Image.new("L", (1, 1)))) == pytest.approx(1)


def test_more_words_than_the_model_reads_are_refused(model):
    with pytest.raises(UsageError, match="reads 8 tokens, and these make 9"):
        TextEncoder(model).embed(["red " * 9])


def test_half_precision_weights_give_the_same_vectors(model, tmp_path):
    half = find_model(str(save_model(tmp_path, random_weights(), np.float16)))
    assert TextEncoder(half).embed(["red"]) == pytest.approx(TextEncoder(model).embed(["red"]), abs=0.01)


def test_a_subject_lies_between_the_bare_words_and_a_phrase(model):
    encoder = TextEncoder(model)
    subject, (bare, phrase) = encoder.embed_subject("red"), encoder.embed(["red", "a textile with red"])
    assert subject @ bare == pytest.approx(subject @ phrase, abs=1e-5)
    assert subject @ bare > bare @ phrase
