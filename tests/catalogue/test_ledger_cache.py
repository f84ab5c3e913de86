"""The cache spares a night from opening the older parts, and never changes what it reads."""

import os

import pytest

from archive_lattice.catalogue import ledger, ledger_cache, parts
from archive_lattice.catalogue.folder import OutFolder
from archive_lattice.catalogue.writer import Slot, Writer


@pytest.fixture
def out_folder(tmp_path, monkeypatch):
    """Five parts of two rows, of which the first four are cached."""
    monkeypatch.setattr(parts, "ROWS_PER_PART", 2)
    monkeypatch.setattr(ledger_cache, "PARTS_PER_BUNDLE", 2)
    made = OutFolder(tmp_path)
    parts.write_catalogue(made, parts.as_table([{"path": path, "status": "ok"} for path in "abcdefghij"]))
    ledger_cache.refresh_cache(made)
    return made


@pytest.fixture
def read(out_folder, monkeypatch):
    """Gives the ledger's rows in short, and the numbers of the parts that had to be opened."""

    def read(column="status", **options):
        opened = []
        monkeypatch.setattr(ledger, "open_part", lambda part: opened.append(part) or parts.open_part(part))
        rows = ledger.read_ledger(out_folder, [column], **options).rows.to_pylist()
        words = [f"{row['path']}{row['part']}{'' if row[column] in ('ok', None) else '!'}" for row in rows]
        return " ".join(words), list(map(parts.part_number, opened))

    return read


WHOLE = "a0 b0 c1 d1 e2 f2 g3 h3 i4 j4"


def test_only_the_last_parts_and_those_due_for_checking_are_opened(read):
    assert read() == (WHOLE, [4])
    assert read(in_full=lambda part: parts.part_number(part) == 1) == (WHOLE, [1, 4])
    assert read("confidence") == (WHOLE, [0, 1, 2, 3, 4])


def test_a_part_that_has_changed_is_read_itself_until_it_is_copied_again(out_folder, read):
    writer, untouched = Writer(out_folder), out_folder.ledger_cache / "bundle-0001.parquet"
    before = untouched.stat().st_ino
    writer.amend([Slot(1, "d")], {"status": "missing"})
    writer.remove([Slot(0, "a"), Slot(0, "b")])
    changed = "c1 d1! e2 f2 g3 h3 i4 j4"
    assert read() == (changed, [1, 4])
    ledger_cache.refresh_cache(out_folder)
    assert read() == (changed, [4])
    assert untouched.stat().st_ino == before


@pytest.mark.parametrize(
    "damage",
    [
        lambda file: os.truncate(file, 100),
        lambda file: file.write_bytes(file.read_bytes().replace(b"ok", b"no")),
    ],
)
def test_a_damaged_cache_is_passed_over_and_made_again(out_folder, read, damage):
    damage(out_folder.ledger_cache / "bundle-0000.parquet")
    assert read() == (WHOLE, [0, 1, 4])
    ledger_cache.refresh_cache(out_folder)
    assert read() == (WHOLE, [4])
