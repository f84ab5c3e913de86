from datetime import date

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from archive_lattice.errors import UsageError
from archive_lattice.records.frames import as_table

COLUMNS = {
    "Object id": [1901.0, 1902.0, None],
    "Makers": [["Morris", "Dearle"], [], None],
    "Acquired": [date(2004, 3, 25), None, None],
}


@pytest.mark.parametrize(
    "frame",
    [
        pd.DataFrame(COLUMNS),
        pd.DataFrame(COLUMNS).set_index("Object id"),
        pl.DataFrame(COLUMNS),
        pa.table(COLUMNS),
    ],
)
def test_any_dataframe_gives_the_same_text(join, frame):
    assert join(as_table(frame), ["1901.tif", "1902.tif"]).records == [
        {"path": "1901.tif", "object_id": "1901", "makers": "Morris; Dearle", "acquired": "2004-03-25"},
        {"path": "1902.tif", "object_id": "1902", "makers": None, "acquired": None},
    ]


def test_a_filtered_pandas_frame_may_mix_types_and_miss_values(join):
    frame = pd.DataFrame(
        {
            "file": pd.Categorical(["lost.tif", "a.tif", "b.tif"]),
            "date": [None, 1887, "c. 1900"],
            "seen": pd.to_datetime([None, "2020-01-02", None]),
            "ratio": pd.array([1, 1999.12, None], "float32"),
        }
    )
    assert join(as_table(frame.iloc[[2, 1]])).records == [
        {"path": "x/a.tif", "file": "a.tif", "date": "1887", "seen": "2020-01-02", "ratio": "1999.12"},
        {"path": "b.tif", "file": "b.tif", "date": "c. 1900", "seen": None, "ratio": None},
    ]


def test_no_number_is_written_with_an_exponent(join):
    table = pa.table({"file": ["a.tif", "b.tif"], "title": [2e15, 0.00005]})
    assert join(table).titles == {"x/a.tif": "2000000000000000", "b.tif": "0.00005"}


@pytest.mark.parametrize("records", [[{"file": "a.tif"}], pd.Series(["a.tif"]), pl.Series(["a.tif"])])
def test_anything_else_is_refused(records):
    with pytest.raises(UsageError, match="a file or a DataFrame"):
        as_table(records)
