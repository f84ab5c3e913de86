"""The page's own files."""

from pathlib import Path

_PAGE = Path(__file__).with_name("page")
MEDIA_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}


def page_files() -> dict[str, str]:
    """The text of each file, by its path inside page/."""
    files = sorted(file for file in _PAGE.rglob("[!.]*") if file.suffix in MEDIA_TYPES)
    return {file.relative_to(_PAGE).as_posix(): file.read_text("utf-8") for file in files}
