"""Which images a column names, and which of those matches cannot be trusted."""

from enum import IntEnum
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from archive_lattice.catalogue.ledger import release_memory
from archive_lattice.records.archive_names import ArchiveNames
from archive_lattice.records.cells import EXTENSION, names_in, without_float_zeros
from archive_lattice.records.file_names import UNIQUE_NUMBER
from archive_lattice.records.folders import rebase
from archive_lattice.records.merging import RowGroups, describe_different_objects
from archive_lattice.records.sheet import Sheet
from archive_lattice.records.spelling import NONE, as_mask, loosened, matching, positions_in


class Doubt(IntEnum):
    """Why an image that a name fits is not given that name's record."""

    NO_DOUBT = 0
    SEVERAL_KEYS = 1
    LOOKALIKE_FILES = 2
    SEVERAL_FOLDERS = 3
    SEVERAL_LEADS = 4
    VIEW_OR_PART = 5
    LOST_ZEROS = 6
    DIFFERENT_OBJECTS = 7


EXPLANATIONS = {
    Doubt.SEVERAL_KEYS: "is one of several keys that fit, differing only in case or punctuation",
    Doubt.LOOKALIKE_FILES: "fits several files that differ only in case or punctuation",
    Doubt.SEVERAL_FOLDERS: "fits files in several folders. Give paths in the records or, if the files show "
    "one object, set metadata.pattern",
    Doubt.SEVERAL_LEADS: "is listed under several leading folders, and any of them could be the archive",
    Doubt.VIEW_OR_PART: "may not be the right key: the name ends in a number that could be a view or a part",
    Doubt.LOST_ZEROS: "is stored as a number, and may have lost final zeros. Store the column as text",
    Doubt.DIFFERENT_OBJECTS: "is the key of rows that describe different objects",
}
_PART_NUMBER = r"[^\pL\pN]+\d+\)?$"
_WAYS = {
    "path": "as the path",
    "file": "as the file name",
    "stem": "as the file name",
    "start": "as the start of the file name",
    "pattern": "found in the path by the pattern",
}


