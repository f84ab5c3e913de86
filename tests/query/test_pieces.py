import json
import os
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from archive_lattice.curation.corrections import Corrections
from archive_lattice.query.reader import whole_rows
from archive_lattice.records.scale import with_centimetres
from tests.query.commanding import run
from tests.sampler import handmade

PICTURE_BYTES = 1_000_000


def piece(number, layout, side):
    box = {"cloth_x": 100 * number, "cloth_y": 0, "cloth_width": side, "cloth_height": side}
    picture = {"bytes": bytes([number]) + os.urandom(PICTURE_BYTES), "path": None}
    return {"piece": number, "repeat_layout": layout, "repeat_width_px": side, "thumbnail": picture, **box}


PIECES = [piece(1, "half_drop", 40), piece(2, "straight", 90), piece(3, "half_drop", 60)]
PAGE = {"path": "page", "image_hash": "p", "repeat_layout": "straight", "scale_ppi": 25.4, "pieces": PIECES}
CLOTH = {"path": "cloth", "image_hash": "c", "repeat_layout": "half_drop", "thumbnail": {"bytes": b"c"}}


@pytest.fixture(scope="module")
def catalogue(tmp_path_factory):
    made = handmade(
        tmp_path_factory.mktemp("pieces"),
        [with_centimetres(PAGE), CLOTH],
        [{"path": "page", "date": "1930s"}],
    )
    kin = [each | {"thumbnail": None, "family": f"family {each['piece']}"} for each in PIECES]
    texts = dict.fromkeys(["duplicate_of", "object", "family", "ground_colour"], "page")
    groups = {
        "path": "page",
        "image_hash": "p",
        "view_order": 1,
        "colours": None,
        "pieces": kin,
    }
    made.out_folder.relations.mkdir()
    pq.write_table(pa.Table.from_pylist([groups | texts]), made.out_folder.groups)
    return made


def rows(table):
    return [tuple(row.values()) for row in table.to_pylist()]


def test_a_filter_finds_a_lesser_piece_with_its_pages_record_and_scale(catalogue):
    columns = ["path", "piece", "piece_count", "repeat_width_cm", "date", "year_to", "family"]
    found = catalogue.find(columns=columns, layout="half_drop", text="1930s", max_repeat_width="5cm")
    assert rows(found) == [("page", 1, 3, pytest.approx(4), "1930s", 1939, "family 1")]


def test_without_the_column_piece_a_page_has_the_one_row_of_its_largest_piece_that_passes(catalogue):
    found = catalogue.find(columns=["path", "repeat_width_px"], layout="half_drop")
    assert rows(found) == [("cloth", None), ("page", 60)]


def test_the_command_says_which_piece_and_prints_no_pictures(catalogue):
    done = run("query", catalogue.out_folder.root, "--format", "json")
    found = [(row["path"], row["piece"]) for row in json.loads(done.stdout)]
    assert found == [("cloth", None), ("page", 1), ("page", 2), ("page", 3)] and len(done.stdout) < 20_000


def test_sql_counts_each_file_and_each_piece_once(catalogue):
    sql = "SELECT " + ", ".join(f"(SELECT count(*) FROM {t}) AS {t}" for t in ("images", "pieces", "cloths"))
    assert rows(catalogue.query(sql)) == [(2, 3, 4)]
    assert rows(catalogue.query(sql, layout="half_drop")) == [(2, 2, 3)]


@pytest.mark.skipif(not os.access("/proc/self/io", os.R_OK), reason="Only Linux counts the bytes read")
def test_pictures_are_read_only_when_they_are_asked_for(catalogue):
    def bytes_read():
        return int(Path("/proc/self/io").read_text().split()[1])

    def cost():
        before = bytes_read()
        assert len(catalogue.find(layout="half_drop")) == 3
        return bytes_read() - before

    found = catalogue.find(columns=["piece", "thumbnail"])["thumbnail"].to_pylist()
    assert [picture["bytes"][0] for picture in found] == [ord("c"), 1, 2, 3]
    # The count is the whole process's, so a first import or another test's thread can add to it.
    assert any(cost() < PICTURE_BYTES for _ in range(5))


def test_a_pending_correction_of_pieces_shows_everywhere(catalogue, monkeypatch):
    kept = PIECES[2] | {"piece": 1, "repeat_width_px": 20, "thumbnail": {"bytes": b"new", "path": None}}
    drawn = [piece(number, "brick", 30) | {"thumbnail": None, "signature": b"s"} for number in (1, 2)]
    pending = {"p": {"review": "redrawn", "pieces": [kept]}, "c": {"review": "redrawn", "pieces": drawn}}
    monkeypatch.setattr(Corrections, "pending", lambda self: pending)
    sql = (
        "SELECT path, piece, repeat_width_cm, family, thumbnail.bytes, signature, "
        "(SELECT pieces[1].thumbnail.bytes FROM images WHERE path = 'page') FROM cloths ORDER BY ALL"
    )
    assert rows(catalogue.query(sql)) == [
        ("cloth", 1, None, None, None, b"s", b"new"),
        ("cloth", 2, None, None, None, b"s", b"new"),
        ("page", 1, pytest.approx(2), "family 3", b"new", None, b"new"),
    ]
    (part,) = catalogue.out_folder.parts()
    (row,) = whole_rows(catalogue.out_folder, [(part, "page", 1), (part, "page", 2)])
    assert (row["thumbnail"]["bytes"], row["scale_ppi"]) == (b"new", 25.4)
