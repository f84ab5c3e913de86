"""The page's own files."""

from importlib.resources import files
from typing import Literal

Source = Literal["live", "exported"]


def page_files(source: Source) -> dict[str, bytes]:
    """By their addresses. Of the two scripts that can supply the data, the chosen one becomes source.js."""
    contents = {
        file.name: file.read_bytes() for file in (files(__package__) / "page").iterdir() if file.is_file()
    }
    sources = {name: contents.pop(f"source-{name}.js") for name in ("live", "exported")}
    index = contents.pop("index.html")
    return {"index.html": index, "page/source.js": sources[source]} | {
        f"page/{n}": c for n, c in contents.items()
    }
