"""The reports and logs in OUT/runs."""

import logging
import os
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path

import msgspec

from archive_lattice.archive.passwords import without_secrets
from archive_lattice.archive.paths import escape_path, printable
from archive_lattice.catalogue.folder import OutFolder
from archive_lattice.pipeline.report import RunReport, log, seconds_since

_TIME_FORMAT = "%Y%m%dT%H%M%S.%fZ"
# A full disk still takes an empty file. So a run that cannot write its report leaves one, whose name ends
# in this and the number of the system's error.
_UNREPORTED = ".errno-"


class _RunLog(logging.FileHandler):
    def __init__(self, file: Path, address: str) -> None:
        super().__init__(file, encoding="utf-8", errors="backslashreplace")
        self.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(message)s"))
        self._address = address

    def format(self, record: logging.LogRecord) -> str:
        """Later lines are indented, so that no file's name can pass for an entry."""
        text = without_secrets(super().format(record), self._address)
        return "\n  ".join(map(printable, text.split("\n")))

    def handleError(self, record: logging.LogRecord) -> None:
        """A full disk is reported once, by the run, and not with every line."""

    def close(self) -> None:
        with suppress(OSError):
            super().close()


@contextmanager
def recorded(out_folder: OutFolder, report: RunReport, address: str) -> Iterator[None]:
    """Keep a log while the block runs, and the report however it ends. A kill leaves it "running".

    Any secret in `address`, the archive's URL, is kept out of both.
    """
    name = report.started.strftime(_TIME_FORMAT)
    _write_report(out_folder, name, report)
    with closing(_RunLog(out_folder.runs / f"{name}.log", address)) as handler:
        log.addHandler(handler)
        log.setLevel(logging.INFO)
        try:
            yield
        except KeyboardInterrupt:
            report.outcome = "interrupted"
            raise
        except BaseException as error:
            report.outcome = "stopped"
            report.error = escape_path(without_secrets(str(error), address) or type(error).__name__)
            log.exception("The run stopped")
            raise
        finally:
            report.seconds = seconds_since(report.started)
            log.info("Run %s after %.1f s", report.outcome, report.seconds)
            log.removeHandler(handler)
            try:
                _write_report(out_folder, name, report)
            except OSError:
                if report.outcome == "done":  # Otherwise the error that stopped the run is the one to show.
                    raise


def _write_report(out_folder: OutFolder, name: str, report: RunReport) -> None:
    try:
        out_folder.write_json(out_folder.runs / f"{name}.json", report)
    except OSError as error:
        marker = out_folder.runs / f"{name}{_UNREPORTED}{error.errno or 0}"
        with suppress(OSError):
            try:
                marker.touch()
            except OSError:  # The disk has no inode left either, so an existing empty file is renamed.
                out_folder.checked.rename(marker)
        raise


def reports(out_folder: OutFolder) -> Iterator[RunReport]:
    """The reports that can be read, latest first."""
    unreported = {}
    for marker in out_folder.runs.glob(f"*{_UNREPORTED}*"):
        name, _, number = marker.name.partition(_UNREPORTED)
        unreported[name] = number
    # A report written while the clock was far ahead must not pass for the latest ever after.
    horizon = (datetime.now(UTC) + timedelta(days=1)).strftime(_TIME_FORMAT)
    for name in sorted(
        {file.stem for file in out_folder.runs.glob("*.json")} | set(unreported),
        key=lambda name: (name < horizon, name),
        reverse=True,
    ):
        with suppress(ValueError, FileNotFoundError):
            if name in unreported:
                yield _unwritten_report(out_folder, name, int(unreported[name]))
            else:
                yield _read_report(out_folder.runs / f"{name}.json")


def last_report(out_folder: OutFolder) -> RunReport | None:
    """The latest report, as it was written."""
    return next(reports(out_folder), None)


def _read_report(file: Path) -> RunReport:
    report = msgspec.json.decode(file.read_bytes(), type=RunReport)
    # Format 1 wrote the archive's URL as it was given.
    report.error = report.error and without_secrets(report.error, report.archive)
    report.archive = without_secrets(report.archive)
    return report


def _unwritten_report(out_folder: OutFolder, name: str, error_number: int) -> RunReport:
    config = out_folder.recall()
    return RunReport(
        outcome="stopped",
        error=f"Cannot write to {escape_path(str(out_folder.root))}: {os.strerror(error_number)}",
        archive=without_secrets(config.archive) if config else "",
        started=datetime.strptime(name, _TIME_FORMAT).replace(tzinfo=UTC),
    )


def erase_secrets(out_folder: OutFolder, address: str) -> None:
    """Take the secrets of a URL out of the reports and logs in which format 1 wrote them."""
    for file in [*out_folder.runs.glob("*.json"), *out_folder.runs.glob("*.log")]:
        text = os.fsdecode(file.read_bytes())
        if (clean := without_secrets(text, address)) != text:
            with out_folder.replacing(file) as replacement:
                replacement.write(os.fsencode(clean))
