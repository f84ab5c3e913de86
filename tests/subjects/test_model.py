import shutil

import huggingface_hub
import pytest

from archive_lattice import Settings
from archive_lattice.subjects.model import FILES, ModelError, find_model


class Hub:
    """Serves a folder as the commit `main`, and notes what it is asked for."""

    def __init__(self, served, cache):
        self.served, self.cache, self.main, self.asked = served, cache, "first", []

    def download(self, name, file, revision=None):
        self.asked.append(file)
        folder = self.cache / (revision or self.main)
        folder.mkdir(parents=True, exist_ok=True)
        return shutil.copy(self.served / file, folder)


@pytest.fixture
def hub(tiny_model, tmp_path, monkeypatch):
    hub = Hub(shutil.copytree(tiny_model, tmp_path / "served"), tmp_path / "cache")
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", hub.download)
    return hub


def test_only_data_is_fetched_and_only_once(hub):
    model = find_model("maker/model")
    assert {file.rpartition(".")[2] for file in hub.asked} == {"json", "safetensors"}
    assert set(hub.asked) == set(FILES)
    hub.asked.clear()
    assert (find_model("maker/model", model), hub.asked) == (model, [])


def test_an_emptied_cache_is_filled_with_the_same_revision(hub):
    model = find_model("maker/model")
    shutil.rmtree(hub.cache)
    hub.main = "second"
    assert find_model("maker/model", model).revision == "first"
    assert find_model("maker/other", model).revision == "second"


def test_another_kind_of_model_is_refused_before_its_weights_are_fetched(hub):
    (hub.served / "config.json").write_text('{"model_type": "own", "auto_map": {"AutoModel": "own.Model"}}')
    with pytest.raises(ModelError, match=r"maker/model.*only SigLIP"):
        find_model("maker/model")
    assert hub.asked == ["config.json"]


def test_a_folder_is_remembered_by_its_whole_path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    (tmp_path / "models/siglip").mkdir(parents=True)
    for typed in "models/siglip", "./models/siglip/", "~/models/siglip":
        assert Settings(subjects={"model": typed}).subjects.model == str(tmp_path / "models/siglip")
    assert Settings(subjects={"model": "maker/siglip"}).subjects.model == "maker/siglip"
