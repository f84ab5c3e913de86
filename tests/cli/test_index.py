"""`index`, `status` and `prune` as an operator sees them."""

import json
import os
import pty
import shutil
import subprocess
import sys
from contextlib import suppress

import pytest

from tests.pipeline.shelf import Shelf


@pytest.fixture
def shelf(tmp_path, client):
    shelf = Shelf(tmp_path, client)
    shelf.fill("a.png", "b.png", "silk/c.png")
    shelf.index()
    return shelf


def test_a_night_with_trouble(shelf, cli):
    shutil.rmtree(shelf.archive / "silk")
    shelf.put("a.png", b"overwritten")
    shelf.put("\x1b[2Jnew.png", b"")
    shelf.put("scan.cr2", b"")
    done = cli("index", shelf.out)
    assert (done.returncode, done.stderr) == (3, "")
    for text in ("1 missing, 2 failed", "Sound before", "silk/ (1 file)", "1 .cr2", "\\x1b[2Jnew.png"):
        assert text in done.stdout

    status = cli("status", shelf.out).stdout
    for text in ("4 rows (1 ok, 2 failed, 1 missing)", "regular", "1 × the file is empty", "silk/ (1 file)"):
        assert text in status
    status = json.loads(cli("status", shelf.out, "--json").stdout)
    assert (status["by_kind"], status["damaged_masters"]) == ({"regular": 1}, 1)
    report = max((shelf.out / "runs").glob("*.json"))
    assert json.loads(report.read_text()) == status["last_run"]
    assert "Missing: silk/c.png" in report.with_suffix(".log").read_text()

    assert "nobody has accepted" in cli("prune", shelf.out, "--older-than", "0").stdout
    assert cli("index", shelf.out, "--accept", "silk/").returncode == 0
    assert "Kept 1 row missing" in cli("prune", shelf.out).stdout
    assert "Removed 1 row" in cli("prune", shelf.out, "--older-than", "0").stdout


def test_a_quiet_night_in_a_moved_archive_imports_no_dask(shelf, command):
    moved = shelf.archive.rename(shelf.archive.with_name("moved"))
    arguments = [
        sys.executable,
        "-X",
        "importtime",
        command,
        "index",
        shelf.out,
        "--archive",
        moved,
        "--json",
    ]
    done = subprocess.run(arguments, capture_output=True, text=True, check=True)
    report = json.loads(done.stdout)
    assert [report[name] for name in ("analysed", "unchanged", "moved", "missing", "failed")] == [
        0,
        3,
        0,
        0,
        0,
    ]
    imported = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "pyarrow" in imported
    assert not imported & {"dask", "distributed", "cv2", "zarr", "duckdb"}


def test_a_terminal_gets_a_progress_bar(shelf, command):
    shelf.put("new.png", 9)
    screen, terminal = pty.openpty()
    environment = os.environ | {"TERM": "xterm"}
    with subprocess.Popen(
        [command, "index", shelf.out], stderr=terminal, stdout=subprocess.PIPE, env=environment
    ):
        os.close(terminal)
        shown = b""
        with suppress(OSError):  # how Linux says that the other end has closed
            while chunk := os.read(screen, 4096):
                shown += chunk
    os.close(screen)
    assert b"Indexing" in shown
    assert b"left" in shown


@pytest.mark.parametrize(
    ("arguments", "code", "message"),
    [
        (["index", "empty", "out"], 1, "--allow-missing"),
        (["index", "archive"], 2, "index ARCHIVE OUT"),
        (["index", "archive", "out", "--archive", "moved"], 2, "Give the archive"),
        (["index", "archive", "s3://bucket/out"], 2, "local or mounted"),
        (["index", "archive", "out", "--config", "typo.toml"], 2, "`sise`"),
        (["index", "archive", "typo.toml"], 2, "typo.toml"),
        (["status", "empty"], 1, "holds no catalogue"),
    ],
)
def test_mistakes_get_a_sentence_and_an_exit_code(shelf, cli, tmp_path, arguments, code, message):
    (tmp_path / "empty").mkdir()
    (tmp_path / "typo.toml").write_text("[thumbnail]\nsise = 100")
    done = cli(*arguments, cwd=tmp_path)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (code, "", 1)
    assert message in done.stderr
