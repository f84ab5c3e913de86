"""Kill `index` at random moments while the archive changes, then compare its catalogue with a clean run's."""

import argparse
import io
import os
import random
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path
from typing import Any

import pyarrow.parquet as pq
from PIL import Image

from archive_lattice import synthetic
from archive_lattice.pipeline.prune import prune

# The real command, but with tiny parts and a commit after every batch, so that kills land among the writes.
COMMAND = """
from archive_lattice.catalogue import parts
from archive_lattice.cli import main
from archive_lattice.pipeline import recorder
parts.ROWS_PER_PART, recorder.COMMIT_SECONDS = 4, 0
main()
"""
KILLS = {
    "kill -9": (os.kill, signal.SIGKILL),
    "kill -9 of all processes": (os.killpg, signal.SIGKILL),
    "Ctrl-C": (os.killpg, signal.SIGINT),
    "SIGTERM": (os.kill, signal.SIGTERM),
    "SIGTERM to all processes": (os.killpg, signal.SIGTERM),
}
PATIENCE_SECONDS = 300
CHANGES_PER_ROUND = 12
# About as many as a round's changes cause, so that kills reach the last steps of a run too.
MOST_WRITES_AWAITED = 16


class ChangingArchive:
    def __init__(self, folder: Path, chance: random.Random) -> None:
        self.folder, self._chance = folder, chance

    def add(self) -> None:
        self._new_path("png").write_bytes(self._new_image())

    def change(self) -> None:
        one, other = self._chance.sample(sorted(self.folder.rglob("*.png")), 2)
        match self._chance.choice(["add", "add", "delete", "move", "copy", "touch", "edit", "swap", "junk"]):
            case "add":
                self.add()
            case "delete":
                one.unlink()
            case "move":
                one.rename(self._new_path("png"))
            case "copy":
                shutil.copy(one, self._new_path("png"))
            case "touch":
                one.touch()
            case "edit":
                one.write_bytes(self._new_image())
            case "swap":
                spare = one.rename(self._new_path("png"))
                other.rename(one)
                spare.rename(other)
            case "junk":
                self._new_path("jpg").write_bytes(self._chance.randbytes(100))

    def _new_path(self, suffix: str) -> Path:
        folder = self.folder / self._chance.choice(["silk", "cotton", "cotton/printed"])
        folder.mkdir(parents=True, exist_ok=True)
        return folder / f"{self._chance.getrandbits(40):x}.{suffix}"

    def _new_image(self) -> bytes:
        basis = synthetic.straight(self._chance.uniform(20, 36), self._chance.uniform(20, 36))
        file = io.BytesIO()
        Image.fromarray(synthetic.pattern(128, 128, basis, seed=self._chance.getrandbits(31))).save(
            file, "PNG"
        )
        return file.getvalue()


def start(archive: Path, out: Path, config: Path) -> subprocess.Popen[bytes]:
    arguments = [sys.executable, "-c", COMMAND, "index", archive, out, "--config", config, "--allow-missing"]
    return subprocess.Popen(
        arguments, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, start_new_session=True
    )


def finish(run: subprocess.Popen[bytes], *allowed_codes: int) -> None:
    try:
        _, errors = run.communicate(timeout=PATIENCE_SECONDS)
    finally:
        with suppress(ProcessLookupError):
            os.killpg(run.pid, signal.SIGKILL)
    if run.returncode not in (0, 3, *allowed_codes):
        raise SystemExit(f"A run ended with code {run.returncode}:\n{errors.decode()}")


def await_moment(run: subprocess.Popen[bytes], out: Path, chance: random.Random) -> None:
    """Mostly just after one of the run's writes to the catalogue; otherwise during its start."""
    if chance.random() < 0.2:
        time.sleep(chance.uniform(0, 1.5))
        return
    for _ in range(chance.randint(1, MOST_WRITES_AWAITED)):
        before = _last_write(out)
        while run.poll() is None and _last_write(out) == before:
            time.sleep(0.001)
    time.sleep(chance.uniform(0, 0.02))


def _last_write(out: Path) -> int:
    catalogue = out / "catalogue"
    return catalogue.stat().st_mtime_ns if catalogue.exists() else 0


def rows_of(out: Path) -> dict[str, dict[str, Any]]:
    """As a plain reader finds them, less the time of analysis."""
    tables = [pq.read_table(part).drop_columns("indexed_at") for part in (out / "catalogue").glob("*")]
    rows = [row for table in tables for row in table.to_pylist()]
    if repeated := [path for path, count in Counter(row["path"] for row in rows).items() if count > 1]:
        raise SystemExit(f"In the catalogue twice: {repeated}")
    return {row["path"]: row for row in rows}


def soak(scratch: Path, kills: int, images: int, chance: random.Random) -> int:
    archive = ChangingArchive(scratch / "archive", chance)
    soaked, clean, config = scratch / "soaked", scratch / "clean", scratch / "settings.toml"
    config.write_text('[store]\nkeep = "all"\n[run]\nworkers = 2\n')
    for _ in range(images):
        archive.add()
    landed = 0
    while landed < kills:
        name = list(KILLS)[landed % len(KILLS)]
        send, signal_number = KILLS[name]
        run = start(archive.folder, soaked, config)
        await_moment(run, soaked, chance)
        if run.poll() is None:
            send(run.pid, signal_number)
        finish(run, 130, -signal_number)
        landed += run.returncode not in (0, 3)
        print(f"{landed:>3} {name}: exit {run.returncode}, {len(rows_of(soaked))} rows", flush=True)
        for _ in range(CHANGES_PER_ROUND):
            archive.change()
    for out in (soaked, clean):
        finish(start(archive.folder, out, config))
    prune(soaked, older_than_days=0)
    found, expected = rows_of(soaked), rows_of(clean)
    differing = sorted(
        path for path in found.keys() | expected.keys() if found.get(path) != expected.get(path)
    )
    print(
        f"After {kills} kills, {len(differing)} of {len(expected)} rows differ from a clean run's", *differing
    )
    return 1 if differing else 0


def main(argv: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="scripts/soak", description=__doc__)
    parser.add_argument("--kills", type=int, default=50)
    parser.add_argument("--images", type=int, default=60, help="how many the archive starts with")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--scratch", type=Path, help="where to make the temporary folder")
    options = parser.parse_args(argv)
    with tempfile.TemporaryDirectory(dir=options.scratch) as scratch:
        return soak(Path(scratch), options.kills, options.images, random.Random(options.seed))


if __name__ == "__main__":
    sys.exit(main())
