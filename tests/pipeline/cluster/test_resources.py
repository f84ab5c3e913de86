import pytest

from archive_lattice.pipeline.cluster import resources
from archive_lattice.settings import RunSettings

GB = 10**9


@pytest.fixture
def machine(tmp_path, monkeypatch):
    """Sets up the cgroups of a machine with 16 cores and 64 GB."""
    for name, value in {"CPU_COUNT": 16, "MEMORY_LIMIT": 64 * GB, "CGROUP_ROOT": tmp_path}.items():
        monkeypatch.setattr(resources, name, value)
    monkeypatch.setattr(resources, "OWN_CGROUPS", tmp_path / "own")

    def set_up(files):
        for name, content in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(f"{content}\n")

    return set_up


@pytest.mark.parametrize(
    "files",
    [
        {"own": "0::/system.slice/index.service", "system.slice/index.service/memory.max": 6 * GB},
        {"own": "0::/job/step", "job/step/memory.max": "max", "job/memory.max": 6 * GB},
        {"own": "0::/a:b", "a:b/memory.max": 8 * GB, "a:b/memory.high": 6 * GB},
        {
            "own": "5:cpu:/other\n4:memory:/slurm/job\n0::/",
            "memory/slurm/job/memory.limit_in_bytes": 6 * GB,
            "memory/slurm/memory.limit_in_bytes": 2**63 - 4096,
            "memory/other/memory.limit_in_bytes": GB,
        },
    ],
)
def test_the_workers_and_the_coordinator_fit_the_jobs_cgroup(machine, files):
    machine(files)
    assert resources.share_out(RunSettings(), None, 100) == (3, 1.9 * GB)


def test_without_cgroups_the_machine_and_the_settings_decide(machine):
    assert resources.share_out(RunSettings(), None, 100)[0] == 16
    assert resources.share_out(RunSettings(), None, 2)[0] == 2
    assert resources.share_out(RunSettings(worker_memory_gb=16), None, 100) == (4, 16 * GB)
    assert resources.share_out(RunSettings(workers=3), 5, 100)[0] == 5
