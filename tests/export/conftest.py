import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from archive_lattice.lattice.geometry import Box
from tests.sampler import BLUE_ROSE, CHECK, PAINTING, ROSE, copy_of


@pytest.fixture(scope="session")
def book(sampler, tmp_path_factory):
    """The sampler, in which a curator has cut the blue rose into two pieces, and made the red one a border.

    The check and the painting are views of one object, and the stripes are a lesser copy of the painting.
    """
    book = copy_of(sampler, tmp_path_factory.mktemp("book") / "copy")
    for box in Box(0, 0, 240, 50), Box(0, 50, 240, 170):
        book.review(BLUE_ROSE, "box", box=box)
    book.review(ROSE, "redrawn", t1=(100, 0))
    groups = pq.read_table(book.catalogue.out_folder.groups)
    views = {
        CHECK: {"object": "T.1-1900", "view_order": 1},
        PAINTING: {"object": "T.1-1900", "view_order": 2},
        "stripes.png": {"object": "T.1-1900", "view_order": 3, "duplicate_of": PAINTING},
    }
    rows = [row | views.get(row["path"], {}) for row in groups.to_pylist()]
    pq.write_table(pa.Table.from_pylist(rows, groups.schema), book.catalogue.out_folder.groups)
    return book
