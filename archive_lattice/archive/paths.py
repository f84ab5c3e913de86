r"""File names as catalogue text.

A byte that is not UTF-8 is written `\xE9`. A backslash that would read as the start of such an escape is
written `\x5C`, so no two names collide, and every other name stays as it is.
"""

import os
import re
import unicodedata
from pathlib import Path

_NEEDS_ESCAPE = re.compile(r"[\udc80-\udcff]|\\(?=x(?:5C|[89A-F][0-9A-F]))")
_ESCAPE = re.compile(rb"\\x(5C|[89A-F][0-9A-F])")
# These are the control characters, and the marks that reverse the direction of text.
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def escape_path(name: str) -> str:
    """The catalogue's spelling of a name that the file system gave."""
    if name.isascii() and "\\" not in name:  # Nearly every name is such, and a scan may meet a million.
        return name
    text = os.fsencode(name).decode("utf-8", "surrogateescape")
    return _NEEDS_ESCAPE.sub(lambda match: f"\\x{ord(match[0]) & 0xFF:02X}", text)


def unescape_path(path: str) -> str:
    """The file system's name for a catalogued path."""
    return os.fsdecode(_ESCAPE.sub(lambda match: bytes.fromhex(match[1].decode()), path.encode()))


def lasting_path(place: str | os.PathLike[str]) -> str:
    """Make a typed path absolute and free of `..`, so that it outlasts the folder it was typed in."""
    path = Path(place).expanduser().absolute()
    # Later links stay as typed, since what they point to may differ between the machines of a cluster.
    detour = next((folder for folder in (path, *path.parents) if folder.name == ".."), None)
    return escape_path(str(detour.resolve() / path.relative_to(detour) if detour else path))


def printable(text: str) -> str:
    """Spell out control characters, so that a terminal or a log shows them and does not obey them."""
    return _CONTROL.sub(lambda match: repr(match[0])[1:-1], text)


def as_typed(path: str) -> str:
    """Make a path comparable with settings. Windows users type backslashes, and macOS splits accents."""
    return unicodedata.normalize("NFC", path).replace("\\", "/")
