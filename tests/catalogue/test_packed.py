import pytest

from archive_lattice.catalogue.packed import Pack
from archive_lattice.catalogue.parts import as_table

ROWS = [{"path": path, "width": width, "features": b"%d" % width} for width, path in enumerate("abc")]


@pytest.mark.parametrize("places", [[0, 1, 2], [1, 2], [2, 0]])
def test_packed_rows_are_amended_and_written_as_dictionaries_would_be(places):
    def amended(rows):
        rows = [{"width": 9} | rows[place] for place in places]
        rows[0] = rows[0] | {"status": "ok", "width": rows[0]["width"] + 10}
        rows[-1]["height"] = 5
        return as_table([*rows, {"path": "plain"}, rows[0] | {"path": "again"}])

    packed = Pack(as_table(ROWS)).rows()
    assert amended(packed).equals(amended(ROWS))
    assert list(map(dict, packed)) == as_table(ROWS).to_pylist()
