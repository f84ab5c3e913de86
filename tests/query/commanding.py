"""Running commands in this process. Typer's own runner builds them all anew for each call, which is slow."""

import io
from contextlib import redirect_stderr, redirect_stdout
from functools import cache
from types import SimpleNamespace

import typer

from archive_lattice.cli import app
from archive_lattice.errors import ArchiveLatticeError


@cache
def _commands():
    return typer.main.get_command(app)


def run(*arguments):
    """Gives the command's `stdout`, `stderr` and `exit_code`, and any `exception` meant for users."""
    out, err = (io.TextIOWrapper(io.BytesIO(), "utf-8", write_through=True) for _ in range(2))
    with redirect_stdout(out), redirect_stderr(err):
        try:
            _commands().main(list(map(str, arguments)))
        except SystemExit as stop:
            exit_code, exception = stop.code, None
        except ArchiveLatticeError as error:
            exit_code, exception = getattr(error, "exit_code", 1), error
    stdout, stderr = (stream.buffer.getvalue().decode() for stream in (out, err))
    return SimpleNamespace(stdout=stdout, stderr=stderr, exit_code=exit_code, exception=exception)
