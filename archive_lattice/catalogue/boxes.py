"""A row's boxes, each of which is four columns."""

from typing import Any

from archive_lattice.lattice.geometry import Box


def box_columns(name: str, box: Box) -> dict[str, int]:
    return {f"{name}_{side}": int(value) for side, value in box._asdict().items()}


def box_of(name: str, row: dict[str, Any]) -> Box:
    """A row's "crop" or its "cloth"."""
    return Box(*(row[f"{name}_{side}"] for side in Box._fields))
