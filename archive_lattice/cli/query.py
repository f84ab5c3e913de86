"""`archive-lattice query`."""

import re
from functools import partial
from typing import TYPE_CHECKING, Annotated

import typer

from archive_lattice.cli.filtering import (
    Format,
    FormatOption,
    Out,
    ShowsOption,
    print_rows,
    split_names,
    with_filters,
)
from archive_lattice.errors import UsageError
from archive_lattice.query.columns import BULKY_COLUMNS
from archive_lattice.query.filters import Choices, Where
from archive_lattice.query.sql import QueryError
from archive_lattice.query.words import wishes_of

if TYPE_CHECKING:
    import pyarrow as pa

# More rows than this would only scroll past.
TABLE_ROWS = 100
TABLE_COLUMNS = [
    *("path", "piece", "kind", "bic_ratio", "confidence", "repeat_layout"),
    *("repeat_width_px", "repeat_height_px", "repeat_width_cm", "repeat_height_cm", "error"),
]
_SHOWN_IF_FILLED = ("piece", "repeat_width_cm", "repeat_height_cm", "error", "year_from", "year_to")


@with_filters
def query(
    out: Out,
    sql: Annotated[
        str | None, typer.Argument(metavar="[SQL]", help="DuckDB SQL on `images`, `pieces` or `cloths`.")
    ] = None,
    *,
    columns: Annotated[list[str] | None, typer.Option(metavar="A,B", help="The columns to print.")] = None,
    sort: Annotated[
        list[str] | None, typer.Option(metavar="COLUMN", help="Sort by this; -COLUMN puts the largest first.")
    ] = None,
    limit: Annotated[
        int | None, typer.Option(min=0, metavar="N", help="Print at most this many rows.")
    ] = None,
    shows: ShowsOption = None,
    format: FormatOption = Format.table,
    choices: Choices,
) -> None:
    """Find images with plain filters or SQL, and print them as a table, CSV or JSON."""
    from archive_lattice.query.reader import Catalogue

    catalogue, is_table = Catalogue(out), format is Format.table
    find = partial(catalogue.find, sort=split_names(sort), limit=limit, shows=shows, **choices)
    if sql is not None:
        if not sql.strip():
            raise UsageError("The SQL is empty. Leave it out to use the filters alone.")
        if columns or sort:
            raise UsageError("With SQL, choose the columns in SELECT and the order in ORDER BY.")
        if shows is not None:
            raise UsageError("--shows orders the rows, so it goes with filters and not with SQL.")
        unasked = [name for name in BULKY_COLUMNS if not re.search(rf"\b{name}\b", sql, re.IGNORECASE)]
        try:
            rows = catalogue.query(sql, without=unasked, **choices).slice(0, limit)
        except QueryError as error:
            if re.search(r"(?i)\bsel|^\W*(from|with|describe|copy)\b", sql):
                raise
            raise QueryError(
                f"{error}\nThat was read as SQL. To ask in words, put --search before it."
            ) from error
    elif is_table and not columns:
        mentioned = [*(key.removeprefix("-") for key in split_names(sort)), *_compared_columns(choices)]
        rows = find(columns=[*TABLE_COLUMNS, *mentioned])
        rows = rows.drop_columns(
            [
                name
                for name in _SHOWN_IF_FILLED
                if name in rows.column_names and rows[name].null_count == len(rows)
            ]
        )
    else:
        rows = find(columns=split_names(columns))
    shown = rows.slice(0, TABLE_ROWS) if is_table and sql is None and limit is None else rows
    print_rows(shown, format)
    if len(shown) < len(rows):
        typer.echo(
            f"The first {len(shown)} of {len(rows):,} rows. For more, use --limit or --format csv.", err=True
        )
    elif is_table and sql is None:
        typer.echo(f"{len(rows):,} {'row' if len(rows) == 1 else 'rows'}", err=True)
    if not len(rows) and any(meaning for text in choices.get("text", ()) for _, meaning in wishes_of(text)):
        typer.echo(
            "--text finds only what is written. --search also knows colours, periods and layouts.", err=True
        )
    if shows is not None:
        _say_it_is_a_guess(rows)


def _say_it_is_a_guess(rows: "pa.Table") -> None:
    from archive_lattice.query.subjects import GUESS, SCORE

    typer.echo(GUESS, err=True)
    if unseen := rows[SCORE].null_count:
        typer.echo(f"The model has not yet seen {unseen:,} of them, which come last.", err=True)


def _compared_columns(choices: Choices) -> list[str]:
    years = ["year_from", "year_to"] if choices.keys() & {"years", "search"} else []
    return [*years, *(Where.parsed(condition)[0] for condition in choices.get("where", ()))]
