import errno
import os

import pytest

from archive_lattice.archive.location import Archive
from archive_lattice.catalogue.folder import OutFolder
from archive_lattice.pipeline.plan import scan as scanning
from archive_lattice.settings import FileSettings, SettingsError
from tests.pipeline.shelf import counts


def scan(shelf, **settings):
    return scanning.scan(Archive.at(shelf.archive), OutFolder(shelf.out), FileSettings(**settings))


def paths(shelf, **settings):
    return scan(shelf, **settings).files["path"].to_pylist()


def test_sidecars_are_skipped_and_unreadable_formats_counted(shelf, monkeypatch):
    monkeypatch.setattr(scanning, "FILES_PER_CHUNK", 2)
    images = ["A.TIF", "b.JpEg", "folder.jpg/c.png"]
    others = [
        "._A.TIF",
        "A.xmp",
        "Thumbs.db",
        "@eaDir/A.TIF/thumb.jpg",
        ".trash/d.jpg",
        "1.CR2",
        "2.cr2",
        "3.pdf",
    ]
    for name in images + others:
        shelf.put(name, b"")
    os.mkfifo(shelf.archive / "pipe.jpg")
    assert paths(shelf) == images
    assert scan(shelf).unsupported == {"cr2": 2, "pdf": 1}


def test_odd_names_are_indexed_and_stay_apart(shelf):
    plain = [
        "L'Œuvre_(1915).jpg",
        "a.jpg[1].png",
        "line\nbreak/ x .png",
        "100%25.png",
        "back\\slash.png",
        "-*?.png",
    ]
    shelf.fill(*plain, os.fsdecode(b"caf\xe9/\xff.png"), "caf\\xE9/\\xFF.png")
    assert counts(shelf.index()) == {"analysed": 8}
    assert set(shelf.rows()) == {*plain, "caf\\xE9/\\xFF.png", "caf\\x5CxE9/\\x5CxFF.png"}
    assert counts(shelf.index()) == {"unchanged": 8}


def test_links_are_followed_but_never_round_in_a_circle(shelf, tmp_path):
    for outside in (tmp_path / "outside", shelf.out):
        outside.mkdir()
        (outside / "far.png").touch()
    shelf.put("real/a.png", b"")
    links = {
        "alias": "real",
        "real/up": "..",
        "real/around": "../..",
        "self.png": "self.png",
        "dangling.png": "nowhere",
        "linked.png": "real/a.png",
        "mount": tmp_path / "outside",
        "mount again": tmp_path / "outside",
        "mount/loop": ".",
        "mount/home": shelf.archive,
        "results": shelf.out,
    }
    for name, target in links.items():
        (shelf.archive / name).symlink_to(target)
    assert paths(shelf) == ["linked.png", "mount/far.png", "real/a.png"]
    assert scan(shelf).unreadable == {}


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"include": ["*.tif"]}, ["a.TIF", "masters/b.tif", "masters/drafts/d.tif"]),
        ({"include": ["masters"], "exclude": ["drafts/"]}, ["masters/b.tif", "masters/c.jpg"]),
        ({"include": ["masters/*.tif"]}, ["masters/b.tif"]),
        ({"include": ["masters/**/*.tif"]}, ["masters/b.tif", "masters/drafts/d.tif"]),
        ({"include": ["*.tif"], "exclude": ["/drafts", "./a.*", "[b]*"]}, ["masters/drafts/d.tif"]),
        ({"exclude": ["masters/**"]}, ["a.TIF"]),
    ],
)
def test_globs(shelf, settings, expected):
    for name in ("a.TIF", "masters/b.tif", "masters/c.jpg", "masters/drafts/d.tif"):
        shelf.put(name, b"")
    assert paths(shelf, **settings) == expected


def test_a_glob_may_be_typed_on_windows_for_a_folder_named_on_macos(shelf):
    shelf.put("soie/de\u0301tails/a.png", b"")
    assert paths(shelf, exclude=["soie\\détails"]) == []


def test_a_bad_glob_is_named(shelf):
    with pytest.raises(SettingsError, match=r"files.exclude.*\*\*.tif"):
        paths(shelf, exclude=["**.tif"])


def test_an_unreadable_folder_does_not_make_its_files_missing(shelf, monkeypatch):
    shelf.fill("locked/a.png", "locked/deep/b.png", "locked/c.png", "locked too/d.png", "e.png")
    shelf.index()
    shelf.remove("locked too/d.png")
    scandir = os.scandir

    def refusing(path):  # permissions would not stop a test that runs as root
        if str(path).endswith("locked"):
            raise PermissionError(errno.EACCES, "Permission denied")
        return scandir(path)

    monkeypatch.setattr(os, "scandir", refusing)
    report = shelf.index()
    assert (report.unreadable, report.exit_code) == ({"locked": "Permission denied"}, 3)
    assert [path for path, status in shelf.column("status").items() if status != "ok"] == ["locked too/d.png"]
