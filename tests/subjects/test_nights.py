import json
import re
import shutil
import subprocess
import sys
from types import SimpleNamespace

import pytest
from distributed import KilledWorker

from archive_lattice.catalogue.parts import DamagedPart
from archive_lattice.pipeline.cluster import embedding as dispatching
from archive_lattice.pipeline.prune import prune
from archive_lattice.settings import RunSettings
from archive_lattice.subjects import model as models
from archive_lattice.subjects import store
from archive_lattice.subjects.encoders import ImageEncoder
from tests.pipeline.shelf import snapshot
from tests.subjects.conftest import dyed
from tests.subjects.models import colour_weights, save_model


@pytest.fixture
def one_by_one(monkeypatch):
    monkeypatch.setattr(dispatching, "PICTURES_PER_BATCH", 1)
    monkeypatch.setattr(store, "ROWS_PER_FILE", 2)


def test_turning_it_on_reads_no_master_and_rewrites_no_part(works, tiny_model):
    assert works.index().subjects is None
    assert not (works.out / "subjects").exists()
    parts = snapshot(works.out / "catalogue")
    report = works.index(tiny_model)
    assert (report.analysed, report.subjects.embedded, report.subjects.waiting) == (0, 3, 0)
    assert snapshot(works.out / "catalogue") == parts
    stored = snapshot(works.out / "subjects")
    assert works.index(tiny_model).subjects.embedded == 0
    assert snapshot(works.out / "subjects") == stored


def test_a_picture_is_embedded_once_whatever_its_files_do(works, tiny_model):
    shutil.copy(works.archive / "red.png", works.archive / "red copy.png")
    assert works.index(tiny_model).subjects.embedded == 3
    (works.archive / "blue.png").rename(works.archive / "woad.png")
    works.add("green.tif", dyed((40, 180, 60)))
    works.add("grey.png", dyed((150, 150, 150)))
    assert works.index(tiny_model).subjects.embedded == 1
    assert [works.first("blue"), works.first("anything")] == ["woad.png", "grey.png"]


def test_an_embedding_lasts_as_long_as_its_row(works, tiny_model, one_by_one):
    def stored():
        return sum(len(store.read_part(file)) for file in works.embeddings())

    works.index(tiny_model)
    (works.archive / "red.png").unlink()
    works.index(tiny_model)
    assert stored() == 3
    prune(works.out, older_than_days=0)
    assert works.index(tiny_model).subjects.embedded == 0
    assert (stored(), works.first("green"), works.first("blue")) == (2, "green.png", "blue.png")


def test_a_model_is_known_by_its_content(works, tiny_model, tmp_path):
    works.index(tiny_model)
    folder = shutil.copytree(tiny_model, tmp_path / "moved")
    assert works.index(folder).subjects.embedded == 0
    save_model(folder, colour_weights(channels=(2, 1, 0)))
    with pytest.raises(models.ModelError, match="not those that made"):
        works.first("red")
    assert works.index(folder).subjects.embedded == 3
    assert (works.first("red"), len(works.embeddings())) == ("blue.png", 1)


def test_larger_previews_are_embedded_again(works, tiny_model):
    works.index(tiny_model, {"thumbnail": {"preview_size": 16}})
    assert works.index(tiny_model).subjects.embedded == 3


def test_an_interrupted_change_of_model_resumes_and_the_old_one_answers_meanwhile(
    works, tiny_model, tmp_path, one_by_one
):
    def interrupt(done, total):
        if done == 2:
            raise KeyboardInterrupt

    works.index(tiny_model)
    swapped = save_model(tmp_path / "swapped", colour_weights(channels=(2, 1, 0)))
    with pytest.raises(KeyboardInterrupt):
        works.index(swapped, on_progress=interrupt)
    assert works.first("red") == "red.png"
    assert works.index(swapped).subjects.embedded == 1
    assert works.first("red") == "blue.png"


