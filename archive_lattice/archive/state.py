"""What a listing tells of a file, by which a change can be noticed without reading it."""

import os
import zlib
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any, NamedTuple

# A time outside these years comes from a broken clock, and many readers of Parquet could not show it.
EARLIEST, LATEST = (int(datetime(year, 1, 1, tzinfo=UTC).timestamp()) * 10**6 for year in (1678, 2262))
_INT64_MASK = 2**63 - 1

# fsspec leaves it to each protocol to name these two things.
_TIME_KEYS = ("mtime", "LastModified", "last_modified", "updated", "modify", "date_time", "time", "created")
_VERSION_KEYS = ("ETag", "etag", "md5Hash", "CRC", "sha", "modificationTime")


class FileState(NamedTuple):
    size_bytes: int
    modified: int | None
    """Microseconds since 1970, or None if the archive gives no real date."""
    inode: int
    """The number that stays with a file when it is renamed, or 0 if there is none."""
    revision: int
    """A number that every write changes, even one that sets the time back, or 0 if there is none."""


def local_state(stat: os.stat_result) -> FileState:
    """The state of a file on a disk or a mounted share. Its revision is its ctime."""
    modified = _if_real(stat.st_mtime_ns // 1000)
    return FileState(stat.st_size, modified, stat.st_ino & _INT64_MASK, stat.st_ctime_ns & _INT64_MASK)


def remote_state(info: dict[str, Any]) -> FileState:
    """The state of a file as fsspec lists it. Its revision stands for its ETag or checksum."""
    time = next((info[key] for key in _TIME_KEYS if info.get(key)), None)
    modified = _microseconds(time)
    # An old FTP server gives a time such as "Jan 2 12:30". That is no date, but it does show a change.
    version = next((info[key] for key in _VERSION_KEYS if info.get(key)), None if modified else time)
    revision = 0 if version is None else zlib.crc32(str(version).encode()) + 1
    return FileState(int(info["size"]), modified, 0, revision)


def _microseconds(time: Any) -> int | None:
    """Read a time in any of the forms that protocols use. One that names no zone is taken as UTC."""
    with suppress(TypeError, ValueError, OverflowError):
        if isinstance(time, tuple):  # A zip file gives the year, month, day, hour, minute and second.
            time = datetime(*time)
        elif isinstance(time, str):  # FTP's form is that of ISO 8601, less the "T" after the date.
            time = datetime.fromisoformat(f"{time[:8]}T{time[8:]}" if time[:14].isdigit() else time)
        if isinstance(time, datetime):
            time = time.replace(tzinfo=time.tzinfo or UTC).timestamp()
        return _if_real(round(time * 1e6))
    return None


def _if_real(microseconds: int) -> int | None:
    return microseconds if EARLIEST <= microseconds < LATEST else None
