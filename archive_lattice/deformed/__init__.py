"""Lattices on draped cloth, after Park, Collins & Liu. Arrays in, frozen dataclasses out."""

from archive_lattice.deformed.detection import Deformation, find_deformation

__all__ = ["Deformation", "find_deformation"]
