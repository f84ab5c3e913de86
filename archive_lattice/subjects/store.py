"""The embeddings, in OUT/subjects: a folder of Parquet files for each model."""

import shutil
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from archive_lattice.catalogue.folder import OutFolder
from archive_lattice.catalogue.parts import DamagedPart, part_number, read_part
from archive_lattice.subjects.source import Source

# A file of this many is 1.7 MB, which is little to write again with each batch that is added to it.
ROWS_PER_FILE = 2000
# An embedding is its `vector`, of signed bytes, times its `scale`. Bytes are scored ten times as fast as
# half-precision numbers.
SCHEMA = pa.schema([("key", pa.string()), ("scale", pa.float32()), ("vector", pa.binary())])


def packed(keys: list[str], vectors: np.ndarray) -> pa.Table:
    """Rows for the store, from unit vectors (picture, dimension)."""
    levels = np.rint(vectors * (127 / np.abs(vectors).max(1, keepdims=True)))
    contents = [vector.tobytes() for vector in levels.astype(np.int8)]
    return pa.table([keys, 1 / np.linalg.norm(levels, axis=1), contents], SCHEMA)


class Embeddings:
    """The embeddings from one source. Only a run that holds the lock may change them."""

    def __init__(self, out_folder: OutFolder, source: Source) -> None:
        self._out_folder, self.source = out_folder, source
        self._folder = out_folder.subjects / f"{source.model.digest}-{source.preview_size}"

    def files(self) -> list[Path]:
        return sorted(file for file in self._folder.glob("*") if part_number(file) is not None)

    def keep_only(self, wanted: pa.ChunkedArray, on_damage: Callable[[Path], None]) -> pa.ChunkedArray:
        """Delete every other embedding, and every file that fails its checksums. Returns the keys left."""
        held = {}
        for file in self.files():
            try:
                held[file] = read_part(file)["key"].combine_chunks()
            except DamagedPart:
                on_damage(file)
                file.unlink()
        keys = pa.chunked_array(held.values(), pa.string())
        is_wanted, start = pc.is_in(keys, wanted), 0
        for file, own in held.items():
            is_kept, start = is_wanted.slice(start, len(own)), start + len(own)
            if not pc.any(is_kept).as_py():
                file.unlink()
            elif not pc.all(is_kept).as_py():
                self._write(file, read_part(file).filter(is_kept))
        return keys.filter(is_wanted)

    def add(self, rows: pa.Table) -> None:
        """Save rows that `packed` made. They fill the last file."""
        number = 0
        if files := self.files():
            number, last = part_number(files[-1]) or 0, read_part(files[-1])
            if len(last) < ROWS_PER_FILE:
                rows = pa.concat_tables([last, rows])
            else:
                number += 1
        self._write(self._folder / f"part-{number:06d}.parquet", rows)

    def delete_others(self) -> None:
        for folder in self._out_folder.subjects.glob(f"{'[0-9a-f]' * len(self.source.model.digest)}-*/"):
            if folder != self._folder:
                shutil.rmtree(folder)

    def _write(self, file: Path, rows: pa.Table) -> None:
        with self._out_folder.replacing(file) as opened:
            pq.write_table(
                rows,
                opened,
                compression="none",
                use_dictionary=False,
                write_statistics=False,
                write_page_checksum=True,
            )
