import shutil

import pytest
from PIL import Image

from archive_lattice.errors import UsageError
from archive_lattice.export.files import file_name
from archive_lattice.export.thumbnails import write_thumbnails
from tests.sampler import BLUE_ROSE, CHECK, PAINTING, ROSE, snapshot

FLORALS = {"folder": ["florals"]}


def test_files_mirror_the_archive_and_only_changes_are_redone(scratch, tmp_path):
    folder = tmp_path / "thumbnails"
    assert write_thumbnails(scratch.catalogue, folder, FLORALS).written == 2
    assert sorted(file.name for file in (folder / "florals").iterdir()) == ["rose.png.jpg", "rose.tif.jpg"]
    scratch.review(ROSE, "irregular")
    report = write_thumbnails(scratch.catalogue, folder, {})
    assert (report.written, report.unchanged, report.failures) == (5, 1, [])
    assert (folder / f"{ROSE}.jpg").read_bytes() == scratch.row(ROSE)["thumbnail"]["bytes"]
    (folder / f"{CHECK}.jpg").unlink()
    assert write_thumbnails(scratch.catalogue, folder, {}).written == 1


def test_each_piece_has_a_file_until_it_is_deleted(book, sampler, tmp_path):
    assert write_thumbnails(book.catalogue, tmp_path, {"text": [BLUE_ROSE]}).written == 3
    for piece in book.row(BLUE_ROSE)["pieces"]:
        file = tmp_path / f"{BLUE_ROSE}.piece-{piece['piece']}.jpg"
        assert file.read_bytes() == piece["thumbnail"]["bytes"]
    assert write_thumbnails(sampler.catalogue, tmp_path, {"text": [CHECK]}).withdrawn == 0
    assert write_thumbnails(sampler.catalogue, tmp_path, FLORALS).withdrawn == 2
    assert sorted(file.name for file in (tmp_path / "florals").iterdir()) == ["rose.png.jpg", "rose.tif.jpg"]


@pytest.mark.parametrize(("size", "expected"), [(20, (20, 16)), (150, (150, 120)), (999, (200, 160))])
def test_any_size_is_made_but_never_by_enlarging(sampler, tmp_path, size, expected):
    write_thumbnails(sampler.catalogue, tmp_path, {"text": [PAINTING]})
    write_thumbnails(sampler.catalogue, tmp_path, {"text": [PAINTING]}, size=size)
    with Image.open(tmp_path / f"{PAINTING}.jpg") as image:
        assert image.size == expected


def test_only_a_larger_size_needs_the_masters(scratch, tmp_path):
    shutil.rmtree(scratch.archive)
    assert write_thumbnails(scratch.catalogue, tmp_path / "small", FLORALS, size=32).written == 2
    failures = write_thumbnails(scratch.catalogue, tmp_path / "large", FLORALS, size=200).failures
    assert len(failures) == 2 and "Cannot read florals/rose.png" in failures[0]


def test_a_users_own_and_edited_files_are_left_alone(sampler, tmp_path):
    write_thumbnails(sampler.catalogue, tmp_path, {"text": [CHECK]})
    mine = [tmp_path / f"{CHECK}.jpg", tmp_path / f"{PAINTING}.jpg", tmp_path / "florals"]
    for file in mine:
        file.write_text("mine")
    report = write_thumbnails(sampler.catalogue, tmp_path, {}, size=32)
    assert (report.written, len(report.failures)) == (2, 4)
    assert [file.read_text() for file in mine] == ["mine"] * 3


def test_nothing_is_written_into_the_archive_or_the_catalogue(scratch, tmp_path):
    before, folder = snapshot(scratch.root), tmp_path / "thumbnails"
    (tmp_path / "link").symlink_to(scratch.archive)
    for forbidden in scratch.archive / "new", scratch.out / "catalogue", tmp_path / "link":
        with pytest.raises(UsageError, match="is inside the"):
            write_thumbnails(scratch.catalogue, forbidden, {})
    folder.mkdir()
    (folder / "florals").symlink_to(scratch.archive / "florals")
    assert len(write_thumbnails(scratch.catalogue, folder, FLORALS).failures) == 2
    assert snapshot(scratch.root) == before


def test_the_longest_names_stay_apart_and_fit():
    first, second = (file_name(f"a/{'é' * 125}{end}.tif", 12, ".jpg") for end in "12")
    assert first != second and len(first.encode()) <= 255
