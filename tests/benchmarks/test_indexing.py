import sys

import pytest
from PIL import Image

from benchmarks import archives, indexing


@pytest.mark.skipif(sys.platform != "linux", reason="the benchmarks read /proc")
def test_a_scenario_runs_and_prints_its_targets(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", Image.MAX_IMAGE_PIXELS)  # the baseline lifts it
    indexing.main(["masters", "--size", "0.004", "--scratch", str(tmp_path)])
    assert capsys.readouterr().out.count("| at most 1.5× plain thumbnails plus SHA-256 |") == 4


def test_no_generated_file_is_a_copy_that_indexing_could_skip(tmp_path, monkeypatch):
    monkeypatch.setattr(archives, "DISTINCT_PICTURES", 2)
    files = archives.ordinary(tmp_path, 6, 0.02).rglob("*.jpg")
    assert len({file.read_bytes() for file in files}) == 6
