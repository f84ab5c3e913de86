"""An OUT on an SMB share, whose system calls answer otherwise than a local disk's."""

import errno
import fcntl
import os
import stat

import pytest

from archive_lattice.catalogue.folder import CatalogueError, OutFolder
from archive_lattice.catalogue.lock import is_locked
from tests.pipeline.shelf import counts

pytestmark = pytest.mark.usefixtures("no_relating")


def fail_to_sync_folders(monkeypatch, code):
    def fsync(descriptor):
        if stat.S_ISDIR(os.fstat(descriptor).st_mode):
            raise OSError(code, os.strerror(code))

    monkeypatch.setattr(os, "fsync", fsync)


@pytest.mark.parametrize("code", [errno.EINVAL, errno.ENOTSUP])
def test_folders_that_cannot_be_synced_are_no_fault(shelf, monkeypatch, code):
    shelf.fill("a.png")
    fail_to_sync_folders(monkeypatch, code)
    assert counts(shelf.index()) == {"analysed": 1}


def test_a_sync_that_really_fails_stops_the_run(shelf, monkeypatch):
    fail_to_sync_folders(monkeypatch, errno.EIO)
    with pytest.raises(CatalogueError, match="Input/output error"):
        shelf.index()


def test_a_lock_that_is_refused_is_held_by_another_run(shelf, monkeypatch):
    def refuse(file, mode):
        raise OSError(errno.EACCES, os.strerror(errno.EACCES))

    monkeypatch.setattr(fcntl, "flock", refuse)
    with pytest.raises(CatalogueError, match="Another run"):
        shelf.index()
    assert is_locked(OutFolder(shelf.out))
