"""Bringing a folder up to date: writing what has changed, withdrawing the rest, and saying what was done."""

import os
from collections.abc import Callable, Container, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from archive_lattice.archive.paths import unescape_path
from archive_lattice.catalogue.parts import Row
from archive_lattice.errors import ArchiveLatticeError
from archive_lattice.export.destination import Destination, digest
from archive_lattice.query.reader import Catalogue, whole_rows

Place = str | os.PathLike[str]
OnProgress = Callable[[int, int], None] | None

# Every common file system limits a name to this many bytes.
LONGEST_NAME = 255


@dataclass
class ExportReport:
    """What an export did. The counts are of files."""

    main_file: Path | None = None
    """The spreadsheet, the IIIF collection or the list of tiles."""
    written: int = 0
    unchanged: int = 0
    withdrawn: int = 0
    notes: list[str] = field(default_factory=list)
    """What the user should know of the result, as sentences."""
    failures: list[str] = field(default_factory=list)
    """What could not be done and needs a person, as sentences."""


class Drawing(NamedTuple):
    """A file that is drawn from one cloth's row."""

    part: str
    path: str
    piece: int | None
    name: str
    recipe: str
    """Changes whenever the file would."""


def file_name(path: str, piece: int | None, suffix: str) -> str:
    """The image's whole name plus a suffix, so that a.tif and a.jpg stay apart. Too long a name is hashed."""
    folder, slash, name = path.rpartition("/")
    ending = f".piece-{piece}{suffix}" if piece else suffix
    if len(bytes(Path(unescape_path(name)))) + len(ending) > LONGEST_NAME:
        name = f"{name[: LONGEST_NAME // 5]}-{digest(name.encode())}"
    return f"{folder}{slash}{name}{ending}"


class Delivery:
    """One export's work on its destination, which goes on past a file that fails."""

    def __init__(self, catalogue: Catalogue, destination: Destination) -> None:
        self._catalogue, self._destination = catalogue, destination
        self.report = ExportReport()
        self.current: set[str] = set()
        """The names of the files that are now as they should be."""
        self._failed: set[str] = set()

    def put(self, name: str, content: bytes) -> None:
        """Write a file, unless it is there already."""
        if not self._keep(name, recipe := digest(content)):
            with self._noting_failure(name):
                self._write(name, content, recipe)

    def draw(
        self, drawings: Sequence[Drawing], draw: Callable[[Row], bytes | None], on_progress: OnProgress
    ) -> None:
        """Write the files that are absent or out of date. `draw` gives None for a row that gets no file."""
        stale = {each[1:3]: each for each in drawings if not self._keep(each.name, each.recipe)}
        total = len(stale)
        for row in whole_rows(self._catalogue.out_folder, [each[:3] for each in stale.values()]):
            drawing = stale.pop((row["path"], row["piece"]))
            with self._noting_failure(drawing.name):
                if content := draw(row):
                    self._write(drawing.name, content, drawing.recipe)
            if on_progress:
                on_progress(total - len(stale), total)
        self.report.failures += [f"A run changed {path} meanwhile. Export again." for path, _ in stale]

    def withdraw_all_but(self, names: Container[str]) -> None:
        """Remove the other files of earlier exports, and report any that the user has edited."""
        self.report.withdrawn += len(self._destination.keep_only(names))
        self.report.failures += [
            f"{self._destination.folder / name} has been edited, so it was not withdrawn. Move or delete it."
            for name in sorted(self._destination.names)
            if name not in names and name not in self._failed
        ]

    def _keep(self, name: str, recipe: str) -> bool:
        if is_current := self._destination.is_current(name, recipe):
            self.report.unchanged += 1
            self.current.add(name)
        return is_current

    def _write(self, name: str, content: bytes, recipe: str) -> None:
        self._destination.write(name, content, recipe)
        self.report.written += 1
        self.current.add(name)

    @contextmanager
    def _noting_failure(self, name: str) -> Iterator[None]:
        try:
            yield
        except (ArchiveLatticeError, FileExistsError, NotADirectoryError) as error:
            self.report.failures.append(f"{name}: {error}")
            self._failed.add(name)
