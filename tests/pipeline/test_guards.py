"""What stops a run before it can do harm."""

import json
import shutil

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from archive_lattice import index
from archive_lattice.archive.location import ArchiveError
from archive_lattice.catalogue.folder import FORMAT_VERSION, CatalogueError, OutFolder
from archive_lattice.catalogue.lock import locked
from archive_lattice.catalogue.schema import VERSION_KEY
from archive_lattice.errors import UsageError
from archive_lattice.pipeline.prune import prune
from archive_lattice.pipeline.status import read_status
from archive_lattice.settings import Settings
from tests.pipeline.shelf import counts, snapshot


@pytest.fixture
def indexed(shelf):
    shelf.fill("a.png", "silk/b.png", "silk/1800/c.png")
    shelf.index()
    return shelf


def lasting(shelf):
    """Everything in OUT but the reports."""
    return {file: stamp for file, stamp in snapshot(shelf.out).items() if file.parts[0] != "runs"}


@pytest.mark.parametrize("lost", ["silk", "."])
def test_an_archive_that_is_mostly_gone_changes_nothing(indexed, lost):
    shutil.rmtree(indexed.archive / lost)
    indexed.archive.mkdir(exist_ok=True)
    before = lasting(indexed)
    with pytest.raises(ArchiveError, match="--allow-missing"):
        indexed.index(Settings(thumbnail={"size": 32}))
    assert lasting(indexed) == before
    assert read_status(indexed.out).last_run.outcome == "stopped"
    assert indexed.index(allow_missing=True).missing >= 2
    assert indexed.index().missing == 0


def test_the_wrong_folder_changes_nothing(indexed, tmp_path):
    other = tmp_path / "other"
    other.mkdir()
    for number in range(5):
        (other / f"{number}.png").write_bytes(b"other")
    before = lasting(indexed)
    for wrong in (other, tmp_path / "absent"):
        with pytest.raises(ArchiveError, match=wrong.name):
            index(wrong, indexed.out, client=indexed.client)
    assert lasting(indexed) == before


def test_files_that_were_copied_to_new_names_are_not_gone(indexed):
    for seed in (1, 2):
        indexed.put(f"renamed-{seed}.png", seed)
    shutil.rmtree(indexed.archive / "silk")
    assert counts(indexed.index()) == {"moved": 2, "unchanged": 1}


def test_one_new_file_does_not_excuse_the_loss_of_many_like_it(shelf):
    for box in "abc":
        shelf.put(f"{box}/front.png", 0)
    shelf.index()
    shelf.move("a/front.png", "d/front.png")
    shelf.remove("b/front.png", "c/front.png")
    with pytest.raises(ArchiveError, match="2 of the 3"):
        shelf.index()


def test_relative_paths_outlast_the_folder_they_were_typed_in(shelf, tmp_path, monkeypatch):
    shelf.fill("a.png")
    (tmp_path / "records.csv").write_text("path,title\na.png,Briar\n")
    (tmp_path / "here").mkdir()
    monkeypatch.chdir(tmp_path / "here")
    index("../archive", "../out", metadata="../records.csv", client=shelf.client)
    monkeypatch.chdir(tmp_path)
    (tmp_path / "here").rmdir()
    assert counts(index(None, "out")) == {"unchanged": 1}


def test_a_file_cannot_be_out(shelf):
    shelf.out.touch()
    with pytest.raises(UsageError, match="folder"):
        shelf.index()


def test_a_mistyped_archive_makes_no_out(shelf):
    with pytest.raises(ArchiveError, match="no such folder"):
        index(shelf.archive / "typo", shelf.out)
    assert not shelf.out.exists()


def test_an_archive_that_starts_empty_gives_an_empty_catalogue(shelf):
    assert "no images" in shelf.index().warnings[0]
    assert (len(shelf.parts()), shelf.rows()) == (1, {})


def test_a_vanished_folder_is_called_out_until_it_is_pruned(indexed):
    indexed.put("d.png", 7)
    indexed.index()
    shutil.rmtree(indexed.archive / "silk")
    assert indexed.index().vanished_folders == {"silk": 2}
    indexed.index(accept="silk")
    assert read_status(indexed.out).vanished_folders == {"silk": 2}
    prune(indexed.out, older_than_days=0)
    assert read_status(indexed.out).vanished_folders == {}


@pytest.mark.parametrize("out", ["archive", "archive/deep/out", "link/out"])
def test_out_inside_the_archive_is_refused(shelf, tmp_path, out):
    (tmp_path / "link").symlink_to(shelf.archive)
    with pytest.raises(UsageError, match="inside the archive"):
        index(shelf.archive, tmp_path / out)
    assert not list(shelf.archive.iterdir())


def test_a_catalogue_folder_of_something_else_is_left_alone(shelf):
    theirs = shelf.out / "catalogue" / "notes.txt"
    theirs.parent.mkdir(parents=True)
    theirs.touch()
    with pytest.raises(CatalogueError, match="Choose another OUT"):
        shelf.index()
    with pytest.raises(UsageError, match="Choose another OUT"):
        index(theirs.parent, shelf.out)
    assert theirs.exists()


def test_a_second_run_is_refused_and_a_finished_one_leaves_no_lock(indexed):
    with locked(OutFolder(indexed.out)):
        before = snapshot(indexed.out)
        for second in (indexed.index, lambda: prune(indexed.out)):
            with pytest.raises(CatalogueError, match="Another run"):
                second()
        assert snapshot(indexed.out) == before
    assert counts(indexed.index()) == {"unchanged": 3}


@pytest.mark.parametrize("sign", ["memory", "part", "column"])
def test_a_newer_format_is_refused_and_not_rewritten(indexed, sign):
    part, config = indexed.parts()[0], OutFolder(indexed.out).config_file
    table = pq.read_table(part)
    if sign == "memory":
        config.write_text(json.dumps({"format_version": FORMAT_VERSION + 1, "archive": {"new": "shape"}}))
    elif sign == "part":
        pq.write_table(table.replace_schema_metadata({VERSION_KEY: str(FORMAT_VERSION + 1)}), part)
    else:
        pq.write_table(table.append_column("weave", pa.array(["twill"] * 3)), part)
    indexed.put("new.png", 9)
    before = lasting(indexed)
    for command in (indexed.index, lambda: prune(indexed.out)):
        with pytest.raises(CatalogueError, match=r"(?i)upgrade archive-lattice"):
            command()
    assert lasting(indexed) == before
