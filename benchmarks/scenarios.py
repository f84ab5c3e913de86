"""One function for each thing measured. Each prints its details and yields its figures with their targets."""

import json
import tempfile
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from distributed import Client
from msgspec.structs import replace

from archive_lattice import Catalogue, Settings
from archive_lattice.archive.paths import unescape_path
from archive_lattice.settings import FileSettings, ThumbnailSettings
from benchmarks import archives
from benchmarks.baseline import measure_baseline
from benchmarks.coordinator import findings as coordinator_findings
from benchmarks.markdown import Finding, megabytes, milliseconds, print_table
from benchmarks.measure import Run, idle_share, run_command, run_index, warm_cluster
from benchmarks.nightly import findings as nightly_findings

PAPER_CONFIG = Path(__file__).parents[1] / "configs" / "paper.toml"
ORDINARY_MEGAPIXELS = 0.9
# Counts in the thousands use small images. That is the harder test of scaling, as fixed costs weigh more.
SMALL_MEGAPIXELS = 0.1
COORDINATOR_STAGES = ("scan", "plan", "metadata", "write", "relate")
# Python's allocator keeps some of what it has used, so "flat" allows this much growth.
FLAT_MEMORY = 1.1


@dataclass(frozen=True)
class Bench:
    scratch: Path
    size: float
    """Scales every count of images, and the pixels of every master."""
    folder: Path | None = None
    include: tuple[str, ...] = ()

    def count(self, full: int) -> int:
        return max(4, round(full * self.size))

    def cluster(self, workers: int) -> AbstractContextManager[Client]:
        return warm_cluster(workers, archives.ordinary(self.scratch, 16, SMALL_MEGAPIXELS))

    @contextmanager
    def out(self) -> Iterator[Path]:
        with tempfile.TemporaryDirectory(prefix="out-", dir=self.scratch) as folder:
            yield Path(folder) / "out"


def images(bench: Bench) -> Iterator[Finding]:
    """ordinary images, or --folder: plain thumbnails, the published method and the default, by stage"""
    archive = bench.folder or archives.ordinary(bench.scratch, bench.count(200), ORDINARY_MEGAPIXELS)
    chosen = FileSettings(include=bench.include)
    with bench.cluster(1) as client, bench.out() as out, bench.out() as paper_out:
        default = run_index(client, archive, out, Settings(files=chosen))
        rows = Catalogue(out).query(
            "SELECT path, width::DOUBLE * height AS pixels FROM images WHERE status = 'ok'"
        )
        plain = measure_baseline([archive / unescape_path(path) for path in rows["path"].to_pylist()])
        paper = run_index(client, archive, paper_out, replace(Settings.load(PAPER_CONFIG), files=chosen))
    with bench.out() as out:
        config = out.with_name("chosen.toml")
        config.write_text(f"files.include = {json.dumps(bench.include, ensure_ascii=False)}")
        command = run_command("index", archive, out, "--workers", 1, "--config", config)

    count, unit = len(rows), plain.thumbnails
    ways = [
        ("plain thumbnails, Pillow", plain.pillow, ""),
        ("plain thumbnails, libvips", plain.libvips, ""),
        ("`configs/paper.toml`, from Python", paper.cpu, megabytes(paper.worker_peak_bytes)),
        ("default, from Python", default.cpu, megabytes(default.worker_peak_bytes)),
        ("default, whole command with start-up", command.cpu, megabytes(command.peak_bytes)),
    ]
    mean_megapixels = sum(rows["pixels"].to_pylist()) / count / 1e6
    print_table(
        ("work", "CPU per image", "× plain", "peak memory of a process"),
        [(name, milliseconds(cpu / count), f"{cpu / unit:.2f}", peak) for name, cpu, peak in ways],
        title=f"{count:,} images of {mean_megapixels:.2f} MP on average",
    )
    ours, theirs = _stages(default), _stages(paper)
    print_table(
        ("stage", "default, per image", "× plain", "`configs/paper.toml`, per image"),
        [
            (
                stage,
                milliseconds(cpu / count),
                f"{cpu / unit:.2f}",
                milliseconds(theirs.get(stage, 0) / count),
            )
            for stage, cpu in ours.items()
        ],
    )
    ratio = default.cpu / unit
    yield Finding(
        f"{count:,} images, all but start-up", "at most 3.5× plain thumbnails", f"{ratio:.2f}×", ratio <= 3.5
    )


def masters(bench: Bench) -> Iterator[Finding]:
    """large JPEGs, TIFFs and JPEG 2000s, and then the TIFFs again with new settings, from the store"""
    rows, from_store = [], []
    with bench.cluster(1) as client:
        for kind in (
            archives.JPEG_MASTERS,
            archives.DEEP_MASTERS,
            archives.JP2_MASTERS,
            archives.LARGE_MASTERS,
        ):
            archive = archives.masters(bench.scratch, kind, bench.size)
            files = sorted(archive.iterdir())
            name = f"{kind.megapixels * bench.size:g} MP {kind.name}"
            plain = measure_baseline(files)
            with bench.out() as out:
                first = run_index(client, archive, out, Settings())
                if kind.suffix == "tif":
                    again = run_index(client, archive, out, Settings(thumbnail=ThumbnailSettings(size=320)))
                    share = _bytes_in(out / "pixels.zarr") / _bytes_in(archive)
                    gain, used = first.cpu / again.cpu, again.report.from_store
                    measured = f"{gain:.1f}× ({used} of {len(files)} stored, in {share:.1%} of their size)"
                    work = f"{name}, new thumbnail size, from the store"
                    from_store.append(Finding(work, "5× faster than the first run", measured, gain >= 5))
            seconds = (plain.pillow, plain.libvips, plain.sha256, first.cpu)
            stages = ", ".join(
                f"{stage} {cpu / first.cpu:.0%}"
                for stage, cpu in _stages(first).items()
                if cpu > first.cpu / 20
            )
            rows.append(
                (
                    name,
                    *(milliseconds(s / len(files)) for s in seconds),
                    megabytes(first.worker_peak_bytes),
                    stages,
                )
            )
            ratio = first.cpu / (plain.thumbnails + plain.sha256)
            yield Finding(name, "at most 1.5× plain thumbnails plus SHA-256", f"{ratio:.2f}×", ratio <= 1.5)
    header = ("master", "Pillow", "libvips", "SHA-256", "indexing", "worker's peak", "main stages")
    print_table(header, rows, title="Masters, CPU per file")
    yield from from_store


