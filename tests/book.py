"""A catalogue with a page of a pattern book, for the tests of reviewing and browsing pieces."""

import pytest

from archive_lattice.synthetic.pages import page
from tests.sampler import CHECK, Sampler, copy_of, rose

PAGE = "book/page.png"
_DRAWN = page(520, 560, (2, 1), seed=1)
SWATCHES = _DRAWN.swatches


@pytest.fixture(scope="session")
def closed_book(tmp_path_factory, client):
    """A page of three swatches, and one cloth. Tests must not change it."""
    made = Sampler(tmp_path_factory.mktemp("book"), client)
    made.add(PAGE, _DRAWN.pixels)
    made.add(CHECK, rose("madder"))
    records = f"File,Title,Date\n{PAGE},Sample book,c. 1935\n{CHECK},Rose,1880s\n"
    (made.root / "records.csv").write_text(records, "utf-8")
    made.index(metadata=made.root / "records.csv")
    return made


@pytest.fixture
def book(closed_book, tmp_path):
    return copy_of(closed_book, tmp_path / "copy")
