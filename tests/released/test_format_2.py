"""A catalogue of format 2 opens whole, and a night with today's code loses nothing of it."""

import pyarrow.parquet as pq
import pytest

from archive_lattice import Catalogue, index
from archive_lattice.catalogue.folder import FORMAT_VERSION, OutFolder
from archive_lattice.catalogue.schema import SCHEMA, VERSION_KEY
from archive_lattice.pipeline.status import read_status
from tests.released.test_format_1 import ANSWER, RECORD, only, rows_of

GROUPS = ("duplicate_of", "object", "view_order", "family")
# No run can make these rows again, since their masters are missing or damaged.
IRREPLACEABLE = ("lost/corrected.png", "damaged.png")
CORRECTED = ("prints/redrawn.png", "prints/pending.png", "irregular.png", "lost/corrected.png")


def test_it_shows_every_value_that_it_did_and_can_be_searched_before_any_run(format_2):
    rows, catalogue = rows_of(format_2.out), Catalogue(format_2.out)
    assert rows.keys() == format_2.shown.keys()
    for path, shown in format_2.shown.items():
        assert only(rows[path], shown) == shown
        assert rows[path]["pieces"] is None
    assert read_status(format_2.out).by_status == {"ok": 10, "failed": 2, "missing": 1}
    found = catalogue.find(where="maker=Morris", min_repeat_width="2.45cm")
    assert found["path"].to_pylist() == ["prints/redrawn.png"]
    assert catalogue.similar("measured.png", limit=3)["path"][0].as_py() == "measured copy.png"


def test_a_night_migrates_it_and_keeps_its_corrections_records_groups_and_ruler(format_2, client):
    report, out_folder = index(None, format_2.out, client=client), OutFolder(format_2.out)
    assert (report.lost_corrections, report.repairs) == ([], [])
    assert out_folder.recall().format_version == FORMAT_VERSION > 2
    for schema in map(pq.read_schema, out_folder.parts()):
        assert schema.equals(SCHEMA) and int(schema.metadata[VERSION_KEY]) == FORMAT_VERSION

    rows = rows_of(format_2.out)
    assert rows.keys() == format_2.shown.keys()
    for path, shown in format_2.shown.items():
        kept = ["status", "sha256", "review", "scale_ppi", "scale_source", *RECORD, *GROUPS]
        kept += ANSWER if path in (*CORRECTED, *IRREPLACEABLE) else ()
        if path in IRREPLACEABLE:
            kept += ["missing_since", "loss_accepted", "thumbnail", "preview", "signature", "features"]
        assert only(rows[path], kept) == only(shown, kept), path
    assert rows["front.png"]["object"] == rows["back.png"]["object"]
    assert rows["prints/plain.png"]["family"] == rows["lost/corrected.png"]["family"]
    assert "ruler" in (rows["measured.png"]["scale_source"], rows["measured copy.png"]["scale_source"])
    assert rows["measured.png"]["repeat_width_cm"] == pytest.approx(0.64, abs=0.01)
    assert index(None, format_2.out, client=client).analysed == 0
