"""The corrections of format 2 keep their history, even on an image that is now found to be a page."""

from archive_lattice import Catalogue
from archive_lattice.curation.corrections import Corrections
from tests.book import PAGE


def test_each_decision_stands_and_can_be_undone_when_pieces_are_found(format_2, closed_book):
    corrections = Corrections(format_2.out)
    stored = {row["path"]: row for row in Catalogue(format_2.out).query("FROM stored").to_pylist()}
    untouched = corrections.file.read_bytes()
    before = {path: corrections.history(row) for path, row in stored.items()}
    assert [decision.review for decision in before["undone.png"].decisions] == ["irregular", "undo"]
    assert corrections.file.read_bytes() == untouched

    def as_page(path):
        identity = {name: stored[path][name] for name in ("path", "image_hash", "sha256")}
        return closed_book.stored(PAGE) | identity

    for path, pieces in ("irregular.png", 3), ("prints/redrawn.png", 0), ("prints/confirmed.png", 0):
        folded, shown = corrections.fold(as_page(path)), format_2.shown[path]
        for name in "review", "kind", "t1_x", "t2_y", "thumbnail", "signature":
            assert folded[name] == shown[name]
        assert len(folded["pieces"] or ()) == pieces and corrections.history(folded) == before[path]
        corrections.undo(folded, curator="Ada")
        undone = corrections.fold(folded)
        assert (undone["review"], undone["t1_x"], len(undone["pieces"])) == (None, as_page(path)["t1_x"], 3)
