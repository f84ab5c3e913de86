import pyarrow as pa
import pytest

from archive_lattice.records.dimensions import dimensions_in
from archive_lattice.records.packing import pack_tables, unpack_tables
from archive_lattice.records.readings import Readings


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ({"dimensions": "H x W: 52 x 31 cm (20 1/2 x 12 3/16 in.)"}, (52, 31)),
        ({"dimensions": "H x W x D: 310 × 520 × 2 mm"}, (52, 31)),
        ({"maße": "31,5 cm x 52 cm"}, (52, 31.5)),
        ({"measurements": "20½″ x 10″"}, (52.07, 25.4)),
        ({"measurements": "Length: 52 cm, Width: 31 cm"}, (52, 31)),
        ({"dimensions": "Overall: 52 x 31 cm; Repeat: 10 x 8 cm\nFramed: 60 x 40 cm"}, (52, 31)),
        ({"size_in_cm": "52x31"}, (52, 31)),
        ({"height_cm": "52", "width_cm": "31", "repeat_width_cm": "8"}, (52, 31)),
        ({"dimensions": "9 ft. 2 in. × 6 ft. 4 in. (279.4 × 193 cm)"}, (279.4, 193.04)),
        ({"dimensions": "5' 2\" x 3'4\""}, (157.48, 101.6)),
        ({"dimensions": "5 feet 2 1/2 x 3 feet"}, (158.75, 91.44)),
        ({"dimensions": "2 m 30 cm x 1m10"}, (230, 110)),
        ({"dimensions": "36 in x 2 yds"}, (182.88, 91.44)),
        ({"dimensions": "H: 52 centimetres, W: 1.2 metres"}, (120, 52)),
        ({"length": "5 ft 2 in", "width": "3 ft"}, (157.48, 91.44)),
        ({"dimensions": "1.2 x 0.8 m 47 x 31 in"}, (120, 80)),
        ({"dimensions": "H 2 m 79 in, W 1 m 39 in"}, (200, 100)),
        ({"dimensions": "1.200 x 1.500 mm"}, None),
        ({"dimensions": "Repeat:\n10 x 8 cm"}, None),
        ({"height": "52", "width": "31"}, None),
        ({"dimensions": "a: 52 x 31 cm; b: 20 x 10 cm"}, None),
        ({"dimensions": "1,200 x 310 mm"}, None),
        ({"dimensions": "0 x 31 cm"}, None),
        ({"repeat_size": "10 x 8 cm"}, None),
    ],
)
def test_only_the_size_of_the_cloth_itself_is_read(cells, expected):
    (sides,) = dimensions_in(pa.Table.from_pylist([{"path": "a.tif"} | cells]), Readings()).to_pylist()
    assert tuple(sides.values()) == pytest.approx(expected or (None, None))


def test_no_cell_is_read_twice_in_one_join_or_in_the_next():
    schema, read = pa.schema([("length", pa.int64())]), []

    def lengths(readings, *cells):
        found = readings.of(
            pa.table({"cell": cells}), lambda each: read.extend(each) or (len(each[0]),), schema, "way"
        )
        return found["length"].to_pylist()

    first = Readings()
    assert lengths(first, "aa", None, "aa", "b") == [2, 0, 2, 1]
    assert lengths(Readings(unpack_tables(pack_tables(first.known))), "ccc", "b", "aa") == [3, 1, 2]
    assert read == ["aa", "", "b", "ccc"]
