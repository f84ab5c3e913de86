"""The last step of a run, which is skipped if nothing that it depends on has changed."""

import hashlib
from contextlib import suppress

import msgspec

from archive_lattice.catalogue.folder import OutFolder
from archive_lattice.curation.arrangements import Arrangements
from archive_lattice.curation.corrections import Corrections
from archive_lattice.pipeline.fingerprint import METHOD_VERSION
from archive_lattice.settings import Settings


class _Stamp(msgspec.Struct):
    """What the step last worked from, and what it had to say."""

    inputs: str
    warnings: list[str]


def relate(out_folder: OutFolder, settings: Settings, *, verify: bool = False) -> list[str]:
    """Bring the index, the groups and the scales up to date, and return any warnings. This needs the lock.

    With `verify`, the step is never skipped, and checks the index against its checksums.
    """
    file, arrangements = out_folder.relations / "stamp.json", Arrangements(out_folder).all()
    decided = arrangements, Corrections(out_folder.root).last_decision()
    choices = msgspec.json.encode([METHOD_VERSION, settings.scale, settings.metadata.pattern, decided])
    with suppress(FileNotFoundError, msgspec.DecodeError):
        stamp = msgspec.json.decode(file.read_bytes(), type=_Stamp)
        if stamp.inputs == _digest(out_folder, choices) and not verify:
            return stamp.warnings
    from threadpoolctl import threadpool_limits

    from archive_lattice.pipeline.relations import update_relations  # A quiet night never imports Faiss.

    # The work is many small calls, between which further threads would only spin.
    with threadpool_limits(1):
        warnings = update_relations(out_folder, settings, arrangements, verify=verify)
    out_folder.write_json(file, _Stamp(_digest(out_folder, choices), warnings))
    return warnings


def _digest(out_folder: OutFolder, choices: bytes) -> str:
    """A value that changes with the choices, and with any file that the step reads or writes."""
    own = sorted(
        file for suffix in ("parquet", "faiss") for file in out_folder.relations.rglob(f"*.{suffix}")
    )
    states = [
        (file.name, (status := file.stat()).st_size, status.st_mtime_ns) for file in out_folder.parts() + own
    ]
    return hashlib.sha256(choices + repr(states).encode()).hexdigest()
