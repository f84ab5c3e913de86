import shlex
from dataclasses import replace
from functools import partial

import pytest
from typer.testing import CliRunner

from archive_lattice import Catalogue, index, synthetic
from archive_lattice.cli import app
from archive_lattice.cli.demo_archive import ITEMS
from archive_lattice.errors import ArchiveLatticeError

KINDS = {"stripes": "one_way", "hangings": "deformed", "one-offs": "irregular"}


def run(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


def test_the_demo_indexes_its_archive_suggests_what_works_and_can_be_run_again(client, tmp_path, monkeypatch):
    monkeypatch.setattr("archive_lattice.pipeline.run.index", partial(index, client=client))
    monkeypatch.setattr("archive_lattice.design.registration.CHART_SAMPLES", 100)
    # The last item is a master of 20 megapixels, which would take most of the time.
    small = partial(synthetic.pattern, 260, 200, synthetic.half_drop(44, 60))
    monkeypatch.setattr(
        "archive_lattice.cli.demo_archive.ITEMS", (*ITEMS[:-1], replace(ITEMS[-1], draw=small))
    )
    folder = tmp_path / "my demo"
    first = run("demo", folder)
    assert first.exit_code == 0 and f"{len(ITEMS)} analysed" in first.stdout

    rows = Catalogue(folder / "out").query("SELECT path, kind, title FROM images").to_pylist()
    assert {row["path"]: (row["title"], row["kind"]) for row in rows} == {
        item.path: (item.title, KINDS.get(item.path.split("/")[0], "regular")) for item in ITEMS
    }
    *commands, last = (shlex.split(line)[1:] for line in first.stdout.splitlines() if "lattice " in line)
    assert last == ["browse", str(folder / "out")]
    answers = [run(*command) for command in commands]
    assert [answer.exit_code for answer in answers] == [0] * 7
    assert commands[0][-1] == "Blue 1930s half-drop florals"
    assert [line.split()[0] for line in answers[0].stdout.splitlines()[2:]] == [
        "dress-fabrics/cornflower.jpg"
    ]
    assert [line.split()[1] for line in answers[2].stdout.splitlines()[2:]] == list("123456")

    records = folder / "records.csv"
    records.write_text(records.read_text().replace("Meadow", "My own title"))
    assert f"{len(ITEMS)} unchanged" in run("demo", folder).stdout
    assert "My own title" in records.read_text()


def test_a_folder_in_use_is_left_alone(tmp_path):
    (tmp_path / "master.tif").write_text("irreplaceable")
    for folder in (tmp_path, tmp_path / "master.tif"):
        with pytest.raises(ArchiveLatticeError, match="already in use"):
            run("demo", folder)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["irreplaceable"]
