import json
import re
import shutil

import pytest
from PIL import Image

from archive_lattice import Catalogue, export_iiif
from archive_lattice.errors import UsageError
from tests.sampler import BLUE_ROSE, CHECK, PAINTING, ROSE, SCRIPT, snapshot

BASE = "https://example.org/our%20iiif"


def file_of(folder, address):
    return folder / address.removeprefix(f"{BASE}/")


def documents_in(folder):
    """The collection, and its manifests by their labels."""
    collection = json.loads((folder / "collection.json").read_bytes())
    manifests = (json.loads(file_of(folder, item["id"]).read_bytes()) for item in collection["items"])
    return collection, {manifest["label"]["none"][0]: manifest for manifest in manifests}


@pytest.fixture(scope="module")
def folder(book, tmp_path_factory):
    folder = tmp_path_factory.mktemp("iiif")
    base = "https://example.org/our iiif/"
    assert not export_iiif(book.catalogue, folder, base_url=base, image_size=120, columns=["Title"]).failures
    return folder


@pytest.fixture(scope="module")
def served(book, tmp_path_factory):
    folder = tmp_path_factory.mktemp("served")
    export_iiif(book.catalogue, folder, base_url=BASE, image_server="https://example.org/3", text=ROSE)
    return folder


def test_every_document_follows_the_published_schema(folder, served):
    prezi = pytest.importorskip("iiif_prezi3")  # Its models are generated from IIIF's JSON schema.
    collection, manifests = documents_in(folder)
    assert len(manifests) == 4
    for document in collection, *manifests.values(), *documents_in(served)[1].values():
        text = json.dumps(document)
        model = getattr(prezi, document["type"]).model_validate_json(text)
        # The models drop unknown keys and fill in absent ones, so a valid document comes back unchanged.
        assert json.loads(model.json()) == document
        # These two rules of the schema are not in the models.
        assert all(address.startswith("https://") for address in re.findall(r'"id": "(.*?)"', text))
        assert all(int(side) > 0 for side in re.findall(r'"(?:width|height)": (.*?)[,}]', text))
    with pytest.raises(ValueError, match="label"):
        prezi.Manifest.model_validate_json(json.dumps(manifests["Check"] | {"label": 3}))


def test_a_page_has_its_picture_its_scale_and_its_pieces(book, folder):
    (canvas,) = documents_in(folder)[1]["=1+1"]["items"]
    assert (canvas["width"], canvas["height"]) == (120, 110)
    assert canvas["service"][0]["physicalScale"] == pytest.approx(0.2)
    image = canvas["items"][0]["items"][0]["body"]
    with Image.open(file_of(folder, image["id"])) as picture:
        assert picture.size == (image["width"], image["height"]) == (120, 110)
    *_, piece, repeat = canvas["annotations"][0]["items"]
    assert piece["body"]["value"] == "Piece 2 (24 x 17 cm): Half-drop repeat, 4 x 5.6 cm"
    assert piece["target"] == f"{canvas['id']}#xywh=0,25,120,85"
    _, y, *size = map(int, repeat["target"]["selector"][0]["value"].removeprefix("xywh=").split(","))
    assert y >= 25 and size == pytest.approx([20, 28], abs=1)


def test_an_object_has_a_canvas_for_each_view_but_none_for_a_copy(folder):
    canvases = documents_in(folder)[1]["Check"]["items"]
    assert [canvas["label"]["none"] for canvas in canvases] == [[CHECK], [PAINTING]]
    assert ["annotations" in canvas for canvas in canvases] == [True, False]
    assert not any("service" in canvas for canvas in canvases)


def test_only_the_chosen_columns_are_published_and_as_text(folder, served):
    manifests = documents_in(folder)[1]
    assert manifests["<b>Bold</b>"]["metadata"][0]["value"] == {"none": ["<b>Bold</b> "]}
    assert manifests["Églantine"]["metadata"][1]["value"] == {"en": ["One-way repeat, every 10 cm"]}
    assert b"Benefactor" not in b"".join(snapshot(folder).values())
    assert list(documents_in(served)[1]) == [ROSE]


def test_an_image_server_takes_the_place_of_the_pictures(served):
    (canvas,) = documents_in(served)[1][ROSE]["items"]
    image = canvas["items"][0]["items"][0]["body"]
    assert (canvas["width"], canvas["height"]) == (240, 220)
    assert image["service"][0]["id"] == "https://example.org/3/florals%2Frose.png"
    assert not (served / "images").exists()


def test_what_is_withdrawn_leaves_no_trace(book, folder, tmp_path):
    shutil.copytree(folder, tmp_path, dirs_exist_ok=True)
    report = export_iiif(book.catalogue, tmp_path, base_url=BASE, image_size=120, text=CHECK)
    assert (report.written, report.unchanged, report.withdrawn) == (2, 1, 7)
    assert not any(name.encode() in b"".join(snapshot(tmp_path).values()) for name in (BLUE_ROSE, SCRIPT))


def test_bad_requests_and_unreadable_masters_are_explained(sampler, tmp_path):
    for options in {"base_url": "example.org"}, {"columns": ["sha256"]}:
        with pytest.raises(UsageError):
            export_iiif(sampler.catalogue, tmp_path / "new", **options)
    assert not (tmp_path / "new").exists()
    report = export_iiif(Catalogue(sampler.out, archive=tmp_path / "gone"), tmp_path / "new", text=CHECK)
    assert "Cannot read" in report.failures[0] and "localhost" in report.notes[0]
