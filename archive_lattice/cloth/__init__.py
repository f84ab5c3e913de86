"""Which part of a picture is cloth, and which is backdrop. Arrays in, frozen dataclasses out."""

from archive_lattice.cloth.backdrop import find_cloth
from archive_lattice.cloth.outline import Cloth

__all__ = ["Cloth", "find_cloth"]
