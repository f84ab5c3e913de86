"""Kill `index` at random moments while the archive changes, then compare its catalogue with a clean run's."""

import argparse
import os
import random
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from itertools import takewhile
from pathlib import Path
from typing import Any

import pyarrow.parquet as pq
from PIL import Image

from archive_lattice import synthetic
from archive_lattice.pipeline.prune import prune

# This is the real command, with tiny parts and a commit after every batch, so that it writes often.
COMMAND = """
from archive_lattice.catalogue import ledger_cache, parts
from archive_lattice.cli import main
from archive_lattice.pipeline import recorder
parts.ROWS_PER_PART, ledger_cache.PARTS_PER_BUNDLE, recorder.COMMIT_SECONDS = 4, 3, 0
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
CHANGES_PER_ROUND = 8
ROUNDS_PER_PRUNE = 16
# Writes are brief and are where a kill can do harm, so half the kills that are aimed at the reading come
# just after one. A round's changes cause about this many.
MOST_WRITES_AWAITED = 12
POLL_SECONDS = 0.001
# Each stage of a run after its start begins with this entry in its log.
STAGES = {
    "starting": "",
    "planning": "INFO Indexing",
    "reading": "are to be read",
    "finishing": "Every file has been looked at",
}
# The stages at which kills are aimed, in turn. Their number shares no factor with that of the signals.
AIMS = ("starting", "planning", "reading", "reading", "reading", "reading", "finishing", "finishing")
TWIN_TIME = 1_600_000_000


class ChangingArchive:
    """A folder of small images. Its BMP files all have one size and time, and so look alike to a scan."""

    def __init__(self, folder: Path, chance: random.Random) -> None:
        self.folder, self._chance = folder, chance

    def add(self) -> None:
        file = self._new_path(self._chance.choice([".png", ".bmp"]))
        self._draw(file)
        if file.suffix == ".bmp":
            os.utime(file, (TWIN_TIME, TWIN_TIME))

    def change(self) -> None:
        images = sorted(file for file in self.folder.rglob("*") if file.suffix in (".png", ".bmp"))
        one, other = self._chance.sample(images, 2)
        changes = ["add", "add", "delete", "delete", "move", "copy", "touch", "edit", "swap", "swap", "junk"]
        match self._chance.choice([*changes, "rename folder"]):
            case "add":
                self.add()
            case "delete":
                one.unlink()
            case "move":
                one.rename(self._new_path(one.suffix))
            case "copy":
                shutil.copy(one, self._new_path(one.suffix))
            case "touch":
                one.touch()
            case "edit":
                self._draw(one)
            case "swap":
                spare = one.rename(self._new_path(one.suffix))
                other.rename(one)
                spare.rename(other)
            case "junk":
                self._new_path(".jpg").write_bytes(self._chance.randbytes(100))
            case "rename folder":
                one.parent.rename(one.parent.with_name(f"box {self._chance.getrandbits(40):x}"))

    def _new_path(self, suffix: str) -> Path:
        folder = self.folder / self._chance.choice(["silk/woven", "cotton/woven", "cotton/printed"])
        folder.mkdir(parents=True, exist_ok=True)
        return folder / f"{self._chance.getrandbits(40):x}{suffix}"

    def _draw(self, file: Path) -> None:
        basis = synthetic.straight(self._chance.uniform(20, 36), self._chance.uniform(20, 36))
        Image.fromarray(synthetic.pattern(128, 128, basis, seed=self._chance.getrandbits(31))).save(file)


class Run:
    """One `index` command, watched through its log."""

    def __init__(self, archive: Path, out: Path, config: Path, workers: int) -> None:
        self._out, self._earlier_logs = out, set(out.glob("runs/*.log"))
        options = ["--config", config, "--workers", str(workers), "--allow-missing"]
        self.process = subprocess.Popen(
            [sys.executable, "-c", COMMAND, "index", archive, out, *options],
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            start_new_session=True,
        )

    @property
    def is_going(self) -> bool:
        return self.process.poll() is None

    def stage(self) -> str:
        logs = set(self._out.glob("runs/*.log")) - self._earlier_logs
        text = "".join(log.read_text() for log in logs)
        return [stage for stage, entry in STAGES.items() if entry in text][-1]

    def await_moment(self, aim: str, seconds: dict[str, float], chance: random.Random) -> None:
        """Wait for a random moment of the stage `aim`. `seconds` learns how long the earlier stages took."""
        for stage in takewhile(lambda stage: stage != aim, STAGES):
            seconds[stage] = self._wait_while(lambda stage=stage: self.stage() == stage)
        if aim == "reading" and chance.random() < 0.5:
            for _ in range(chance.randint(1, MOST_WRITES_AWAITED)):
                before = self._last_write()
                self._wait_while(lambda before=before: self._last_write() == before)
        elif aim == "finishing":  # This stage is mostly writes, after which only Python's own exit is left.
            time.sleep(chance.uniform(0, seconds["planning"]))
        else:
            time.sleep(chance.uniform(0, seconds.get(aim, 0)))

    def finish(self, *allowed_codes: int) -> None:
        try:
            _, errors = self.process.communicate(timeout=PATIENCE_SECONDS)
        finally:
            with suppress(ProcessLookupError):
                os.killpg(self.process.pid, signal.SIGKILL)
        if self.process.returncode not in (0, 3, *allowed_codes):
            raise SystemExit(f"A run ended with code {self.process.returncode}:\n{errors.decode()}")

    def _wait_while(self, condition: Callable[[], bool]) -> float:
        start = time.monotonic()
        while self.is_going and condition():
            time.sleep(POLL_SECONDS)
        return time.monotonic() - start

    def _last_write(self) -> int:
        """Every file is written in this folder first."""
        return (self._out / "staging").stat().st_mtime_ns


def rows_of(out: Path) -> dict[str, dict[str, Any]]:
    """The rows as a plain reader finds them, less the time of analysis."""
    tables = [pq.read_table(part).drop_columns("indexed_at") for part in (out / "catalogue").glob("*")]
    rows = [row for table in tables for row in table.to_pylist()]
    if repeated := [path for path, count in Counter(row["path"] for row in rows).items() if count > 1]:
        raise SystemExit(f"In the catalogue twice: {repeated}")
    return {row["path"]: row for row in rows}


def soak(scratch: Path, kills: int, images: int, workers: int, chance: random.Random) -> int:
    archive = ChangingArchive(scratch / "archive", chance)
    soaked, clean, config = scratch / "soaked", scratch / "clean", scratch / "settings.toml"
    config.write_text('[store]\nkeep = "all"\n')
    for _ in range(images):
        archive.add()
    seconds: dict[str, float] = {}
    landed: Counter[str] = Counter()
    while (count := landed.total()) < kills:
        name = list(KILLS)[count % len(KILLS)]
        send, signal_number = KILLS[name]
        run = Run(archive.folder, soaked, config, workers=chance.randint(1, workers))
        run.await_moment(AIMS[count % len(AIMS)], seconds, chance)
        stage = run.stage()
        if run.is_going:
            send(run.process.pid, signal_number)
        run.finish(130, -signal_number)
        if run.process.returncode not in (0, 3):
            landed[stage] += 1
            print(f"{count + 1:>3} {name} while {stage}: {len(rows_of(soaked))} rows", flush=True)
        # A run that was killed early has done nothing, so changes would only pile up.
        for _ in range(CHANGES_PER_ROUND if stage in ("reading", "finishing") else 0):
            archive.change()
        if count % ROUNDS_PER_PRUNE == 0 and (soaked / "parts.txt").exists():
            prune(soaked, older_than_days=0)
    print("Kills by stage:", ", ".join(f"{landed[stage]} {stage}" for stage in STAGES))
    for out in (soaked, clean):
        Run(archive.folder, out, config, workers).finish()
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
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--images", type=int, default=40, help="how many the archive starts with")
    parser.add_argument("--workers", type=int, default=2, help="the most that a run starts")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--scratch", type=Path, help="where to make the temporary folder")
    options = parser.parse_args(argv)
    with tempfile.TemporaryDirectory(dir=options.scratch) as scratch:
        return soak(
            Path(scratch), options.kills, options.images, options.workers, random.Random(options.seed)
        )


if __name__ == "__main__":
    sys.exit(main())
