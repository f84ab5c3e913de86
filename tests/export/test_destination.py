from concurrent.futures import ThreadPoolExecutor, wait

from archive_lattice.export.destination import Destination
from archive_lattice.export.files import Delivery


def test_a_killed_exports_files_are_withdrawn_by_the_next(sampler, tmp_path, monkeypatch):
    out_folder = sampler.catalogue.out_folder
    with monkeypatch.context() as killed:
        killed.setattr(Destination, "__exit__", lambda self, *error: self._notes.close())
        with Destination(tmp_path, out_folder, "test") as destination:
            destination.write("secret/a.png", b"withdrawn later")
    (tmp_path / "secret" / f".{'0' * 32}.staged").write_bytes(b"half written")
    with Destination(tmp_path, out_folder, "test") as destination:
        assert destination.keep_only(()) == ["secret/a.png"]
    assert [file.name for file in tmp_path.iterdir()] == [".archive-lattice-test.json"]


def test_two_exports_into_one_folder_take_turns(sampler, tmp_path):
    first, second = (Destination(tmp_path, sampler.catalogue.out_folder, "test") for _ in range(2))

    def export_nothing():
        with second:
            return second.keep_only(())

    with ThreadPoolExecutor(1) as thread:
        with first:
            withdrawn = thread.submit(export_nothing)
            assert not wait([withdrawn], timeout=0.2).done
            first.write("a.png", b"written meanwhile")
        assert withdrawn.result() == ["a.png"]


def test_an_edited_file_is_neither_replaced_nor_withdrawn_but_is_named_each_time(sampler, tmp_path):
    def export(files):
        with Destination(tmp_path, sampler.catalogue.out_folder, "test") as destination:
            delivery = Delivery(sampler.catalogue, destination)
            for name, content in files.items():
                delivery.put(name, content)
            delivery.withdraw_all_but(delivery.current)
        return delivery.report

    export({"a.json": b"ours"})
    (tmp_path / "a.json").write_text("edited")
    (failure,) = export({"a.json": b"newer"}).failures
    assert "left alone" in failure
    for _ in range(2):
        assert "a.json has been edited" in export({}).failures[0]
    assert (tmp_path / "a.json").read_text() == "edited"
    (tmp_path / "a.json").unlink()
    assert export({}).failures == []


def test_a_file_is_not_withdrawn_under_its_old_name_where_case_does_not_count(sampler, tmp_path):
    (tmp_path / "florals").mkdir()
    if not (tmp_path / "Florals").exists():
        (tmp_path / "Florals").symlink_to("florals")
    for name in "Florals/a.png", "florals/a.png":
        with Destination(tmp_path, sampler.catalogue.out_folder, "test") as destination:
            destination.write(name, b"tile")
            assert destination.keep_only([name]) == []
        assert destination.names == {name} and (tmp_path / name).exists()
