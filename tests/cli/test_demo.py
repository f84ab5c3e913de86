import shlex

import pytest
from typer.testing import CliRunner

from archive_lattice import Catalogue
from archive_lattice.cli import app
from archive_lattice.cli.demo_archive import PIECES
from archive_lattice.errors import ArchiveLatticeError

KINDS = {"stripes": "one_way", "hangings": "deformed", "one-offs": "irregular"}


def run(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


def test_the_demo_indexes_its_archive_suggests_what_works_and_can_be_run_again(tmp_path):
    folder = tmp_path / "my demo"
    first = run("demo", folder)
    assert first.exit_code == 0 and f"{len(PIECES)} analysed" in first.stdout

    rows = Catalogue(folder / "out").query("SELECT path, kind, title FROM images").to_pylist()
    assert {row["path"]: (row["title"], row["kind"]) for row in rows} == {
        piece.path: (piece.title, KINDS.get(piece.path.split("/")[0], "regular")) for piece in PIECES
    }
    *commands, last = (shlex.split(line)[1:] for line in first.stdout.splitlines() if "lattice " in line)
    assert last == ["browse", str(folder / "out")]
    assert [run(*command).exit_code for command in commands] == [0, 0, 0, 0]

    records = folder / "records.csv"
    records.write_text(records.read_text().replace("Meadow", "My own title"))
    assert f"{len(PIECES)} unchanged" in run("demo", folder).stdout
    assert "My own title" in records.read_text()


def test_a_folder_in_use_is_left_alone(tmp_path):
    (tmp_path / "master.tif").write_text("irreplaceable")
    for folder in (tmp_path, tmp_path / "master.tif"):
        with pytest.raises(ArchiveLatticeError, match="already in use"):
            run("demo", folder)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["irreplaceable"]
