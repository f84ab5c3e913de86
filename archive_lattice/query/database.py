"""The catalogue in DuckDB: the parts, with their groups, records and pending corrections."""

import re
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar
from uuid import uuid4

import duckdb
from duckdb.func import FunctionNullHandling
from duckdb.sqltypes import INTEGER, VARCHAR

from archive_lattice.catalogue.folder import CatalogueError, OutFolder
from archive_lattice.catalogue.schema import BOX_COLUMNS, GROUP_COLUMNS, SCHEMA, SHARED_COLUMNS
from archive_lattice.curation.corrections import Corrections
from archive_lattice.query.cloths import (
    LIGHT_COLUMNS,
    OWN_COLUMNS,
    StoredPages,
    bulky_field,
    looking_for_pages,
)
from archive_lattice.query.columns import Columns
from archive_lattice.query.filters import FILTERS, OneOf
from archive_lattice.query.pending import Corrected, lay_over
from archive_lattice.query.records import create_records
from archive_lattice.query.sql import QueryError, listed, parquet, types_of, unknown

Result = TypeVar("Result")
State = list[tuple[str, int, int]]

# A run replaces a part only every few seconds, so a query's second attempt nearly always succeeds.
ATTEMPTS = 8
# Told that the parts are far the largest table, DuckDB streams them past the others and holds none of them.
_STREAMED = "explicit_cardinality = 1000000000"
_PIECE_TYPES = {"path": "VARCHAR", "piece": "INTEGER", "piece_count": "INTEGER"}
_MISTAKES = (duckdb.ProgrammingError, duckdb.DataError, duckdb.NotSupportedError)


class Database:
    """One connection, to the files as they stood when it was made.

    The view `located_images` has a row for each file, and `located_cloths` one for each piece of a page and
    for each other file. Both have `_part`: the file that holds the row. The latter is slow to make, so it is
    there only with `of_cloths`. `columns` describes it in either case.
    """

    def __init__(self, out_folder: OutFolder, parts: list[Path], *, of_cloths: bool) -> None:
        self.out_folder, self.of_cloths = out_folder, of_cloths
        self.connection = duckdb.connect(
            config={
                "autoinstall_known_extensions": False,
                "enable_external_file_cache": False,  # A run replaces parts under their old names.
                "temp_directory": str(Path(tempfile.gettempdir()) / f"archive-lattice-{uuid4().hex}"),
            }
        )
        self.connection.execute("SET TimeZone = 'UTC'; SET enable_progress_bar = false")
        types = self._create_stored(parts)
        self.pending = Corrections(out_folder.root).pending()
        corrected = lay_over(self.connection, self.pending, types)
        metadata, date = create_records(self.connection, out_folder)
        files = f"FROM ({self._grouped(corrected.files)}) LEFT JOIN records USING (path)"
        self.connection.execute(f"CREATE VIEW located_images AS SELECT * EXCLUDE (_kin) {files}")
        if of_cloths:
            self.connection.execute(f"CREATE VIEW located_cloths AS {self._cloths(files, corrected, types)}")
        shown = _PIECE_TYPES | types_of(self.connection, "located_images")
        del shown["_part"], shown["pieces"]
        self.columns = Columns(shown, metadata, date)

    def _create_stored(self, parts: list[Path]) -> dict[str, str]:
        """Make `stored` and `stored_pages`, and return the types of the former's columns."""
        rows = f"SELECT *, filename AS _part FROM {parquet(parts, _STREAMED)}"
        self.connection.register("stored_pages", StoredPages(parts))
        self.connection.execute(f"CREATE VIEW stored AS {rows}")
        types = types_of(self.connection, "stored")
        if types.keys() >= set(SCHEMA.names):
            return types
        # An older catalogue lacks today's new columns until a run has migrated it.
        self.connection.register("every_column", SCHEMA.empty_table())
        self.connection.execute(
            f"CREATE OR REPLACE VIEW stored AS FROM every_column UNION ALL BY NAME {rows}"
        )
        return types_of(self.connection, "stored")

    def _grouped(self, corrected: str) -> str:
        """SQL for the corrected rows with their groups, which are null until a run has found them.

        `_kin` lists the box and the family of each piece.
        """
        no_kin = f"NULL::STRUCT({', '.join(f'{side} INTEGER' for side in BOX_COLUMNS)}, family VARCHAR)[]"
        if not self.out_folder.groups.exists():
            nulls = ", ".join(f"NULL::{column.type} AS {column.name}" for column in GROUP_COLUMNS)
            return f"SELECT *, {nulls}, {no_kin} AS _kin FROM ({corrected})"
        groups, names = parquet([self.out_folder.groups]), listed(column.name for column in GROUP_COLUMNS)
        kin = "groups.pieces" if "pieces" in self.connection.sql(f"FROM {groups}").columns else no_kin
        colours = ", ".join(f"coalesce(groups.{name}, own.{name}) AS {name}" for name in SHARED_COLUMNS)
        return (
            f"SELECT own.* REPLACE ({colours}), {names}, {kin} AS _kin "
            f"FROM ({corrected}) AS own LEFT JOIN {groups} AS groups USING (path, image_hash)"
        )

    def _cloths(self, files: str, corrected: Corrected, types: dict[str, str]) -> str:
        """SQL for the files, with each page's row replaced by those of its pieces."""
        own = {}
        for name in OWN_COLUMNS[1:]:
            own[name] = f"own.{name}" if name in LIGHT_COLUMNS else f"{name}_of_piece(_part, path, own.piece)"
            if name not in LIGHT_COLUMNS:
                self.connection.create_function(
                    f"{name}_of_piece",
                    bulky_field(name, corrected.pieces),
                    [VARCHAR, VARCHAR, INTEGER],
                    self.connection.sqltype(types[name]),
                    null_handling=FunctionNullHandling.SPECIAL,
                )
        # A piece is known by its box, since its number changes when a curator adds or deletes another.
        has_box = " AND ".join(f"_one.{side} = own.{side}" for side in BOX_COLUMNS)
        own["family"] = f"[_one.family for _one in _kin if {has_box}][1]"
        replaced = ", ".join(
            f"CASE WHEN own.piece IS NULL THEN file.{name} ELSE {sql} END AS {name}"
            for name, sql in own.items()
        )
        pieces = (
            f"SELECT path, len(pieces)::INT AS piece_count, unnest(pieces) AS piece FROM ({corrected.pages})"
        )
        return (
            "SELECT path, own.piece, own.piece_count, "
            f"file.* EXCLUDE (path, _kin) REPLACE ({replaced}) FROM ({files}) AS file "
            f"LEFT JOIN (SELECT path, piece_count, piece.* FROM ({pieces})) AS own USING (path)"
        )


