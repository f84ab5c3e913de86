import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from archive_lattice.analysis import analyse_piece
from archive_lattice.catalogue.columns import piece_columns
from archive_lattice.images.reading import read_picture
from archive_lattice.lattice.geometry import Box
from archive_lattice.records.scale import with_centimetres
from tests.sampler import BLUE_ROSE, CHECK, PAINTING, ROSE, SETTINGS, copy_of


@pytest.fixture(scope="session")
def book(sampler, tmp_path_factory):
    """The sampler, in which the blue rose is a page of two pieces, and the red one is corrected to a border.

    The check and the painting are views of one object, and the stripes are a lesser copy of the painting.
    """
    book = copy_of(sampler, tmp_path_factory.mktemp("book") / "copy")
    picture = read_picture(book.archive / BLUE_ROSE)
    pieces = [
        piece_columns(picture, analyse_piece(picture, box, SETTINGS), SETTINGS) | {"piece": number}
        for number, box in enumerate([Box(0, 0, 240, 50), Box(0, 50, 240, 170)], 1)
    ]
    book.change(BLUE_ROSE, pieces=with_centimetres(book.stored(BLUE_ROSE) | {"pieces": pieces})["pieces"])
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
