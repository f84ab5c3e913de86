"""A progress bar with rate and time left, for a terminal only."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def progress_bar(
    preparing: str = "Scanning", working: str = "Indexing"
) -> Iterator[Callable[[int, int], None] | None]:
    """Gives a function to call with the number of files done and their total, or None with no terminal."""
    if not sys.stderr.isatty():
        yield None
        return
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

    columns = BarColumn(), MofNCompleteColumn(), "{task.fields[rate]}", TimeRemainingColumn(), "left"
    with Progress("{task.description}", *columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task(preparing, total=None, rate="")

        def show(done: int, total: int) -> None:
            rate = f"{speed:.1f} images/s" if (speed := bar.tasks[0].speed) else ""
            bar.update(task, description=working, completed=done, total=total, rate=rate)

        yield show
