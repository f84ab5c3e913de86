import pytest

from archive_lattice.atomic import replacing


def test_a_fault_leaves_the_old_file_and_nothing_else(tmp_path):
    target = tmp_path / "new folder" / "file"
    with replacing(target) as file:
        file.write(b"old")
    with pytest.raises(KeyboardInterrupt), replacing(target) as file:
        file.write(b"new")
        raise KeyboardInterrupt
    assert [(file.name, file.read_bytes()) for file in target.parent.iterdir()] == [("file", b"old")]
