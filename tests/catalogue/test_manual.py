"""The page on the columns says what the schema does."""

import re
from pathlib import Path

from archive_lattice.catalogue.schema import COLUMNS, GROUP_COLUMNS

DOCS = Path(__file__).parents[2] / "docs"


def test_every_column_is_listed_with_its_meaning():
    rows = re.findall(
        r"^\| `(\w+)` \| .+? \| (.+) \|$", (DOCS / "columns.md").read_text("utf-8"), re.MULTILINE
    )
    assert rows == [(column.name, column.meaning) for column in COLUMNS + GROUP_COLUMNS]
