"""Which part of a picture is cloth, and which is backdrop. Arrays in, frozen dataclasses out."""

from archive_lattice.cloth.backdrop import find_cloth
from archive_lattice.cloth.outline import Cloth
from archive_lattice.cloth.pieces import find_pieces

__all__ = ["Cloth", "find_cloth", "find_pieces"]
