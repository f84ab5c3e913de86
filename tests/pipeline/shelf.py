"""A small archive and its OUT, for tests to change and index."""

import io
import os
from functools import cache
from pathlib import Path

import pyarrow.parquet as pq
from PIL import Image

from archive_lattice import index, synthetic


@cache
def image_bytes(seed, kind="PNG", dpi=None):
    pixels = synthetic.pattern(128, 112, ((24 + seed % 8, 0), (0, 28)), seed=seed)
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, kind, **({"dpi": (dpi, dpi)} if dpi else {}))
    return file.getvalue()


class Shelf:
    def __init__(self, folder, client):
        self.archive, self.out, self.client = folder / "archive", folder / "out", client
        self.archive.mkdir()
        self._clock = 1_700_000_000

    def put(self, name, content):
        """Write a file: bytes, or the image of that seed. Each gets a later time than the last."""
        file = self.archive / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(image_bytes(content) if isinstance(content, int) else content)
        self._clock += 1
        os.utime(file, (self._clock, self._clock))
        return file

    def fill(self, *names):
        for seed, name in enumerate(names):
            self.put(name, seed)

    def put_twin(self, name, seed):
        """Write an uncompressed TIFF. All these have one size and one time, as scans copied in bulk may."""
        file = self.put(name, image_bytes(seed, "TIFF"))
        os.utime(file, (1_600_000_000, 1_600_000_000))
        return file

    def overwrite(self, name, content):
        """Change a file in place, and set its time back."""
        file = self.archive / name
        stat = file.stat()
        file.write_bytes(content)
        os.utime(file, ns=(stat.st_atime_ns, stat.st_mtime_ns))

    def rot(self, name):
        """Zero 16 kB among the pixels of an uncompressed image, which still decodes."""
        content = (self.archive / name).read_bytes()
        self.overwrite(name, content[:8000] + bytes(16_000) + content[24_000:])

    def move(self, old, new):
        os.renames(self.archive / old, self.archive / new)

    def remove(self, *names):
        for name in names:
            (self.archive / name).unlink()

    def index(self, settings=None, **options):
        return index(self.archive, self.out, settings, **{"client": self.client, **options})

    def parts(self):
        return sorted((self.out / "catalogue").glob("*"))

    def rows(self):
        """By path, as a plain reader finds them. No path may be there twice."""
        rows = [row for part in self.parts() for row in pq.read_table(part).to_pylist()]
        by_path = {row["path"]: row for row in rows}
        assert len(by_path) == len(rows)
        return by_path

    def column(self, name):
        return {path: row[name] for path, row in self.rows().items()}


def counts(report):
    """Those of a report's counts that are not zero."""
    names = ("analysed", "unchanged", "moved", "copied", "failed", "deferred", "missing")
    return {name: getattr(report, name) for name in names if getattr(report, name)}


def snapshot(folder: Path):
    """Tells whether any file was written, even with the same bytes."""
    files = (file for file in folder.rglob("*") if file.is_file())
    return {file.relative_to(folder): (file.stat().st_ino, file.stat().st_mtime_ns) for file in files}


def without(row, *names):
    return {name: value for name, value in row.items() if name not in names}
