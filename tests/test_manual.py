"""The Python page's examples run, and every link between pages leads somewhere."""

import re
from functools import partial
from pathlib import Path

import pyarrow.parquet as pq
import pytest

from archive_lattice import index

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def test_the_python_examples_run(sampler, tmp_path, monkeypatch):
    monkeypatch.chdir(ROOT)
    # One example starts workers already. Starting more for `index` would add seconds and show nothing new.
    monkeypatch.setattr("archive_lattice.pipeline.run.index", partial(index, client=sampler.client))
    names = {"image": sampler.archive / "check.png", "archive": sampler.archive, "out": tmp_path / "out"}
    names |= {"results": tmp_path / "results", "exports": tmp_path / "exports"}
    for example in re.findall(
        r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text("utf-8"), re.DOTALL
    ):
        exec(example, names)
    assert names["analysis"].is_regular
    assert names["corner"].width == 160
    assert names["report"].analysed + names["report"].failed == sum(names["kinds"]["images"].to_pylist())
    assert pq.read_table(names["files"]).num_rows == sum(names["kinds"]["images"].to_pylist())
    assert len(names["alike"]) == len(names["mean_colour"]) == 3
    assert names["done"].written == 2 and (tmp_path / "exports/iiif/collection.json").exists()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_a_file_and_its_heading(page):
    for file, anchor in re.findall(r"\]\(([^:)#]*)#?([\w-]*)\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.+)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", text).lower().replace(" ", "-") for text in headings]
