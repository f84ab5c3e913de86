"""`archive-lattice query`."""

import re
from functools import partial
from typing import TYPE_CHECKING, Annotated

import typer

from archive_lattice.cli.filtering import (
    TABLE_ROWS,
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

    from archive_lattice.query.reader import Catalogue

TABLE_COLUMNS = [
    *("path", "piece", "kind", "bic_ratio", "confidence", "repeat_layout"),
    *("repeat_width_px", "repeat_height_px", "repeat_width_cm", "repeat_height_cm", "error"),
]
_SHOWN_IF_FILLED = {"piece", "repeat_width_cm", "repeat_height_cm", "error", "year_from", "year_to"}
_MEANT_AS_SQL = r"(?i)\bsel|^\W*(from|with|describe|copy)\b"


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
    """Find cloths with plain filters or SQL, and print them as a table, CSV or JSON."""
    from archive_lattice.query.reader import Catalogue

    catalogue, is_table, keys = Catalogue(out), format is Format.table, split_names(sort)
    find = partial(catalogue.find, sort=keys, limit=limit, shows=shows, **choices)
    if sql is not None:
        if columns or sort:
            raise UsageError("With SQL, choose the columns in SELECT and the order in ORDER BY.")
        if shows is not None:
            raise UsageError("--shows orders the rows, so it goes with filters and not with SQL.")
        rows = _answer(catalogue, sql, choices).slice(0, limit)
    elif is_table and not columns:
        rows = find(columns=[*TABLE_COLUMNS, *_mentioned_columns(keys, choices)])
        empty = {name for name in rows.column_names if rows[name].null_count == len(rows)}
        rows = rows.drop_columns(list(empty & _SHOWN_IF_FILLED))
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


def _answer(catalogue: "Catalogue", sql: str, choices: Choices) -> "pa.Table":
    if not sql.strip():
        raise UsageError("The SQL is empty. Leave it out to use the filters alone.")
    unasked = [name for name in BULKY_COLUMNS if not re.search(rf"\b{name}\b", sql, re.IGNORECASE)]
    try:
        return catalogue.query(sql, without=unasked, **choices)
    except QueryError as error:
        if re.search(_MEANT_AS_SQL, sql):
            raise
        raise QueryError(f"{error}\nThat was read as SQL. To ask in words, put --search before it.") from None


def _say_it_is_a_guess(rows: "pa.Table") -> None:
    from archive_lattice.query.subjects import GUESS, SCORE

    typer.echo(GUESS, err=True)
    if unseen := rows[SCORE].null_count:
        typer.echo(f"The model has not yet seen {unseen:,} of them, which come last.", err=True)


def _mentioned_columns(sort: list[str], choices: Choices) -> list[str]:
    years = ["year_from", "year_to"] if choices.keys() & {"years", "search"} else []
    compared = (Where.parsed(condition)[0] for condition in choices.get("where", ()))
    return [*(key.removeprefix("-") for key in sort), *years, *compared]
