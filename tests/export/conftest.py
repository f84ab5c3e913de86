import pytest

from archive_lattice.analysis import analyse_piece
from archive_lattice.catalogue.columns import piece_columns
from archive_lattice.images.reading import read_picture
from archive_lattice.lattice.geometry import Box
from archive_lattice.records.scale import with_centimetres
from tests.sampler import BLUE_ROSE, ROSE, SETTINGS, copy_of


@pytest.fixture(scope="session")
def book(sampler, tmp_path_factory):
    """The sampler, with the blue rose as a page of two pieces and the red one corrected to a border."""
    book = copy_of(sampler, tmp_path_factory.mktemp("book") / "copy")
    picture = read_picture(book.archive / BLUE_ROSE)
    pieces = [
        piece_columns(picture, analyse_piece(picture, box, SETTINGS), SETTINGS) | {"piece": number}
        for number, box in enumerate([Box(0, 0, 240, 50), Box(0, 50, 240, 170)], 1)
    ]
    book.change(BLUE_ROSE, pieces=with_centimetres(book.stored(BLUE_ROSE) | {"pieces": pieces})["pieces"])
    book.review(ROSE, "redrawn", t1=(100, 0))
    return book
