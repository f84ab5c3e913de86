import json
import tarfile
from pathlib import Path
from types import SimpleNamespace

import pyarrow.parquet as pq
import pytest


def unpacked(name, folder):
    """A user's folders as a release left them. `shown` is what its queries showed, by path."""
    with tarfile.open(Path(__file__).with_name(name)) as bundle:
        bundle.extractall(folder, filter="data")
    config = folder / "out" / "source.json"
    config.write_text(config.read_text().replace('"/srv/textiles', json.dumps(str(folder))[:-1]))
    shown = {row["path"]: row for row in pq.read_table(folder / "shown.parquet").to_pylist()}
    return SimpleNamespace(archive=folder / "archive", out=folder / "out", shown=shown)


@pytest.fixture
def format_1(tmp_path):
    return unpacked("format-1.tar.gz", tmp_path)


@pytest.fixture
def format_2(tmp_path):
    return unpacked("format-2.tar.gz", tmp_path)
