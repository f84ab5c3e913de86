"""Whatever is done to the files, and wherever runs are cut short, each row ends with its file's hash."""

import hashlib
import io
import itertools
import os
import random
import shutil
from contextlib import suppress

import pytest
from PIL import Image

from archive_lattice import atomic
from archive_lattice.pipeline import recorder
from archive_lattice.pipeline.prune import prune

ROUNDS, CHANGES_PER_ROUND = 6, 4
ONE_TIME = (1_600_000_000, 1_600_000_000)


def add(shelf, chance):
    """All files have one size and time, so that nothing in a listing but their stamps tells them apart."""
    content = io.BytesIO()
    Image.frombytes("L", (8, 8), chance.randbytes(64)).save(content, "BMP")
    os.utime(shelf.put(new_name(chance), content.getvalue()), ONE_TIME)


def new_name(chance):
    return f"{chance.choice('abc')}/{chance.getrandbits(32):x}.bmp"


def change(shelf, chance):
    names = sorted(str(file.relative_to(shelf.archive)) for file in shelf.archive.rglob("*.bmp"))
    one, other = chance.sample(names, 2)
    match chance.choice(["add", "copy", "delete", "move", "move over", "swap", "rename folder"]):
        case "add":
            add(shelf, chance)
        case "copy":
            shutil.copy(shelf.archive / one, (shelf.archive / other).with_stem(f"{chance.random()}"))
        case "delete":
            shelf.remove(one)
        case "move":
            shelf.move(one, new_name(chance))
        case "move over":
            shelf.move(one, other)
        case "swap":
            for old, new in (one, "spare"), (other, one), ("spare", other):
                shelf.move(old, new)
        case "rename folder":
            shelf.move(one.partition("/")[0], f"{chance.getrandbits(32):x}")


def interrupt_at(patch, write):
    writes, sync_folder = itertools.count(), atomic.sync_folder

    def sync_or_stop(folder):
        if next(writes) >= write:
            raise KeyboardInterrupt
        sync_folder(folder)

    patch.setattr(atomic, "sync_folder", sync_or_stop)


def hashes(shelf):
    return {
        str(file.relative_to(shelf.archive)): hashlib.sha256(file.read_bytes()).hexdigest()
        for file in shelf.archive.rglob("*.bmp")
    }


def index_and_accept(shelf):
    """A twin that has replaced another may be taken for decay, but only if the other is really lost."""
    if failures := shelf.index(allow_missing=True).failures:
        now = hashes(shelf)
        twins = {now[path] for path in now if (shelf.archive / path).stat().st_mtime == ONE_TIME[0]}
        assert not twins & {shelf.rows()[failure.path]["sha256"] for failure in failures}
        assert shelf.index(accept=".").failures == []


@pytest.mark.parametrize("seed", [1, 6, 8])
def test_rows_follow_content_through_random_changes_and_interruptions(shelf, small_parts, monkeypatch, seed):
    chance = random.Random(seed)
    monkeypatch.setattr(recorder, "COMMIT_OUTCOMES", chance.choice([1, 100]))
    for _ in range(14):
        add(shelf, chance)
    for _ in range(ROUNDS):
        with monkeypatch.context() as patch, suppress(KeyboardInterrupt):
            interrupt_at(patch, chance.randrange(16))
            index_and_accept(shelf)
        for _ in range(CHANGES_PER_ROUND):
            change(shelf, chance)
    index_and_accept(shelf)
    prune(shelf.out, older_than_days=0)
    assert shelf.column("sha256") == hashes(shelf)
