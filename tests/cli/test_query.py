import json
import os
import subprocess
import sys

import pytest

from archive_lattice.cli import main
from archive_lattice.errors import UsageError
from tests.query.commanding import run
from tests.sampler import BLUE_ROSE, PAINTING, ROSE, handmade


def rows(*arguments):
    return json.loads(run(*arguments, "--format", "json").stdout)


def test_filters_print_a_table_with_the_columns_they_mention(sampler):
    result = run(
        "query", sampler.out, "--layout", "brick", "--where", "maker=morris", "--max-repeat", "10.5cm"
    )
    header, _, *lines = result.stdout.splitlines()
    assert header.split()[-2:] == ["repeat_height_cm", "maker"]
    assert result.stderr == "2 rows\nPassed over 1 row whose scale is not known.\n"
    assert [line.split()[0] for line in lines] == [ROSE, BLUE_ROSE]


def test_pictures_are_printed_only_when_asked_for(sampler):
    for arguments in [], ["SELECT * FROM images"]:
        row = rows("query", sampler.out, *arguments)[0]
        assert "title" in row and not {"thumbnail", "preview", "signature"} & row.keys()
    for arguments in ["--columns", "path,thumbnail"], ["SELECT path, thumbnail FROM images"]:
        assert rows("query", sampler.out, *arguments)[0]["thumbnail"]["bytes"].startswith("/9j/")


def test_missing_files_are_shown_on_request_and_a_long_table_says_it_is_cut(tmp_path):
    handmade(tmp_path, [{"path": str(n), "status": "ok" if n else "missing"} for n in range(151)])
    assert [len(rows("query", tmp_path, *option)) for option in ([], ["--include-missing"])] == [150, 151]
    assert "The first 100 of 150 rows" in run("query", tmp_path).stderr
    assert "150 rows with no date" in run("query", tmp_path, "--years", "1930s").stderr


def test_mistakes_exit_with_2_and_an_absent_catalogue_with_1(sampler, tmp_path, monkeypatch, capsys):
    def exit_code(*arguments):
        monkeypatch.setattr(sys, "argv", ["archive-lattice", "query", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code

    assert exit_code(sampler.out, "SELECT knd FROM images") == 2
    assert capsys.readouterr() == ("", "Error: There is no column 'knd'. Did you mean kind?\n")
    assert exit_code(tmp_path) == 1


def test_a_question_in_the_wrong_place_is_pointed_to_search(sampler):
    assert "put --search before it" in str(run("query", sampler.out, "blue florals").exception)
    assert "--search also knows" in run("query", sampler.out, "--text", "blue florals").stderr


def test_a_query_with_corrections_imports_nothing_slow_and_is_utf_8_in_any_locale(scratch):
    scratch.review(ROSE, "irregular")
    command = [sys.executable, "-X", "importtime", "-c", "from archive_lattice.cli import main; main()"]
    arguments = ["query", scratch.out, "--kind", "irregular", "--format", "csv"]
    done = subprocess.run(
        command + arguments, capture_output=True, env=os.environ | {"PYTHONIOENCODING": "ascii"}
    )
    assert "Églantine" in done.stdout.decode()
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.decode().splitlines()}
    assert "duckdb" in imported and not imported & {"pandas", "dask", "cv2", "scipy", "zarr"}


def test_similar_prints_the_nearest(sampler):
    assert [row["path"] for row in rows("similar", sampler.out, ROSE, "--limit", 1)] == [BLUE_ROSE]


def test_thumbnails_exit_with_3_if_one_was_not_written(sampler, tmp_path):
    (tmp_path / f"{PAINTING}.jpg").write_text("mine")
    result = run("thumbnails", sampler.out, tmp_path)
    assert (result.exit_code, result.stdout) == (3, "5 written, 0 unchanged, 1 failed\n")


def test_empty_sql_and_a_file_for_a_folder_are_wrong_usage(sampler):
    assert isinstance(run("query", sampler.out, " ").exception, UsageError)
    assert isinstance(run("thumbnails", sampler.out, sampler.root / "records.csv").exception, UsageError)


def test_a_moved_archive_is_read_and_protected_in_its_new_place(scratch, tmp_path):
    moved = scratch.archive.rename(tmp_path / "moved")
    thumbnails = "thumbnails", scratch.out, tmp_path / "large", "--size", 200
    assert run(*thumbnails).exit_code == 3
    assert run(*thumbnails, "--archive", moved).exit_code == 0
    export = "browse", scratch.out, "--image-size", 200, "--archive", moved, "--export"
    assert run(*export, tmp_path / "site").exit_code == 0
    for place in moved, scratch.archive:
        assert "inside the archive" in str(run(*export, place / "site").exception)


def test_a_heading_that_collides_with_one_of_ours_still_names_the_record(tmp_path):
    handmade(tmp_path, [{"path": "a", "kind": "regular"}], [{"path": "a", "record_kind": "Silk"}])
    found = rows("query", tmp_path, "--where", "Kind=silk", "--columns", "kind,Kind")
    assert found == [{"kind": "regular", "record_kind": "Silk"}]
