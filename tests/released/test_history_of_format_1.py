"""The corrections of format 1 become the start of the history."""

from archive_lattice import Catalogue
from archive_lattice.curation.corrections import KEY_COLUMNS, Corrections


def test_each_correction_becomes_a_decision_that_anyone_can_undo(format_1):
    corrections, catalogue = Corrections(format_1.out), Catalogue(format_1.out)
    stored = {row["path"]: row for row in catalogue.query("FROM stored").to_pylist()}
    untouched = corrections.file.read_bytes()
    before = {path: corrections.history(row) for path, row in stored.items()}
    assert corrections.forgotten(catalogue.query("FROM stored").select(KEY_COLUMNS)) == []
    assert corrections.file.read_bytes() == untouched
    for path, history in before.items():
        assert (history.standing and history.standing.review) == format_1.shown[path]["review"]
        assert all(decision.made_at and decision.curator is None for decision in history.decisions)

    path = "prints/redrawn.png"
    corrections.record(stored[path], "confirmed", curator="Ada", seen=before[path].standing.number)
    corrections.undo(stored[path], curator="Ada")
    for row in catalogue.query("FROM images").to_pylist():
        assert format_1.shown[row["path"]].items() <= row.items()
        assert corrections.history(row).not_undone == before[row["path"]].not_undone

    corrections.undo(stored[path], curator="Ben")
    (row,) = catalogue.find(text=path).to_pylist()
    assert (row["review"], row["t1_x"]) == (None, format_1.shown[path]["model_t1_x"])
