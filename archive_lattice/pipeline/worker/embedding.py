"""What a worker does for the search by subject. It is sent previews, and reads nothing of the archive."""

import io
import time
from contextlib import AbstractContextManager, nullcontext
from functools import lru_cache
from typing import TYPE_CHECKING

import msgspec
import numpy as np
import pyarrow as pa
from PIL import Image

from archive_lattice.pipeline.worker.tasks import process_id
from archive_lattice.pipeline.worker.watchdog import deadline
from archive_lattice.subjects.model import INSTALL, Model, ModelError, has_extra
from archive_lattice.subjects.store import packed

if TYPE_CHECKING:
    from archive_lattice.subjects.encoders import ImageEncoder


class Assignment(msgspec.Struct, frozen=True, kw_only=True):
    """What is the same for every batch of a run."""

    model: Model
    coordinator: str
    timeout_seconds: float


def try_words(assignment: Assignment) -> None:
    """Raise if the model could embed pictures and then answer no search."""
    with _supervised(assignment):
        from archive_lattice.subjects.encoders import TextEncoder

        TextEncoder(assignment.model).embed_subject("cloth")


def embed(assignment: Assignment, previews: dict[str, bytes]) -> tuple[pa.Table, float]:
    """The rows for the store of some JPEGs, which are given by key, and the CPU seconds that they took."""
    start = time.process_time()
    with _supervised(assignment):
        encoder = _encoder(assignment.model)
        vectors = [encoder.embed(Image.open(io.BytesIO(jpeg))) for jpeg in previews.values()]
    return packed(list(previews), np.stack(vectors)), time.process_time() - start


def unload() -> None:
    """Give back the model's memory, since somebody else's worker outlives the run."""
    _encoder.cache_clear()


@lru_cache(1)
def _encoder(model: Model) -> "ImageEncoder":
    from archive_lattice.subjects.encoders import ImageEncoder

    return ImageEncoder(model)


def _supervised(assignment: Assignment) -> AbstractContextManager[None]:
    """Check that this worker has the extra, and end its process if the block hangs."""
    if not has_extra():
        raise ModelError(f"A worker cannot load the model. {INSTALL}")
    return nullcontext() if assignment.coordinator == process_id() else deadline(assignment.timeout_seconds)
