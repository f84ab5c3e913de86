"""A catalogue of format 1 opens whole, and a night with today's code loses nothing of it."""

import pytest

from archive_lattice import Catalogue, Settings, index
from archive_lattice.pipeline.status import read_status

RECORD = ("title", "maker", "date")
ANSWER = ("review", "corrected", "kind", "t1_x", "t1_y", "t2_x", "t2_y")
# No run can make these rows again, since their masters are missing or damaged.
IRREPLACEABLE = ("lost/draped.png", "lost/corrected.png", "damaged.png")
CORRECTED = ("prints/redrawn.png", "prints/pending.png", "irregular.png", "lost/corrected.png")


def rows_of(out):
    return {row["path"]: row for row in Catalogue(out).query("FROM images").to_pylist()}


def only(row, names):
    return {name: row[name] for name in names}


def test_it_shows_every_value_that_it_did_before_any_run(format_1):
    rows = rows_of(format_1.out)
    assert rows.keys() == format_1.shown.keys()
    for path, shown in format_1.shown.items():
        assert only(rows[path], shown) == shown


def test_it_can_be_searched_and_reported_on_before_any_run(format_1):
    catalogue, status = Catalogue(format_1.out), read_status(format_1.out)
    assert status.by_status == {"ok": 7, "failed": 2, "missing": 2}
    assert status.last_run.outcome == "done"
    assert catalogue.find(where="maker=Morris", min_repeat_width="2.45cm")["path"].to_pylist() == [
        "prints/redrawn.png"
    ]
    assert len(catalogue.similar("prints/plain.png", limit=3)) == 3
    (format_1.archive / "stripes.png").unlink()
    assert catalogue.pixels("stripes.png").compute().shape == (112, 128, 3)


@pytest.mark.parametrize("size", [None, 32], ids=["its own settings", "new settings"])
def test_a_night_keeps_its_corrections_records_and_irreplaceable_rows(format_1, client, size):
    settings = size and Settings(thumbnail={"size": size}, scale={"column": "PPI"})
    report = index(None, format_1.out, settings, client=client)
    assert (report.lost_corrections, report.repairs) == ([], [])
    rows = rows_of(format_1.out)
    assert rows.keys() == format_1.shown.keys()
    for path, shown in format_1.shown.items():
        kept = ["status", "sha256", "review", "scale_ppi", *RECORD, *(ANSWER if path in CORRECTED else ())]
        if path in IRREPLACEABLE:
            kept += [*ANSWER, "missing_since", "thumbnail", "preview", "signature", "mesh"]
        assert only(rows[path], kept) == only(shown, kept), path
    assert rows["prints/redrawn.png"]["repeat_width_cm"] == pytest.approx(2.5)
    assert index(None, format_1.out, client=client).analysed == 0
