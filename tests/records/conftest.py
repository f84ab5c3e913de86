import pytest

from archive_lattice.records.join import join_to_images, read_records
from archive_lattice.settings import MetadataSettings


class Joined:
    """A join, in the forms that tests compare."""

    def __init__(self, join):
        self.join, self.records = join, join.table.to_pylist()
        self.examples = join.unjoined.examples(100)
        self.doubts = {row["path"]: row["reason"] for row in join.unjoined.doubtful_images.to_pylist()}

    def column(self, name):
        return {record["path"]: record[name] for record in self.records}

    @property
    def titles(self):
        return self.column("title")


@pytest.fixture
def join(tmp_path):
    """Join records to paths. The records are CSV text, its bytes, a file or a table."""

    def run(records, paths=("x/a.tif", "b.tif"), scale_column=None, **settings):
        if isinstance(records, str | bytes):
            content, records = records, tmp_path / "records.csv"
            records.write_bytes(content if isinstance(content, bytes) else content.encode())
        chosen = MetadataSettings(**settings)
        return Joined(join_to_images(read_records(records, chosen), paths, chosen, scale_column=scale_column))

    return run
