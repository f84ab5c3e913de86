"""The table `images` in DuckDB: the parts, their groups, the records and any pending corrections."""

import glob
import re
import tempfile
import time
from collections.abc import Callable, Collection, Iterable
from pathlib import Path
from typing import TypeVar
from uuid import uuid4

import duckdb
import msgspec

from archive_lattice.catalogue.folder import CatalogueError, OutFolder
from archive_lattice.catalogue.parts import Row
from archive_lattice.catalogue.schema import GROUP_COLUMNS, SCHEMA, SHARED_COLUMNS
from archive_lattice.curation.corrections import Corrections
from archive_lattice.curation.overlay import OVERLAY_NEEDS, overlaid
from archive_lattice.query.filters import FILTERS, Columns, OneOf
from archive_lattice.query.sql import QueryError, identifier, literal, unknown

Result = TypeVar("Result")
State = list[tuple[str, int, int]]

# A run replaces a part only every few seconds, so a query's second attempt nearly always succeeds.
ATTEMPTS = 8
_OVERLAY_KEY = ("path", "image_hash")
# JSON holds bytes as base64.
_FROM_BASE64 = {
    "signature": "from_base64(signature)",
    "thumbnail": "{'bytes': from_base64(thumbnail.bytes), 'path': thumbnail.path}",
}
_MISTAKES = (duckdb.ProgrammingError, duckdb.DataError, duckdb.NotSupportedError)


class Database:
    """One connection, to the files as they stood when it was made.

    The view `located` is `images` with one more column, `_part`: the file that holds the row. The view
    `keyed` has `_picture` too: the row's key in the index of features.
    """

    def __init__(self, out_folder: OutFolder, parts: list[Path] | None = None) -> None:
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
        self._create_corrected(self.pending)
        records, metadata = "", []
        if out_folder.metadata.exists():
            self.connection.execute(f"CREATE VIEW records AS FROM {_read([out_folder.metadata])}")
            records, metadata = "LEFT JOIN records USING (path)", self.connection.table("records").columns[1:]
        self._create_grouped(out_folder)
        self.connection.execute(f"CREATE VIEW keyed AS FROM grouped {records}")
        self.connection.execute("CREATE VIEW located AS SELECT * EXCLUDE (_picture) FROM keyed")
        self.connection.execute("CREATE VIEW images AS SELECT * EXCLUDE (_part) FROM located")
        self.columns = Columns(self._types("images"), metadata)

    def _types(self, view: str) -> dict[str, str]:
        relation = self.connection.table(view)
        return dict(zip(relation.columns, map(str, relation.types), strict=True))

    def _create_stored(self, parts: list[Path]) -> None:
        rows = f"SELECT *, filename AS _part FROM {_read(parts)}"
        # An older catalogue lacks today's new columns until a run has migrated it.
        if set(SCHEMA.names) - set(self.connection.sql(rows).columns):
            self.connection.register("every_column", SCHEMA.empty_table())
            rows = f"FROM every_column UNION ALL BY NAME {rows}"
        self.connection.execute(f"CREATE VIEW stored AS {rows}")

    def _create_corrected(self, pending: dict[str, Row]) -> None:
        """The view of the stored rows with the values that `overlaid` gives those that have a correction."""
        rows = [overlaid(row, pending[row["image_hash"]]) for row in self._stored_rows(pending)]
        if not rows:
            self.connection.execute("CREATE VIEW corrected AS FROM stored")
            return
        names = sorted(set().union(*rows))
        self._create_overlay(rows, names)
        replaced = ", ".join(
            f"if(list_contains(overlay._given, '{name}'), overlay.{name}, stored.{name}) AS {name}"
            for name in names
            if name not in _OVERLAY_KEY
        )
        self.connection.execute(
            f"CREATE VIEW corrected AS SELECT stored.* REPLACE ({replaced}) "
            f"FROM stored LEFT JOIN overlay USING ({listed(_OVERLAY_KEY)})"
        )

    def _create_grouped(self, out_folder: OutFolder) -> None:
        """The view of the corrected rows with their groups, which are null until a run has found them."""
        if out_folder.groups.exists():
            names = listed(column.name for column in GROUP_COLUMNS)
            colours = ", ".join(f"coalesce(groups.{name}, own.{name}) AS {name}" for name in SHARED_COLUMNS)
            rows = (
                f"SELECT own.* REPLACE ({colours}), {names}, picture AS _picture FROM corrected AS own "
                f"LEFT JOIN {_read([out_folder.groups])} AS groups USING (path, image_hash)"
            )
        else:
            nulls = ", ".join(f"NULL::{column.type} AS {column.name}" for column in GROUP_COLUMNS)
            rows = f"SELECT *, {nulls}, NULL::BIGINT AS _picture FROM corrected"
        self.connection.execute(f"CREATE VIEW grouped AS {rows}")

    def _stored_rows(self, image_hashes: Collection[str]) -> list[Row]:
        """What `overlaid` needs of the rows of these images."""
        if not image_hashes:
            return []
        names = ("path", *OVERLAY_NEEDS)
        found = self.connection.execute(
            f"SELECT {listed(names)} FROM stored WHERE image_hash IN (SELECT unnest(?::JSON::VARCHAR[]))",
            [_json(list(image_hashes))],
        )
        return [dict(zip(names, values, strict=True)) for values in found.fetchall()]

    def _create_overlay(self, rows: list[Row], names: list[str]) -> None:
        """The table `overlay`, whose column `_given` lists the columns for which its row has a value."""
        types, blank = self._types("stored"), dict.fromkeys(names)
        fields = ", ".join(f"{name} {types[name].replace('BLOB', 'VARCHAR')}" for name in names)
        values = ", ".join(f"{_FROM_BASE64.get(name, name)} AS {name}" for name in names)
        self.connection.execute(
            f"CREATE TABLE overlay AS SELECT {values}, _given FROM (SELECT unnest(record) FROM "
            f"(SELECT unnest(?::JSON::STRUCT({fields}, _given VARCHAR[])[]) AS record))",
            [_json([blank | row | {"_given": list(row)} for row in rows])],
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
        return QueryError(f"There is no table {found[1]!r}. The table is called images.")
    lines = message.splitlines()[: 1 if isinstance(error, duckdb.ConversionException) else 6]
    return QueryError("\n".join(line for line in lines if line.strip()))


def listed(names: Iterable[str]) -> str:
    return ", ".join(map(identifier, names))


def _json(value: object) -> str:
    """JSON is the way into DuckDB that needs no pandas, whose import would double the time of a query."""
    return msgspec.json.encode(value).decode()


def _read(files: list[Path]) -> str:
    names = ", ".join(literal(glob.escape(str(file))) for file in files)
    return f"read_parquet([{names}], hive_partitioning = false)"
