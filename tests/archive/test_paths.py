import os

from hypothesis import given, settings
from hypothesis import strategies as st

from archive_lattice.archive.paths import escape_path, unescape_path

PIECES = [b"\\", b"x", b"E9", b"5C", b"\\x", b"\xe9", b"\xc3", b"\xa9", b"\xed\xb3\xa9", b"a", b"/"]


@settings(derandomize=True, database=None, deadline=None, max_examples=300)
@given(st.lists(st.sampled_from(PIECES)).map(b"".join))
def test_any_name_comes_back_from_its_escape(name):
    escaped = escape_path(os.fsdecode(name))
    assert os.fsencode(unescape_path(escaped.encode().decode())) == name


def test_ordinary_names_are_left_alone():
    for name in ("L'Œuvre_(1915).jpg", "a%E9.jpg", "old\\x-ray.tif"):
        assert escape_path(name) == name
