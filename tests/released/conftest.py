import json
import tarfile
from pathlib import Path
from types import SimpleNamespace

import pyarrow.parquet as pq
import pytest


@pytest.fixture
def format_1(tmp_path):
    """A user's folders as release 0.1.0 left them. `shown` is what its queries showed, by path."""
    with tarfile.open(Path(__file__).with_name("format-1.tar.gz")) as bundle:
        bundle.extractall(tmp_path, filter="data")
    config = tmp_path / "out" / "source.json"
    config.write_text(config.read_text().replace('"/srv/textiles', json.dumps(str(tmp_path))[:-1]))
    shown = {row["path"]: row for row in pq.read_table(tmp_path / "shown.parquet").to_pylist()}
    return SimpleNamespace(archive=tmp_path / "archive", out=tmp_path / "out", shown=shown)
