"""The options that commands share: the plain filters, and the form of the output."""

import functools
import inspect
import os
import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from archive_lattice.query.filters import FILTERS, STATUS, Filter, OneOf, choices_of
from archive_lattice.query.sql import PassedOver

if TYPE_CHECKING:
    import pyarrow as pa

PANEL = "Filters"
TABLE_ROWS = 100  # More rows than this would only scroll past.


class Format(StrEnum):
    table = "table"
    csv = "csv"
    json = "json"


Out = Annotated[Path, typer.Argument(metavar="OUT", help="The folder that `index` wrote.")]
MovedArchive = Annotated[
    str | None, typer.Option(metavar="FOLDER", help="Where the archive is, if it has moved since `index`.")
]
FormatOption = Annotated[Format, typer.Option("--format", help="How to print the rows.")]
ShowsOption = Annotated[
    str | None,
    typer.Option(
        metavar="WORDS", help="Put first the pictures that a model thinks show this, such as birds."
    ),
]
_IncludeMissing = Annotated[
    bool,
    typer.Option("--include-missing", help="Also files that have left the archive.", rich_help_panel=PANEL),
]


def with_filters(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command an option for each filter. It receives them together, as `choices`."""

    @functools.wraps(command)
    def filtered(*, include_missing: bool, **arguments: Any) -> None:
        choices = choices_of({filter.name: arguments.pop(filter.name) for filter in FILTERS})
        if include_missing:
            choices[STATUS.name] = [*choices.get(STATUS.name, STATUS.options), "missing"]
        with _saying_what_was_passed_over():
            command(choices=choices, **arguments)

    keyword = functools.partial(inspect.Parameter, kind=inspect.Parameter.KEYWORD_ONLY)
    parameters = [
        *(own for own in inspect.signature(command).parameters.values() if own.name != "choices"),
        *(keyword(filter.name, default=None, annotation=_option(filter)) for filter in FILTERS),
        keyword("include_missing", default=False, annotation=_IncludeMissing),
    ]
    filtered.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    filtered.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return filtered


def print_rows(table: "pa.Table", format: Format) -> None:
    from archive_lattice.export.tables import WRITERS

    try:
        WRITERS[format](table, sys.stdout.buffer)
        sys.stdout.buffer.flush()
    except BrokenPipeError:  # The reader, such as `head`, has seen enough.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def split_names(lists: list[str] | None) -> list[str]:
    """The names in an option that may be repeated, or given as a,b,c."""
    return [name.strip() for names in lists or () for name in names.split(",") if name.strip()]


@contextmanager
def _saying_what_was_passed_over() -> Iterator[None]:
    """Print each PassedOver warning once, as a plain sentence, after the command's own output."""
    sentences, show = dict[str, None](), warnings.showwarning

    def note(message: Warning | str, category: type[Warning], *place: Any) -> None:
        if category is PassedOver:
            sentences[str(message)] = None
        else:
            show(message, category, *place)

    with warnings.catch_warnings(action="always", category=PassedOver):
        warnings.showwarning = note  # type: ignore[assignment]
        try:
            yield
        finally:
            for sentence in sentences:
                typer.echo(sentence, err=True)


def _option(filter: Filter) -> Any:
    help = f"{filter.help} ({', '.join(filter.options)})" if isinstance(filter, OneOf) else filter.help
    flag = "--" + filter.name.replace("_", "-")
    flags = dict.fromkeys([flag, flag.replace("colour", "color")])
    return Annotated[
        list[str] | None, typer.Option(*flags, help=help, metavar=filter.metavar, rich_help_panel=PANEL)
    ]
