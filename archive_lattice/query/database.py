"""The tables `images`, `cloths` and `pieces`: the parts, with their groups, records and corrections."""

import re
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar
from uuid import uuid4

import duckdb
from duckdb.func import FunctionNullHandling
from duckdb.sqltypes import INTEGER, VARCHAR, DuckDBPyType

from archive_lattice.catalogue.folder import CatalogueError, OutFolder
from archive_lattice.catalogue.parts import Row
from archive_lattice.catalogue.schema import GROUP_COLUMNS, SCHEMA, SHARED_COLUMNS
from archive_lattice.curation.corrections import Corrections
from archive_lattice.query.cloths import LIGHT_COLUMNS, OWN_COLUMNS, StoredPages, bulky_field
from archive_lattice.query.columns import Columns
from archive_lattice.query.filters import FILTERS, OneOf
from archive_lattice.query.pending import create_corrected
from archive_lattice.query.records import create_records
from archive_lattice.query.sql import QueryError, parquet, unknown
from archive_lattice.query.sql import listed as listed

Result = TypeVar("Result")
State = list[tuple[str, int, int]]

# A run replaces a part only every few seconds, so a query's second attempt nearly always succeeds.
ATTEMPTS = 8
_BOX = ("cloth_x", "cloth_y", "cloth_width", "cloth_height")
_MISTAKES = (duckdb.ProgrammingError, duckdb.DataError, duckdb.NotSupportedError)


class Database:
    """One connection, to the files as they stood when it was made.

    `images` has a row for each file. `cloths` has one for each piece of a page and for each other file, and
    `pieces` only the former. `located_images` and `located_cloths` also have `_part`: the file that holds
    the row.
    """

    def __init__(self, out_folder: OutFolder, parts: list[Path] | None = None) -> None:
        self.out_folder = out_folder
        self.connection = duckdb.connect(
            config={
                "autoinstall_known_extensions": False,
                "enable_external_file_cache": False,  # A run replaces parts under their old names.
                "temp_directory": str(Path(tempfile.gettempdir()) / f"archive-lattice-{uuid4().hex}"),
            }
        )
        self.connection.execute("SET TimeZone = 'UTC'; SET enable_progress_bar = false")
        self._create_stored(parts or out_folder.parts())
        self.pending = Corrections(out_folder.root).pending()
        corrected_pieces = create_corrected(self.connection, self.pending)
        metadata, date = create_records(self.connection, out_folder)
        files = f"FROM ({self._grouped(out_folder)}) LEFT JOIN records USING (path)"
        self.connection.execute(
            f"""CREATE VIEW located_images AS SELECT * EXCLUDE (_picture, _kin) {files};
            CREATE VIEW located_cloths AS {self._cloths(files, corrected_pieces)};
            CREATE VIEW images AS SELECT * EXCLUDE (_part) FROM located_images;
            CREATE VIEW cloths AS SELECT * EXCLUDE (_part, pieces) FROM located_cloths;
            CREATE VIEW pieces AS FROM cloths WHERE piece IS NOT NULL;
            CREATE VIEW keyed AS SELECT * EXCLUDE (_kin), NULL::INT piece, NULL::INT piece_count {files};
            CREATE VIEW located AS SELECT * EXCLUDE (_picture) FROM keyed"""
        )
        self.columns = Columns(
            {name: str(type) for name, type in self._types("cloths").items()}, metadata, date
        )

    def _types(self, source: str) -> dict[str, DuckDBPyType]:
        relation = self.connection.sql(f"FROM {source}")
        return dict(zip(relation.columns, relation.types, strict=True))

    def _create_stored(self, parts: list[Path]) -> None:
        rows = f"SELECT *, filename AS _part FROM {parquet(parts)}"
        # An older catalogue lacks today's new columns until a run has migrated it.
        if set(SCHEMA.names) - set(self._types(f"({rows})")):
            self.connection.register("every_column", SCHEMA.empty_table())
            rows = f"FROM every_column UNION ALL BY NAME {rows}"
        self.connection.execute(f"CREATE VIEW stored AS {rows}")
        self.connection.register("stored_pages", StoredPages(parts))

    def _grouped(self, out_folder: OutFolder) -> str:
        """SQL for the corrected rows with their groups, which are null until a run has found them.

        `_kin` lists the box and the family of each piece.
        """
        no_kin = f"NULL::STRUCT({', '.join(f'{side} INTEGER' for side in _BOX)}, family VARCHAR)[]"
        if not out_folder.groups.exists():
            nulls = ", ".join(f"NULL::{column.type} AS {column.name}" for column in GROUP_COLUMNS)
            return f"SELECT *, {nulls}, NULL::BIGINT AS _picture, {no_kin} AS _kin FROM corrected"
        groups, names = parquet([out_folder.groups]), listed(column.name for column in GROUP_COLUMNS)
        kin = "groups.pieces" if "pieces" in self._types(groups) else no_kin
        colours = ", ".join(f"coalesce(groups.{name}, own.{name}) AS {name}" for name in SHARED_COLUMNS)
        return (
            f"SELECT own.* REPLACE ({colours}), {names}, picture AS _picture, {kin} AS _kin "
            f"FROM corrected AS own LEFT JOIN {groups} AS groups USING (path, image_hash)"
        )

    def _cloths(self, files: str, corrected_pieces: dict[str, list[Row] | None]) -> str:
        """SQL for the files, with each page's row replaced by those of its pieces."""
        types, own = self._types("stored"), {}
        for name in OWN_COLUMNS[1:]:
            own[name] = f"own.{name}" if name in LIGHT_COLUMNS else f"{name}_of_piece(_part, path, own.piece)"
            if name not in LIGHT_COLUMNS:
                self.connection.create_function(
                    f"{name}_of_piece",
                    bulky_field(name, corrected_pieces),
                    [VARCHAR, VARCHAR, INTEGER],
                    types[name],
                    null_handling=FunctionNullHandling.SPECIAL,
                )
        # A piece is known by its box, since its number changes when a curator adds or deletes another.
        has_box = " AND ".join(f"kin.{side} = own.{side}" for side in _BOX)
        own["family"] = f"[kin.family for kin in _kin if {has_box}][1]"
        replaced = ", ".join(
            f"if(own.piece IS NULL, file.{name}, {sql}) AS {name}" for name, sql in own.items()
        )
        pieces = (
            "SELECT path, len(pieces)::INTEGER AS piece_count, unnest(pieces) AS piece FROM corrected_pages"
        )
        return (
            "SELECT path, own.piece, own.piece_count, "
            f"file.* EXCLUDE (path, _picture, _kin) REPLACE ({replaced}) FROM ({files}) AS file "
            f"LEFT JOIN (SELECT path, piece_count, piece.* FROM ({pieces})) AS own USING (path)"
        )


def consult(
    out_folder: OutFolder, question: Callable[[Database], Result], parts: list[Path] | None = None
) -> Result:
    """Put a question to the catalogue, and again if a run replaced a file while it was being read."""
    for attempt in range(1, ATTEMPTS + 1):
        before, database = state_of(out_folder), None
        try:
            database = Database(out_folder, parts)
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
