"""The record that an image gets."""

import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from archive_lattice.records.facts import unshared_scales
from archive_lattice.records.join import join_to_images, read_records
from archive_lattice.records.scale import pixels_per_inch
from archive_lattice.settings import MetadataSettings

ROSE = ["T.1-1973_front.tif", "T.1-1973_back.tif"]


def test_a_second_row_for_an_object_is_kept(join):
    content = """Row,Accession,Title,Maker,Role,Material,Note
1,T.1-1973,Rose,Morris,designer,silk,
2,T.2-1973,Iris,Dufy,designer,wool,
3,T.1-1973,Rose,Wardle,printer,silk,
4,T.1-1973,,Morris,designer,cotton,
5,,Lost,,,,
"""
    joined = join(content, [*ROSE, "T.2-1973.tif"])
    rose = {"title": "Rose", "maker": "Morris; Wardle", "material": "silk; cotton", "note": None}
    assert [rose.items() <= record.items() for record in joined.records] == [True, True, False]
    assert joined.column("maker")["T.2-1973.tif"] == "Dufy"
    assert joined.examples["duplicate_rows"] == ["line 4: T.1-1973", "line 5: T.1-1973"]
    assert joined.examples["unmatched_rows"] == ["line 6: (empty)"]


@pytest.mark.parametrize(
    "rows",
    [
        "File,Title,Maker\na.tif,Rose,Morris\na.tif,Iris,Morris",
        "File,Name\na.tif,Rose\na.tif,Iris",
        "File,Object number,Title\na.tif,T.1-1973,Chintz\na.tif,T.2-1973,Chintz",
        "File,Nimi,Vuosi,Maa\na.tif,Rose,1887,UK\na.tif,Iris,1901,UK",
        "File,Title\na.tif|b.tif,Rose\na.tif,Iris",
    ],
)
def test_rows_of_different_objects_are_never_merged(join, rows):
    joined = join(rows, ["a.tif"])
    assert joined.records == []
    assert "different objects" in joined.doubts["a.tif"]


def test_headings_never_hide_a_column_of_the_catalogue_or_each_other(join):
    names = join(",Path,Width,Note,note,作者\n0,b.tif,3,x,y,z\n").join.table.column_names
    assert names == ["path", "column_1", "record_path", "record_width", "note", "note_5", "作者"]


def test_an_empty_archive_joins_nothing(join):
    assert join("File,Title\na.tif,Rose\n", []).examples["unmatched_rows"] == ["line 2: a.tif"]


def test_scales_are_read_and_doubtful_ones_reported(join):
    content = "File;PPI\na;300 dpi\nb;150,5\nc;1.200\nd;n/a\ne;\nf;300\nf;600\n"
    joined = join(content, [f"{name}.tif" for name in "abcdef"], "ppi").join
    assert unshared_scales(joined.facts) == {"a.tif": 300, "b.tif": 150.5}
    assert [fault[:15] for fault in joined.bad_scales] == [
        "line 4: '1.200'",
        "line 5: 'n/a' i",
        "line 7: '300; 6",
    ]


@pytest.mark.parametrize("cell", ["1200.5", "1 200,5", "1,200.5 PPI", "1.200,5", "1.2005E+03", "１２００.５"])
def test_a_scale_may_be_typed_in_any_usual_way(cell):
    assert pixels_per_inch(cell) == 1200.5


NUMBERS = st.builds(
    "{}{}-{}{}".format,
    st.sampled_from(["T.", "CT.", ""]),
    st.sampled_from([1, 2, 11, 12]),
    st.sampled_from([19, 197, 1973]),
    st.sampled_from(["", "", "A", "B", ".1", ".11"]),
)


@settings(max_examples=40, deadline=None, derandomize=True, database=None)
@given(
    st.lists(NUMBERS, min_size=1, max_size=20, unique=True),
    st.lists(
        st.tuples(NUMBERS, st.sampled_from(["", "_front", " detail 2", "_lining"])), max_size=20, unique=True
    ),
    st.sampled_from([None, r"[A-Z]*\.?\d+-\d+"]),
)
def test_each_image_gets_its_own_record_if_there_is_one_and_otherwise_none(catalogued, pictures, pattern):
    owners = {f"{number}{view}.tif": number for number, view in [(catalogued[0], "_back"), *pictures]}
    table = pa.table({"Related": catalogued[::-1], "Number": catalogued})
    chosen = MetadataSettings(pattern=pattern)
    joined = join_to_images(read_records(table, chosen), list(owners), chosen).table
    found = dict(zip(joined["path"].to_pylist(), joined["number"].to_pylist(), strict=True))
    assert found == {path: number for path, number in owners.items() if number in catalogued}
