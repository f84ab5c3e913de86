"""A folder of images and the truth about each. docs/accuracy.md gives the format."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from archive_lattice.errors import UsageError
from archive_lattice.lattice.geometry import Lattice, Vector
from archive_lattice.records.headings import column_name
from archive_lattice.records.spreadsheet import read_sheet

LABELS = ("regular", "one_way", "irregular")
ARGUABLE = "arguable"  # An image with this label could go either way, so it is not scored.
# These sets are random draws from a collection, so they hold every label and are reported in detail.
SAMPLED_SETS = ("museum", "wild")
FIELD_STEP = 4  # The samples of a field are this many pixels apart.

# A right vector may miss the true one by this share of its length. Hand work and folds make the cell vary
# across the cloth in `museum` and `wild`, whereas the truth of `rendered` is exact.
DEFAULT_TOLERANCE = 0.06
SET_TOLERANCES = {"museum": 0.10, "wild": 0.10, "rendered": 0.03}


@dataclass(frozen=True, kw_only=True)
class Truth:
    """The right answer for an image. Any one of `lattices` or `periods` is right, in the image's pixels."""

    label: str
    lattices: tuple[Lattice, ...] = ()
    periods: tuple[Vector, ...] = ()
    tags: frozenset[str] = frozenset()
    tolerance: float = DEFAULT_TOLERANCE


@dataclass(frozen=True, kw_only=True)
class Example(Truth):
    """A labelled image file."""

    name: str
    file: Path
    set: str
    fold: str | None = None
    field: Path | None = None
    """The file of true lattice coordinates across a draped cloth."""

    @property
    def is_flat(self) -> bool:
        """Whether the whole truth is a rigid lattice, a period or the lack of both."""
        return bool(self.lattices) or self.label != "regular"


def read_examples(folder: Path, tolerances: Mapping[str, float] = SET_TOLERANCES) -> list[Example]:
    """Read the rows of FOLDER/truth.csv, leaving out those that are unlabelled or `arguable`.

    Parameters
    ----------
    folder
        Holds truth.csv and images/.
    tolerances
        The tolerance of each set that does not have `DEFAULT_TOLERANCE`.
    """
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
            if row.get("label", ARGUABLE).lower() != ARGUABLE:
                examples.append(_example(row, folder, tolerances))
        except ValueError as error:
            raise UsageError(f"{truth}, line {line}: {error}") from error
    if not examples:
        raise UsageError(f"{truth} labels no image.")
    return examples


def _example(row: dict[str, str], folder: Path, tolerances: Mapping[str, float]) -> Example:
    name, label = row.get("path", ""), row["label"].lower()
    if label not in LABELS:
        raise ValueError(f"the label {row['label']!r} is not one of {', '.join(LABELS)} or {ARGUABLE}")
    file = folder / "images" / name
    if not file.is_file():
        raise ValueError(f"there is no image {file}")
    answers = [_vectors(text) for text in row.get("lattices", "").split(";") if text.strip()]
    lattices = tuple(Lattice.of(vectors) for vectors in answers if len(vectors) == 2)
    periods = tuple((x, y) for vectors in answers if len(vectors) == 1 for x, y in vectors.tolist())
    if answers and label == "irregular":
        raise ValueError("an image labelled irregular has no lattice or period")
    if answers and label == "regular" and not lattices:
        raise ValueError("an image labelled regular needs four numbers: t1_x,t1_y,t2_x,t2_y")
    if answers and label == "one_way" and not periods:
        raise ValueError("an image labelled one_way needs two numbers: x,y")
    field, set_name = folder / "fields" / f"{file.stem}.npz", row.get("set", label)
    return Example(
        label=label,
        lattices=lattices,
        periods=periods,
        tags=frozenset(row.get("tags", "").lower().split()),
        tolerance=tolerances.get(set_name, DEFAULT_TOLERANCE),
        name=name,
        file=file,
        set=set_name,
        fold=row.get("fold"),
        field=field if label == "regular" and field.is_file() else None,
    )


def _vectors(text: str) -> np.ndarray:
    numbers = text.split(",")
    if len(numbers) not in (2, 4):
        raise ValueError(f"{text!r} is neither a lattice, t1_x,t1_y,t2_x,t2_y, nor a period, x,y")
    vectors = np.array(numbers, float).reshape(-1, 2)
    if not np.isfinite(vectors).all() or np.linalg.matrix_rank(vectors) < len(vectors):
        raise ValueError(f"the vectors {text!r} must be finite, not zero and not parallel")
    return vectors
