import hashlib
import os
from pathlib import Path

import msgspec
import pytest

from archive_lattice.archive import listing
from archive_lattice.archive.location import Archive
from archive_lattice.archive.state import local_state
from archive_lattice.catalogue import parts
from archive_lattice.pipeline import run
from archive_lattice.pipeline.worker import examiner
from tests.pipeline.shelf import Shelf


@pytest.fixture(scope="session")
def analyses():
    return {}


@pytest.fixture(autouse=True)
def analysing_once(monkeypatch, analyses):
    """These tests index a few images hundreds of times. The same pixels and settings give the same answer."""
    analyse = examiner.analyse

    def remembered(picture, settings, **options):
        method = msgspec.json.encode([settings.analysis, settings.paper, settings.thumbnail])
        key = hashlib.sha256(picture.pixels.tobytes()).digest(), picture.width, picture.height, method
        if key not in analyses:
            analyses[key] = analyse(picture, settings, **options)
        return analyses[key]

    monkeypatch.setattr(examiner, "analyse", remembered)


@pytest.fixture
def no_relating(monkeypatch):
    """Leaves out the costliest step of a small night, for tests that are only about files and their rows."""
    monkeypatch.setattr(run, "relate", lambda *arguments, **options: [])


@pytest.fixture
def shelf(tmp_path, client):
    yield Shelf(tmp_path, client)
    # A run that stopped may have left a task running, which must not meet the next test's patches.
    client.submit(int, pure=False).result()


@pytest.fixture
def small_parts(monkeypatch):
    monkeypatch.setattr(parts, "ROWS_PER_PART", 2)


@pytest.fixture
def before_decoding(monkeypatch):
    """Sets a function that the in-process worker calls with a file's bytes, just before it decodes them."""
    read_picture = examiner.read_picture

    def install(hook):
        def hooked(file, **options):
            hook(file.read())
            return read_picture(file, **options)

        monkeypatch.setattr(examiner, "read_picture", hooked)

    return install


@pytest.fixture
def opened(monkeypatch):
    """The paths of the masters that the in-process worker opens."""
    paths, open_master = [], Archive.open
    monkeypatch.setattr(Archive, "open", lambda self, path: paths.append(path) or open_master(self, path))
    return paths


@pytest.fixture
def no_stamps(monkeypatch):
    """Hides every inode and ctime, as decay on the disk itself does, and as some file systems do."""
    monkeypatch.setattr(listing, "local_state", lambda stat: local_state(stat)._replace(inode=0, revision=1))


@pytest.fixture
def faulty_environment():
    """In which worker processes obey the files that `faults` describes."""
    return os.environ | {
        "DASK_DISTRIBUTED__WORKER__PRELOAD": repr([str(Path(__file__).with_name("faults.py"))])
    }