def memory(bench: Bench) -> Iterator[Finding]:
    """a worker's memory for a 400 MP TIFF"""
    kind = archives.VAST_MASTERS
    archive = archives.masters(bench.scratch, kind, bench.size)
    with bench.cluster(1) as client, bench.out() as out:
        peak = _whole(run_index(client, archive, out, Settings())).worker_peak_bytes
    yield Finding(
        f"{kind.megapixels * bench.size:g} MP TIFF", "under 1 GB in its worker", megabytes(peak), peak < 1e9
    )


def workers(bench: Bench) -> Iterator[Finding]:
    """2 workers against 1"""
    count = bench.count(2000)
    one, two = _small_images(bench, count, 1), _small_images(bench, count, 2)
    gain = one.wall / two.wall
    measured = f"{gain:.2f}× ({one.wall:.1f} s and {two.wall:.1f} s)"
    yield Finding(f"2 workers against 1, on {count:,} images", "at least 1.8×", measured, gain >= 1.8)


def scale(bench: Bench) -> Iterator[Finding]:
    """20,000 images against 2,000, and the coordinator's cost per image"""
    few, many = bench.count(2000), bench.count(20_000)
    small, large = _small_images(bench, few, 2), _small_images(bench, many, 2)
    stages = _stages(large)
    with bench.cluster(2):
        upkeep = idle_share() * large.wall
    costs = [(stage, stages.get(stage, 0.0)) for stage in COORDINATOR_STAGES]
    costs += [("scheduler and dispatch", stages["scheduler and dispatch"] - upkeep)]
    marginal = large.coordinator_cpu - upkeep
    print_table(
        ("work", "CPU per image"),
        [(name, milliseconds(cpu / many)) for name, cpu in (*costs, ("in all", marginal))],
        title=f"The coordinator, over {many:,} images",
    )
    print(f"Besides, an idle cluster of two takes {upkeep / large.wall:.1%} of a core.\n")
    work = f"{many:,} images against {few:,}"
    ratio = (large.wall / many) / (small.wall / few)
    measured = (
        f"{milliseconds(large.wall / many)} against {milliseconds(small.wall / few)} ({ratio - 1:+.0%})"
    )
    yield Finding(work, "time per image within 10%", measured, ratio <= 1.1)
    before, after = small.worker_peak_bytes, large.worker_peak_bytes
    measured = f"{megabytes(after)} against {megabytes(before)}"
    yield Finding(work, "workers' memory flat", measured, after <= FLAT_MEMORY * before)


def inspect(bench: Bench) -> Iterator[Finding]:
    """the whole `inspect` command on one image"""
    image = next(archives.ordinary(bench.scratch, 1, ORDINARY_MEGAPIXELS).rglob("*.jpg"))
    _, median, _ = sorted(run_command("inspect", image).wall for _ in range(3))
    yield Finding("`inspect` on one image, whole command", "1.5 s", f"{median:.2f} s", median <= 1.5)


def nightly(bench: Bench) -> Iterator[Finding]:
    """a quiet night, and one new image, on a million rows with records and groups"""
    return nightly_findings(bench.scratch, bench.size)


def coordinator(bench: Bench) -> Iterator[Finding]:
    """how busy one coordinator keeps 200 stand-in workers"""
    return coordinator_findings(bench.scratch, bench.size)


@cache  # The scenarios `workers` and `scale` have a run in common.
def _small_images(bench: Bench, count: int, workers: int) -> Run:
    archive = archives.ordinary(bench.scratch, count, SMALL_MEGAPIXELS)
    with bench.cluster(workers) as client, bench.out() as out:
        return _whole(run_index(client, archive, out, Settings()))


def _whole(run: Run) -> Run:
    """A generated file that failed would make the run look fast."""
    if run.report.failed or not run.report.analysed:
        raise RuntimeError(f"not every generated file was analysed: {run.report.failures[:3]}")
    return run


def _stages(run: Run) -> dict[str, float]:
    """CPU seconds by stage. They add up to the run's."""
    stages = run.report.cpu_seconds
    coordinator = sum(stages.get(stage, 0.0) for stage in COORDINATOR_STAGES)
    return stages | {
        "rest of the worker": run.workers_cpu - (sum(stages.values()) - coordinator),
        "scheduler and dispatch": run.coordinator_cpu - coordinator,
    }


def _bytes_in(folder: Path) -> int:
    return sum(file.stat().st_size for file in folder.rglob("*") if file.is_file())
