"""Archives in zip and tar files, and on FTP and web servers that listen on loopback."""

import tarfile
import tempfile
import threading
import zipfile
from datetime import UTC, datetime
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import fsspec
import pytest
from pyftpdlib.authorizers import DummyAuthorizer
from pyftpdlib.handlers import FTPHandler
from pyftpdlib.ioloop import IOLoop
from pyftpdlib.servers import FTPServer

from archive_lattice import index
from archive_lattice.archive import fetch
from archive_lattice.archive.location import Archive, ArchiveError
from archive_lattice.archive.state import remote_state
from archive_lattice.errors import UsageError
from archive_lattice.pipeline.status import read_status
from tests.pipeline.shelf import counts, image_bytes

pytestmark = pytest.mark.usefixtures("no_relating")

PASSWORD = "s3cr@t:word"


def write_zip(file, members, year=2024):
    with zipfile.ZipFile(file, "w") as bundle:
        for name, seed in members.items():
            bundle.writestr(zipfile.ZipInfo(name, (year, 1, 2, 3, 4, 6)), image_bytes(seed, "BMP"))


def test_a_zip_with_folders(shelf, tmp_path, monkeypatch):
    members = {"a.bmp": 0, "sub/b.bmp": 1, "sub/sub/c.bmp": 2, "__MACOSX/sub/b.bmp": 1}
    write_zip(tmp_path / "scans.zip", members)
    monkeypatch.chdir(tmp_path)
    index("zip://::scans.zip", shelf.out, client=shelf.client)
    monkeypatch.chdir(shelf.archive)
    time = datetime(2024, 1, 2, 3, 4, 6, tzinfo=UTC)
    assert shelf.column("modified") == dict.fromkeys(["a.bmp", "sub/b.bmp", "sub/sub/c.bmp"], time)

    write_zip(tmp_path / "scans.zip", members | {"a.bmp": 3})  # Only its checksum shows the edit.
    assert counts(index(None, shelf.out, client=shelf.client)) == {"analysed": 1, "unchanged": 2}
    assert index(f"zip://sub::{tmp_path}/scans.zip", tmp_path / "other", dry_run=True).analysed == 2
    with pytest.raises(ArchiveError, match="does not exist"):
        index(f"zip://typo::{tmp_path}/scans.zip", tmp_path / "other", dry_run=True)


@pytest.mark.parametrize("top", [".", "scans"])
def test_a_tar_file(shelf, tmp_path, top):
    shelf.fill("a.png", "sub/b.png")
    with tarfile.open(tmp_path / "scans.tar", "w") as bundle:
        bundle.add(shelf.archive, top)
    index(f"tar://::{tmp_path}/scans.tar", shelf.out, client=shelf.client)
    assert shelf.column("status") == {f"{top}/a.png": "ok", f"{top}/sub/b.png": "ok"}


def test_a_temporary_folder_that_cannot_be_used_is_named(shelf, tmp_path, monkeypatch):
    write_zip(tmp_path / "scans.zip", {"a.bmp": 0})
    monkeypatch.setattr(fetch, "IN_MEMORY_BYTES", 0)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "absent"))
    (failure,) = index(f"zip://::{tmp_path}/scans.zip", shelf.out, client=shelf.client).failures
    assert "temporary folder" in failure.error


def test_a_web_server_is_refused_plainly(shelf):
    shelf.fill("a.png")
    handler = partial(SimpleHTTPRequestHandler, directory=shelf.archive)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.02]).start()
        try:
            with pytest.raises(ArchiveError, match="lists no sizes"):
                index(f"http://127.0.0.1:{server.server_port}/", shelf.out)
        finally:
            server.shutdown()