def consult(
    out_folder: OutFolder, question: Callable[[Database], Result], *, of_cloths: bool = True
) -> Result:
    """Put a question to the catalogue, and again if a run replaced a file while it was being read.

    A question that does not read `located_cloths` is answered sooner without `of_cloths`.
    """
    for attempt in range(1, ATTEMPTS + 1):
        before, database = state_of(out_folder), None
        try:
            parts = out_folder.parts()
            with looking_for_pages(parts if of_cloths else []):
                database = Database(out_folder, parts, of_cloths=of_cloths)
                return question(database)
        except (duckdb.Error, OSError) as error:
            if attempt == ATTEMPTS or state_of(out_folder) == before:
                raise explained(error, database.columns if database else None) from error
        except RuntimeError as error:
            if str(error) == "Query interrupted":  # This is how DuckDB passes on Ctrl-C.
                raise KeyboardInterrupt from None
            raise
        time.sleep(0.02 * attempt)
    raise AssertionError("the last attempt returns or raises")


def state_of(out_folder: OutFolder) -> State:
    """A value that changes whenever the parts, the records or the groups do."""
    state = []
    for file in [*out_folder.parts(), out_folder.metadata, out_folder.groups]:
        try:
            status = file.stat()
        except FileNotFoundError:
            continue
        state.append((str(file), status.st_mtime_ns, status.st_size))
    return state


def explained(error: Exception, columns: Columns | None) -> Exception:
    """DuckDB's error as a short message."""
    message = re.sub(r"^[\w ]+ Error: ", "", str(error)).strip()
    cause = message.partition("\n")[0]
    if re.search(r"part-\d+\.parquet|(metadata|groups)\.parquet", cause):
        return CatalogueError(f"{cause.rstrip('.')}. If that file is damaged, `index --verify` rebuilds it.")
    if columns is None or not isinstance(error, _MISTAKES):
        return CatalogueError(f"The query failed: {cause}")
    if found := re.search(r'(?:^Referenced column|does not have a column named) "(.+?)"', cause):
        mistake = unknown("column", found[1], columns.types)
        is_value = any(found[1] in filter.options for filter in FILTERS if isinstance(filter, OneOf))
        if "Did you mean" in str(mistake) and not is_value:
            return mistake
        return QueryError(
            f"There is no column {found[1]!r}. Text goes in 'single quotes'; "
            "`DESCRIBE images` lists the columns."
        )
    if found := re.match(r'Table with name "?(.+?)"? does not exist', message):
        return QueryError(f"There is no table {found[1]!r}. The tables are images, pieces and cloths.")
    lines = message.splitlines()[: 1 if isinstance(error, duckdb.ConversionException) else 6]
    return QueryError("\n".join(line for line in lines if line.strip()))
