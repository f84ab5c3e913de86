"""What a row depends on besides its file. A row whose fingerprint is not today's is made again."""

import hashlib
from importlib.util import find_spec

import msgspec

from archive_lattice.settings import Settings

# Raise this with any change to decoding, analysis or thumbnails that should reach existing catalogues.
METHOD_VERSION = 3


def analysis_fingerprint(settings: Settings) -> str:
    """Identify the method, and the settings that affect an image's row."""
    paper = settings.paper if settings.analysis.method == "paper" else None
    sections = [section for section in (settings.analysis, paper, settings.thumbnail) if section]
    return _digest([msgspec.structs.asdict(section) for section in sections])


def failure_fingerprint(settings: Settings) -> str:
    """Identify the limits and decoders under which a file failed. Others might let it be read."""
    run = settings.run
    reads_heic = find_spec("pillow_heif") is not None
    return _digest([settings.files.max_pixels, run.file_timeout_seconds, run.worker_memory_gb, reads_heic])


def _digest(value: object) -> str:
    encoded = msgspec.json.encode([METHOD_VERSION, value], order="sorted")
    return hashlib.sha256(encoded).hexdigest()[:16]
