"""Parts stay small enough to rewrite, however many swatches their pages have."""

import itertools
import os

import pytest

from archive_lattice.catalogue import parts
from archive_lattice.catalogue.damage import salvage
from archive_lattice.catalogue.folder import OutFolder
from archive_lattice.catalogue.ledger import restore_overflow
from archive_lattice.catalogue.writer import Slot, Writer

PICTURE_BYTES = 10_000


def page(path, pieces=0):
    def picture(number):
        return {"bytes": f"<{path} {number}>".encode().ljust(PICTURE_BYTES), "path": None}

    entries = [{"piece": n, "kind": f"kind {path} {n}", "thumbnail": picture(n)} for n in range(pieces)]
    return {"path": path, "status": "ok", "pieces": entries or None}


def held(out_folder):
    """For each part, its paths with their counts of pieces."""
    tables = (parts.read_part(part, ["path", "pieces"]) for part in out_folder.parts())
    return [{row["path"]: len(row["pieces"] or ()) for row in table.to_pylist()} for table in tables]


@pytest.fixture
def out_folder(tmp_path, monkeypatch):
    monkeypatch.setattr(parts, "BYTES_PER_PART", 5 * PICTURE_BYTES)
    made = OutFolder(tmp_path)
    parts.write_catalogue(made, parts.as_table([page(path) for path in "abcde"]))
    return made


def find_pieces(out_folder, paths):
    writer = Writer(out_folder)
    for path in paths:
        writer.replace(Slot(0, path), page(path, 3))
    writer.flush()


def test_new_pages_fill_a_part_by_their_size(out_folder):
    writer = Writer(out_folder)
    for paths in "f", "ghi", "j":
        for path in paths:
            writer.add(page(path, 3))
        writer.flush()
    assert ["".join(part) for part in held(out_folder)] == ["abcdefg", "hi", "j"]


def test_rows_that_become_pages_leave_a_full_part_and_no_others_do(out_folder):
    find_pieces(out_folder, "abcd")
    assert held(out_folder) == [{"e": 0, "a": 3, "b": 3}, {"c": 3, "d": 3}]
    Writer(out_folder).amend([Slot(0, "e")], {"status": "missing"})
    assert held(out_folder)[0].keys() == {"e", "a", "b"}
    assert not list(out_folder.overflow.iterdir())


@pytest.mark.parametrize("step", range(7))
def test_a_kill_as_a_part_is_split_loses_no_row_and_repeats_none(out_folder, monkeypatch, step):
    calls = itertools.count()

    def sync(descriptor):
        if next(calls) == step:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(os, "fsync", sync)
        find_pieces(out_folder, "abcde")
    paths = [path for part in held(out_folder) for path in part]
    assert len(paths) == len(set(paths))
    restore_overflow(out_folder)
    assert sorted(path for part in held(out_folder) for path in part) == list("abcde")


@pytest.mark.parametrize(("spoilt", "is_kept"), [(b"<a 1>", True), (b"kind a 1", False)])
def test_pieces_are_salvaged_with_a_flawed_picture_but_not_with_a_flawed_answer(out_folder, spoilt, is_kept):
    find_pieces(out_folder, "a")
    (part,) = out_folder.parts()
    part.write_bytes(part.read_bytes().replace(spoilt, spoilt.upper()))
    with pytest.raises(parts.DamagedPart):
        parts.read_part(part)
    rows = salvage(part)
    assert sorted(rows["path"].to_pylist()) == list("abcde")
    assert ("pieces" in rows.column_names) == is_kept