class Key:
    """A column of the records, or a set such as Image 1 and Image 2, matched to the archive's images.

    Attributes
    ----------
    names
        The different names in the column that could be an image's.
    groups
        The rows that hold each name.
    name_of
        For each image, the position of the name that fits it, or NONE.
    """

    def __init__(self, sheet: Sheet, columns: tuple[int, ...], archive: ArchiveNames) -> None:
        self.sheet, self.columns, self._archive = sheet, columns, archive
        self.heading = " and ".join(sheet.headings[column] for column in columns)
        names, rows = self._possible_names()
        release_memory()
        are_paths, contested = False, names[:0]
        if not archive.pattern and archive.match != "name":
            names, are_paths, contested = rebase(names, archive.paths, all_are_paths=archive.match == "path")
        release_memory()
        encoded = names.dictionary_encode()
        self.names: pa.Array = encoded.dictionary
        self.groups = RowGroups.of(encoded.indices.to_numpy(), rows)
        del names, encoded
        release_memory()
        self.name_of = np.full(len(archive), NONE, np.int32)
        self._doubts = np.zeros(len(archive), np.uint8)
        self._ways = dict.fromkeys(_WAYS, 0)
        if len(self.names):
            self._match(are_paths)
        if len(contested):
            self._doubt(as_mask(pc.is_in(pc.utf8_lower(archive.paths), contested)), Doubt.SEVERAL_LEADS)

    @property
    def description(self) -> str:
        """The heading, and the way in which the column names most of its images."""
        way = "pattern" if self._archive.pattern else max(self._ways, key=self._ways.__getitem__)
        return f"{self.heading}, {_WAYS[way]}"

    @property
    def is_named(self) -> np.ndarray:
        """For each image, whether a name fits it."""
        return self.name_of != NONE

    @cached_property
    def doubts(self) -> np.ndarray:
        """A `Doubt` for each image."""
        is_used = self.names_of(self.is_named)
        contradicts = np.zeros(len(self.names), bool)
        contradicts[is_used] = describe_different_objects(self.sheet, self.groups.only(is_used), self.columns)
        self._doubt(self._images_of(contradicts), Doubt.DIFFERENT_OBJECTS)
        return self._doubts

    @property
    def is_sure(self) -> np.ndarray:
        """For each image, whether a name fits it beyond doubt."""
        return self.is_named & (self.doubts == Doubt.NO_DOUBT)

    def names_of(self, images: np.ndarray) -> np.ndarray:
        """Return a mask of the names that fit some of the images in a mask."""
        return np.bincount(self.name_of[images & self.is_named], minlength=len(self.names)) > 0

    def _images_of(self, names: np.ndarray) -> np.ndarray:
        return np.append(names, False)[self.name_of]  # NONE, being -1, picks the last element.

    def _doubt(self, images: np.ndarray, doubt: Doubt) -> None:
        self._doubts[images & self.is_named & (self._doubts == Doubt.NO_DOUBT)] = doubt

    def _possible_names(self) -> tuple[pa.Array, np.ndarray]:
        names, rows = [pa.array([], pa.string())], [np.empty(0, np.int32)]
        for column in self.columns:
            start = 0
            for cells in without_float_zeros(self.sheet.columns[column]).chunks:
                listed, positions = names_in(cells)
                encoded = listed.dictionary_encode()
                is_possible = self._archive.may_include(encoded.dictionary)[encoded.indices.to_numpy()]
                names.append(listed.filter(is_possible))
                rows.append((start + positions[is_possible]).astype(np.int32))
                start += len(cells)
        return pa.concat_arrays(names), np.concatenate(rows)

    def _match(self, are_paths: bool) -> None:
        """Try each image's names from the most particular to the least. The first that fits is kept."""
        archive = self._archive
        is_file = matching(self.names, f"{EXTENSION}$") & (not archive.pattern)
        fits = []
        if are_paths:
            self._fit(archive.paths, is_file, "path")
        if archive.match == "path":
            return
        is_bare = is_file & ~matching(self.names, "/") & ~self.names_of(self.is_named)
        if is_bare.any():
            fits.append(self._fit(archive.file_names(), is_bare, "file"))
        if not is_file.all():
            ways = {"stem": "stem", "before_view": "start", "number": "start"}
            for spellings, way in zip(archive.readings_near(self.names, ways), ways.values(), strict=True):
                fits.append(self._fit(spellings, ~is_file, way))
            self._fit_counted()
            self._doubt_lost_zeros()
        if fits and not archive.pattern:
            self._doubt_several_folders(fits, matching(self.names, UNIQUE_NUMBER) & ~is_file)

    def _fit(self, spellings: pa.Array | pa.ChunkedArray, is_offered: np.ndarray, way: str) -> np.ndarray:
        """Match the images that have no name yet, and return the name that fits each image in this way."""
        if spellings.null_count == len(spellings):
            return np.full(len(spellings), NONE, np.int32)
        release_memory()
        names = self.names if is_offered.all() else pc.if_else(is_offered, self.names, None)
        found = positions_in(spellings, names)
        is_loose = (found == NONE) & ~self.is_named & as_mask(spellings.is_valid())
        found[is_loose], is_several = _loose_positions(spellings.filter(is_loose), names, way)
        is_new = (found != NONE) & ~self.is_named
        self.name_of[is_new] = found[is_new]
        self._ways[way] += int(is_new.sum())
        self._doubts[np.flatnonzero(is_loose)[is_several]] = Doubt.SEVERAL_KEYS
        self._doubt_lookalikes(is_loose & is_new)
        return found

    def _doubt_lookalikes(self, is_loose: np.ndarray) -> None:
        """The name rose.tif does not settle the record of Rose.tif if the folder holds both files."""
        is_shared = np.bincount(self.name_of[self.is_named], minlength=len(self.names)) > 1
        is_suspect = self._images_of(self.names_of(is_loose) & is_shared)
        if is_suspect.any():
            paths = loosened(self._archive.paths.filter(is_suspect))
            first = positions_in(paths, paths)
            is_suspect[is_suspect.copy()] = np.bincount(first)[first] > 1
            self._doubt(is_suspect & is_loose, Doubt.LOOKALIKE_FILES)

    def _fit_counted(self) -> None:
        """Take T.131-1973_2 for a view of T.131-1973, unless that object has numbered parts."""
        numbers = self._archive.readings["before_counter"]
        if numbers.null_count == len(numbers):
            return
        is_counted = as_mask(numbers.is_valid())
        for spellings in self._archive.readings.values():
            if spellings is not numbers and is_counted.any():
                is_counted &= positions_in(spellings, self.names) == NONE
        self._fit(pc.if_else(is_counted, numbers, None), np.ones(len(self.names), bool), "start")
        is_counted &= self.is_named
        if not is_counted.any():
            return
        cells = pa.chunked_array([chunk for i in self.columns for chunk in self.sheet.columns[i].chunks])
        wholes = pc.replace_substring_regex(cells.filter(matching(cells, _PART_NUMBER)), _PART_NUMBER, "")
        wanted = loosened(numbers.filter(is_counted))
        has_parts = np.zeros(len(numbers), bool)
        has_parts[is_counted] = as_mask(
            pc.and_(pc.is_in(wanted, loosened(wholes)), pc.is_in(wanted, loosened(self.names)))
        )
        self._doubt(has_parts, Doubt.VIEW_OR_PART)

    def _doubt_lost_zeros(self) -> None:
        """The number 1999.1 may have been typed as 1999.10, if there is a file of that name too."""
        if not any(column in self.sheet.fractional_columns for column in self.columns):
            return
        for spellings in self._archive.readings.values():
            padded = spellings.filter(matching(spellings, r"^\d+\.\d+0$") & ~self.is_named)
            is_shortened = as_mask(pc.is_in(self.names, pc.utf8_rtrim(padded, "0")))
            self._doubt(self._images_of(is_shortened), Doubt.LOST_ZEROS)

    def _doubt_several_folders(self, fits: list[np.ndarray], is_unique: np.ndarray) -> None:
        """A name such as IMG_0001 recurs from folder to folder, on pictures of different things."""
        if is_unique.all():
            return
        folders = self._archive.folder_numbers
        lowest = np.full(len(self.names), len(folders), np.int32)
        highest = np.full(len(self.names), NONE, np.int32)
        for found in fits:
            np.minimum.at(lowest, found[found != NONE], folders[found != NONE])
            np.maximum.at(highest, found[found != NONE], folders[found != NONE])
        self._doubt(self._images_of((lowest < highest) & ~is_unique), Doubt.SEVERAL_FOLDERS)


def _loose_positions(
    spellings: pa.Array | pa.ChunkedArray, names: pa.Array, way: str
) -> tuple[np.ndarray, np.ndarray]:
    """Return the position of a name that fits each spelling loosely, and whether another fits as well."""
    if not len(spellings):
        return np.empty(0, np.int32), np.empty(0, bool)
    # A cell with an extension was copied from the file, so other punctuation means another file.
    loosen = pc.utf8_lower if way in ("path", "file") else loosened
    wanted = loosen(spellings)
    first_wanted = positions_in(wanted, wanted)
    asked_by = positions_in(loosen(names.fill_null("")), wanted)
    fitting = np.flatnonzero((asked_by != NONE) & as_mask(names.is_valid()))
    positions = np.full(len(wanted), NONE, np.int32)
    positions[asked_by[fitting]] = fitting
    counts = np.bincount(asked_by[fitting], minlength=len(wanted))
    return positions[first_wanted], counts[first_wanted] > 1
