"""`archive-lattice demo`."""

import os
import shlex
import sys
from pathlib import Path
from typing import Annotated

import typer

from archive_lattice.errors import ArchiveLatticeError

_MARKER = ".archive-lattice-demo"
_PROGRAM = "archive-lattice"


def demo(
    folder: Annotated[Path, typer.Argument(help="Where to put the archive and its catalogue.")] = Path(
        "demo"
    ),
) -> None:
    """Generate a small archive, index it, and say what to try next."""
    from archive_lattice.cli.demo_archive import write_archive
    from archive_lattice.cli.progress import progress_bar
    from archive_lattice.cli.summary import print_lines, run_lines
    from archive_lattice.pipeline import run
    from archive_lattice.settings import ScaleSettings, Settings

    archive, records, out = folder / "archive", folder / "records.csv", folder / "out"
    _claim(folder)
    print(f"Generating an archive in {typer.format_filename(archive)}", file=sys.stderr)
    write_archive(archive, records)
    settings = Settings(scale=ScaleSettings(trust_dpi=True))
    with progress_bar() as show_progress:
        report = run.index(archive, out, settings, metadata=records, on_progress=show_progress)
    print_lines([*run_lines(report), "", "Things to try:", *_suggestions(folder, archive, out)])
    raise typer.Exit(report.exit_code)


def _claim(folder: Path) -> None:
    """Take a new or empty folder, or an earlier demo's. Any other may be somebody's archive."""
    marker = folder / _MARKER
    if marker.exists():
        return
    if folder.exists() and (not folder.is_dir() or any(folder.glob("[!.]*"))):
        raise ArchiveLatticeError(
            f"{folder} is already in use. Name a new or empty folder: `{_PROGRAM} demo FOLDER`."
        )
    folder.mkdir(parents=True, exist_ok=True)
    marker.touch()


def _suggestions(folder: Path, archive: Path, out: Path) -> list[str]:
    sql = "SELECT title, kind, repeat_layout, round(repeat_height_cm, 1) AS cm FROM images ORDER BY title"
    commands = {
        "Ask in words": ["query", out, "--search", "Blue 1930s half-drop florals"],
        "List the objects with their repeats": ["query", out, sql],
        "List the swatches on a page of a pattern book": ["query", out, "--folder", "pattern-books"],
        "Find a design's other colourways": ["similar", out, "florals/briar-madder.jpg"],
        "See how draped cloth was traced": [
            "inspect",
            archive / "hangings" / "curtain.jpg",
            "--figure",
            folder / "curtain.png",
        ],
        "Cut a seamless tile": ["tile", archive / "florals" / "meadow.jpg", folder / "meadow.png"],
        "Write a spreadsheet": ["export", out, folder / "objects.xlsx", "--as", "objects"],
        "Browse the catalogue": ["browse", out],
    }
    lines = []
    for purpose, words in commands.items():
        lines += ["", f"  # {purpose}", f"  {shlex.join(map(str, [_program(), *words]))}"]
    return lines


def _program() -> str:
    """The command as the user's shell will find it: by its path, if its environment is not activated."""
    program = Path(sys.prefix, "bin", _PROGRAM)
    is_installed_apart = Path(sys.argv[0]) == program and sys.prefix != sys.base_prefix
    return str(program) if is_installed_apart and os.environ.get("VIRTUAL_ENV") != sys.prefix else _PROGRAM
