"""A folder of images and the truth about each. docs/accuracy.md gives the format."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from archive_lattice.errors import UsageError
from archive_lattice.lattice.geometry import Lattice
from archive_lattice.records.headings import column_name
from archive_lattice.records.spreadsheet import read_sheet

LABELS = ("regular", "one_way", "irregular")
FIELD_STEP = 4  # pixels between the samples of a field


@dataclass(frozen=True)
class Example:
    name: str
    file: Path
    set: str
    label: str
    lattices: tuple[Lattice, ...] = ()
    """Any one of these is right."""
    field: Path | None = None
    """The true lattice coordinates across a draped cloth."""

    @property
    def is_flat(self) -> bool:
        """Whether the whole truth is a rigid lattice or the lack of one."""
        return bool(self.lattices) or self.label != "regular"


def read_examples(folder: Path) -> list[Example]:
    """The labelled rows of FOLDER/truth.csv."""
    truth = folder / "truth.csv"
    if not truth.is_file():
        raise UsageError(f"{folder} has no truth.csv. docs/accuracy.md describes that file.")
    sheet = read_sheet(truth, known_heading="path")
    headings = [column_name(heading) for heading in sheet.headings]
    if not {"path", "label"} <= set(headings):
        raise UsageError(f"{truth} needs the columns path and label.")
    examples = []
    columns = (column.to_pylist() for column in (sheet.lines, *sheet.columns))
    for line, *cells in zip(*columns, strict=True):
        row = {heading: cell for heading, cell in zip(headings, cells, strict=True) if cell}
        try:
            if "label" in row:
                examples.append(_example(row, folder))
        except ValueError as error:
            raise UsageError(f"{truth}, line {line}: {error}") from error
    if not examples:
        raise UsageError(f"{truth} labels no image.")
    return examples


def _example(row: dict[str, str], folder: Path) -> Example:
    name, label = row.get("path", ""), row["label"].lower()
    if label not in LABELS:
        raise ValueError(f"the label {row['label']!r} is not one of {', '.join(LABELS)}")
    file = folder / "images" / name
    if not file.is_file():
        raise ValueError(f"there is no image {file}")
    lattices = tuple(_lattice(text) for text in row.get("lattices", "").split(";") if text.strip())
    if lattices and label != "regular":
        raise ValueError(f"an image labelled {label} has no lattice")
    field = folder / "fields" / f"{file.stem}.npz"
    is_draped = label == "regular" and field.is_file()
    return Example(name, file, row.get("set", label), label, lattices, field if is_draped else None)


def _lattice(text: str) -> Lattice:
    numbers = text.split(",")
    if len(numbers) != 4:
        raise ValueError(f"the lattice {text!r} is not four numbers: t1_x,t1_y,t2_x,t2_y")
    return Lattice.of(np.array(numbers, float).reshape(2, 2)).reduced()
