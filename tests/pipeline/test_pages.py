"""A page's pieces are counted and measured, and stay with its content."""

import io
from functools import cache

import pytest
from PIL import Image

from archive_lattice import Settings, analyse_all
from archive_lattice.catalogue import ledger_cache
from archive_lattice.cli.summary import run_lines
from archive_lattice.synthetic.pages import page
from tests.pipeline.shelf import counts, without

SETTINGS = Settings(thumbnail={"size": 48}, scale={"folders": {"book": 25.4}})


@cache
def page_bytes():
    file = io.BytesIO()
    Image.fromarray(page(600, 500, (2, 1), seed=1).pixels).save(file, "BMP")
    return file.getvalue()


@pytest.fixture
def book(shelf):
    shelf.put("book/page.bmp", page_bytes())
    shelf.put("book/cloth.png", 0)
    return shelf


def test_pieces_are_reported_have_centimetres_and_come_from_analyse_all_too(book):
    report = book.index(SETTINGS)
    assert (report.analysed, report.pages, report.pieces) == (2, 1, 3)
    assert "Among those analysed: 1 page with 3 pieces." in run_lines(report)
    rows = book.rows()
    assert rows["book/cloth.png"]["pieces"] is None
    repeating = [piece for piece in rows["book/page.bmp"]["pieces"] if piece["repeat_width_px"]]
    assert repeating
    for piece in repeating:
        assert piece["repeat_width_cm"] == pytest.approx(piece["repeat_width_px"] / 10)
    for row in analyse_all(book.archive, SETTINGS).compute(scheduler="sync"):
        assert without(row, "indexed_at") == without(rows[row["path"]], "indexed_at")


def test_pieces_follow_a_move_and_a_copy_and_take_the_scale_of_their_new_place(
    book, small_parts, monkeypatch
):
    monkeypatch.setattr(ledger_cache, "PARTS_PER_BUNDLE", 1)
    book.index(SETTINGS)
    before = book.column("pieces")["book/page.bmp"]
    book.move("book/page.bmp", "book/folio 1.bmp")
    book.put("loose/page.bmp", page_bytes())
    report = book.index()
    assert (counts(report), report.pages) == ({"moved": 1, "copied": 1, "unchanged": 1}, 0)
    after = book.column("pieces")
    assert after["book/folio 1.bmp"] == before
    assert after["loose/page.bmp"] == [piece | {"scale_source": "duplicate"} for piece in before]
    assert [file.name for file in (book.out / "ledger").iterdir()] == ["bundle-0000.parquet"]