@pytest.fixture
def ftp_url(shelf):
    """The shelf's archive, at a URL that holds a password."""
    shelf.fill("a.png", "silk/b.png")
    authorizer = DummyAuthorizer()
    authorizer.add_user("ann", PASSWORD, str(shelf.archive))
    handler = type("Handler", (FTPHandler,), {"authorizer": authorizer, "auth_failed_timeout": 0})
    server, stop = FTPServer(("127.0.0.1", 0), handler, ioloop=IOLoop()), threading.Event()

    def serve():
        while not stop.is_set():
            server.ioloop.loop(timeout=0.01, blocking=False)
        server.close_all()

    thread = threading.Thread(target=serve)
    thread.start()
    yield f"ftp://ann:{PASSWORD}@127.0.0.1:{server.address[1]}/"
    stop.set()
    thread.join()
    fsspec.get_filesystem_class("ftp").clear_instance_cache()


def files_with(secret, out):
    return [file.name for file in out.rglob("*") if file.is_file() and secret.encode() in file.read_bytes()]


def test_an_ftp_server_gives_true_times_and_its_password_is_kept_nowhere(shelf, ftp_url, monkeypatch):
    report = index(ftp_url, shelf.out, client=shelf.client)
    assert (report.analysed, "does not keep the password" in report.warnings[0]) == (2, True)
    assert shelf.rows()["a.png"]["modified"].timestamp() == (shelf.archive / "a.png").stat().st_mtime
    for url in None, ftp_url.replace("word", "typo"), f"{ftp_url}absent":
        with pytest.raises(ArchiveError, match=r"ftp://ann@127\.0\.0\.1") as raised:
            index(url, shelf.out, client=shelf.client)
        assert "s3cr" not in str(raised.value)
    assert files_with("s3cr", shelf.out) == []

    monkeypatch.setitem(fsspec.config.conf, "ftp", {"password": PASSWORD})  # FSSPEC_FTP_PASSWORD sets this.
    shelf.put("a.png", 5)
    assert counts(index(None, shelf.out, client=shelf.client)) == {"analysed": 1, "unchanged": 1}


def test_a_password_that_format_1_stored_is_hidden_and_then_erased(shelf, ftp_url):
    public = index(ftp_url, shelf.out, client=shelf.client).archive
    for file in [shelf.out / "source.json", *(shelf.out / "runs").iterdir()]:
        file.write_text(file.read_text().replace(public, ftp_url))
    assert "s3cr" not in repr(read_status(shelf.out))
    assert counts(index(None, shelf.out)) == {"unchanged": 2}
    assert files_with("s3cr", shelf.out) == []


@pytest.mark.parametrize(
    ("address", "location"),
    [
        ("sftp://ann@example.org:pw@nas:22/a@b", "sftp://ann@example.org@nas:22/a@b"),
        ("zip://::ftp://ann:pw@nas/a.zip", "zip://::ftp://ann@nas/a.zip"),
        (
            "zip://::https://nas/a.zip?v=2&X-Amz-Signature=pw",
            "zip://::https://nas/a.zip?v=2&X-Amz-Signature=",
        ),
        ("ftp://nas:21/scans@2020", "ftp://nas:21/scans@2020"),
        ("github://museum:scans@main/silk", "github://museum:scans@main/silk"),
    ],
)
def test_only_secrets_are_left_out_of_a_location(address, location):
    assert Archive.at(address).location == location


def test_a_password_that_would_be_misread_is_refused_and_not_repeated():
    with pytest.raises(UsageError) as raised:
        Archive.at("ftp://ann:s3cr/et@nas/scans")
    assert "s3cr" not in str(raised.value)


@pytest.mark.parametrize(
    ("info", "seconds"),
    [
        ({"modify": "20231114221320.5"}, 1_700_000_000.5),
        ({"updated": "2023-11-14T22:13:20Z"}, 1_700_000_000),
        ({"mtime": 1_700_000_000}, 1_700_000_000),
        ({"modify": "Nov 14 22:13"}, None),
        ({"date_time": (1980, 0, 0, 0, 0, 0)}, None),
        ({"mtime": 1e18}, None),
        ({}, None),
    ],
)
def test_each_protocols_time_is_read_or_left_null(info, seconds):
    assert remote_state({"size": 1} | info).modified == (seconds and seconds * 10**6)