def without_a_weight(folder):
    save_model(folder, {name: value for name, value in colour_weights().items() if "probe" not in name})


FAULTS = {
    "No such file.*config.json": shutil.rmtree,
    "No such file.*model.safetensors": lambda folder: (folder / "model.safetensors").rename(
        folder / "pytorch_model.bin"
    ),
    "header": lambda folder: (folder / "model.safetensors").write_bytes(b"cut short"),
    "'clip'.*only SigLIP": lambda folder: (folder / "config.json").write_text('{"model_type": "clip"}'),
    "Cannot load": lambda folder: (folder / "tokenizer.json").write_text("{"),
    "head.probe": without_a_weight,
}


@pytest.mark.parametrize(("cause", "spoil"), FAULTS.items(), ids=list(FAULTS))
def test_a_model_that_cannot_be_loaded_needs_a_person_and_loses_nothing(
    works, tiny_model, tmp_path, cause, spoil
):
    (works.archive / "broken.jpg").unlink()
    assert works.index(tiny_model).exit_code == 0
    spoil(folder := shutil.copytree(tiny_model, tmp_path / "spoilt"))
    report = works.index(folder)
    assert report.exit_code == 3
    assert re.search(cause, report.subjects.sentence())
    assert works.first("red") == "red.png"
    assert works.index(tiny_model).subjects.embedded == 0


def test_without_the_extra_the_night_still_catalogues(works, tiny_model, monkeypatch):
    monkeypatch.setattr(models, "EXTRA_MODULES", ["not_installed"])
    works.add("grey.png", dyed((150, 150, 150)))
    report = works.index(tiny_model)
    assert (report.analysed, report.exit_code) == (1, 3)
    assert 'pip install ".[subjects]"' in report.subjects.error


def test_damage_is_named_and_mended(works, tiny_model, one_by_one):
    works.index(tiny_model)
    content = bytearray((file := works.embeddings()[0]).read_bytes())
    content[60] ^= 1
    file.write_bytes(content)
    with pytest.raises(DamagedPart, match="--verify"):
        works.first("red")
    (works.out / "subjects/model.json").write_text("{")
    report = works.index(tiny_model)
    assert report.subjects.embedded == 2
    assert "was damaged" in report.repairs[0]
    assert works.first("red") == "red.png"


@pytest.mark.parametrize(("deaths", "embedded"), [(2, 3), (99, 0)])
def test_a_few_deaths_of_workers_are_borne(works, tiny_model, monkeypatch, deaths, embedded):
    embed, fates = ImageEncoder.embed, iter(range(deaths, 0, -1))

    def mortal(self, picture):
        if next(fates, 0):
            raise KilledWorker("embed", SimpleNamespace(address="a worker"), 0)
        return embed(self, picture)

    monkeypatch.setattr(ImageEncoder, "embed", mortal)
    progress = works.index(tiny_model).subjects
    assert (progress.embedded, progress.waiting) == (embedded, 3 - embedded)
    assert ("short of memory" in progress.sentence()) == (not embedded)


@pytest.mark.parametrize(("asked", "given"), [(None, None), (4, 4), (0.5, pytest.approx(0.9, abs=0.01))])
def test_a_limit_on_memory_leaves_room_for_the_model(tiny_model, asked, given):
    model = models.find_model(str(tiny_model))
    assert dispatching.with_room_for(model, RunSettings(worker_memory_gb=asked)).worker_memory_gb == given


def test_a_quiet_night_loads_neither_dask_nor_the_models_libraries(works, tiny_model):
    works.index(tiny_model)
    code = f"import archive_lattice as a, json, sys; a.index(None, {str(works.out)!r}); "
    code += "print(json.dumps(list(sys.modules)))"
    loaded = json.loads(subprocess.check_output([sys.executable, "-c", code]))
    assert "archive_lattice.subjects.store" in loaded
    assert not {"distributed", *models.EXTRA_MODULES} & set(loaded)
