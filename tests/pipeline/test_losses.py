"""A share, folder or link that has gone is reported every night, and spared until somebody accepts it."""

import errno
import os
import shutil

import pyarrow.parquet as pq
import pytest

from archive_lattice.archive.location import Archive, ArchiveError
from archive_lattice.pipeline.plan.losses import is_mass_loss
from archive_lattice.pipeline.prune import prune
from archive_lattice.pipeline.status import read_status
from archive_lattice.settings import RunSettings, Settings
from tests.pipeline.shelf import counts, image_bytes

pytestmark = pytest.mark.usefixtures("no_relating")


@pytest.fixture
def shares(shelf, tmp_path):
    """Three shares of two files each. `wool` is a link to tmp_path/nas."""
    (tmp_path / "nas").mkdir()
    (shelf.archive / "wool").symlink_to(tmp_path / "nas")
    shelf.fill(*(f"{share}/{name}" for share in ("lace", "silk", "wool") for name in ("a.png", "box/b.png")))
    shelf.index()
    return shelf


def empty(folder):
    shutil.rmtree(folder)
    folder.mkdir()


def pruned_rows(shelf):
    return prune(shelf.out, older_than_days=0).rows


@pytest.mark.parametrize("acceptance", [{"accept": "wool"}, {"allow_missing": True}])
@pytest.mark.parametrize("lose", [empty, shutil.rmtree], ids=["emptied", "link left dangling"])
def test_a_lost_share_is_spared_until_the_loss_is_accepted(shares, tmp_path, lose, acceptance):
    lose(tmp_path / "nas")
    shares.remove("lace/a.png")
    for report in shares.index(dry_run=True), shares.index(), shares.index(accept="silk"):
        assert (report.exit_code, report.unaccepted_losses) == (3, {"wool": 2})
    assert (pruned_rows(shares), read_status(shares.out).unaccepted_losses) == (1, {"wool": 2})
    assert shares.index(**acceptance).exit_code == 0
    assert pruned_rows(shares) == 2
    assert shares.index().exit_code == 0


def test_a_share_that_comes_back_ends_the_alarm(shares, tmp_path):
    before = shares.rows()
    (tmp_path / "nas").rename(tmp_path / "unmounted")
    assert shares.index().broken_links == {"wool": str(tmp_path / "nas")}
    (tmp_path / "unmounted").rename(tmp_path / "nas")
    report = shares.index()
    assert (counts(report), report.exit_code, shares.rows()) == ({"unchanged": 6}, 0, before)


def test_a_file_saved_into_the_empty_mount_point_hides_nothing(shares):
    empty(shares.archive / "silk")
    shares.put("silk/new.png", 9)
    for _ in range(2):
        assert shares.index().unaccepted_losses == {"silk/box": 1, "silk": 1}
    assert pruned_rows(shares) == 0


def test_a_folder_that_loses_most_of_its_files_is_a_loss_too(shelf):
    for number in range(140):
        shelf.put(f"{'silk' if number < 14 else 'wool'}/{number}.png", b"%d" % number)
    shelf.index()
    shelf.remove(*(f"silk/{number}.png" for number in range(12)))
    assert shelf.index().unaccepted_losses == {"silk": 12}
    shutil.rmtree(shelf.archive / "wool")
    with pytest.raises(ArchiveError, match="all of wool/"):
        shelf.index()
    assert shelf.index(accept="wool").unaccepted_losses == {"silk": 12}


def test_a_deleted_file_and_an_excluded_folder_need_nobody(shares):
    shares.remove("lace/a.png")
    report = shares.index(Settings(files={"exclude": ["silk/"]}))
    assert (report.missing, report.exit_code, pruned_rows(shares)) == (3, 0, 3)


def test_a_loss_that_format_1_passed_over_is_spared(shares):
    empty(shares.archive / "silk")
    shares.remove("lace/a.png")
    shares.index()
    for part in shares.parts():
        pq.write_table(pq.read_table(part).drop_columns("loss_accepted"), part)
    assert prune(shares.out, older_than_days=0, dry_run=True).rows == 1
    assert shares.index().unaccepted_losses == {"silk": 2}
    assert pruned_rows(shares) == 1


@pytest.mark.parametrize(
    ("gone", "known", "share", "stops"),
    [
        (101, 1000, None, True),
        (100, 1000, None, False),
        (10, 40, None, False),
        (3, 4, None, True),
        (1, 40, 0, True),
    ],
)
def test_how_much_may_go_at_once(gone, known, share, stops):
    assert is_mass_loss(gone, known, RunSettings().max_missing_share if share is None else share) == stops


def test_a_broken_link_to_a_master_is_reported_until_it_is_accepted(shelf):
    shelf.fill("a.png")
    links = {"b.tif": "nowhere", "circle.tif": "circle.tif", "notes.txt": "nowhere", "draft.tif": "nowhere"}
    for name, target in links.items():
        (shelf.archive / name).symlink_to(target)
    report = shelf.index(Settings(files={"exclude": ["draft*"]}))
    assert (report.broken_links, report.exit_code) == ({"b.tif": "nowhere", "circle.tif": "circle.tif"}, 3)
    shelf.index(accept="b.tif")
    assert list(shelf.index().broken_links) == ["circle.tif"]


def test_the_row_behind_a_broken_link_is_spared(shares, tmp_path):
    (tmp_path / "master.png").write_bytes(image_bytes(9))
    (shares.archive / "linked.png").symlink_to(tmp_path / "master.png")
    shares.index()
    (tmp_path / "master.png").unlink()
    assert (shares.index().unaccepted_losses, pruned_rows(shares)) == ({"linked.png": 1}, 0)


def fail_within(monkeypatch, owner, name, folder, code):
    function = getattr(owner, name)

    def failing(*arguments):
        if folder in str(arguments[-1]):
            raise OSError(code, os.strerror(code))
        return function(*arguments)

    monkeypatch.setattr(owner, name, failing)


def test_a_worker_that_lacks_a_share_is_an_error_that_names_it(shelf, monkeypatch):
    shelf.fill("a.png", "nas/silk/1/b.png", "nas/silk/2/c.png", "z.png")
    with (
        monkeypatch.context() as patch,
        pytest.raises(ArchiveError, match=r"worker does not see \S+/nas/silk as"),
    ):
        fail_within(patch, Archive, "open", "silk", errno.ENOENT)
        shelf.index()
    assert sorted(shelf.rows()) == ["a.png", "z.png"]
    assert "nas/silk" in read_status(shelf.out).last_run.error


@pytest.mark.parametrize("leaves", ["an empty folder", "errors"])
def test_a_share_that_drops_during_the_run_is_named_and_its_rows_are_left(
    shares, before_decoding, monkeypatch, leaves
):
    def drop(content):
        if leaves == "errors":
            fail_within(monkeypatch, Archive, "open", "silk/", errno.ESTALE)
            fail_within(monkeypatch, os, "scandir", "archive/silk", errno.ESTALE)
        else:
            empty(shares.archive / "silk")

    before_decoding(lambda content: content == image_bytes(0) and drop(content))
    with pytest.raises(ArchiveError, match="archive/silk went away"):
        shares.index(Settings(thumbnail={"size": 32}))
    assert set(shares.column("status").values()) == {"ok"}
    assert read_status(shares.out).last_run.analysed == 4
