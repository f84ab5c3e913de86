"""The pages on querying and browsing say what the product does."""

import re
import shlex
from pathlib import Path

import pytest

from archive_lattice.query.filters import FILTERS
from tests.query.commanding import run

DOCS = Path(__file__).parents[2] / "docs"
QUERYING, BROWSING = ((DOCS / name).read_text("utf-8") for name in ("querying.md", "browsing.md"))


def test_every_filter_is_listed():
    assert [f.name for f in FILTERS if f"`--{f.name.replace('_', '-')}`" not in QUERYING] == []


@pytest.mark.parametrize(
    "recipe", re.findall(r"```python\n(.*?)```", QUERYING, re.DOTALL), ids=lambda code: code.split()[1]
)
def test_each_recipe_finds_rows(sampler, monkeypatch, recipe):
    monkeypatch.chdir(sampler.root)
    names = {}
    exec(recipe, names)
    assert len(names["found"]) > 0


def test_each_command_runs(scratch, monkeypatch):
    monkeypatch.chdir(scratch.root)
    (scratch.root / "offered.jpg").write_bytes((scratch.archive / "check.png").read_bytes())
    commands = re.findall(
        r"^archive-lattice ((?:query|similar|groups|thumbnails|browse.*--export) .*)",
        QUERYING
        + BROWSING
        + "".join((DOCS / name).read_text("utf-8") for name in ("relations.md", "records.md")),
        re.MULTILINE,
    )
    assert len(commands) > 8
    for command in commands:
        result = run(*shlex.split(command.partition(" > ")[0]))
        assert result.exit_code == 0, (command, result.exception)
