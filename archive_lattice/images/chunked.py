"""A master as a lazy Dask array."""

import os
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from archive_lattice.images.reading import MAX_PIXELS, open_master
from archive_lattice.images.window import TURNS, Window, as_stored, turned_size, upright

if TYPE_CHECKING:
    import dask.array

# Strips or tiles are gathered into chunks of about this side, or of as many pixels. Decoding that many takes
# longer than Dask takes to schedule a task and the task takes to read the file's header.
CHUNK_SIDE = 1024


def read_image(path: str | os.PathLike[str], *, max_pixels: int = MAX_PIXELS) -> "dask.array.Array":
    """Open an image file as a lazy array. No pixel is decoded until a chunk is computed.

    The chunks of a TIFF are whole strips or tiles, so a window decodes only the chunks under it. An image in
    any other format is one chunk.

    Parameters
    ----------
    path : str or path-like
        The file. On a cluster, every worker must find it at the same path.
    max_pixels : int, optional
        An image whose header declares more pixels is refused.

    Returns
    -------
    dask.array.Array
        The upright image at its full resolution, as uint8 sRGB on white with the axes (y, x, channel).

    Raises
    ------
    UnreadableImage
        If the header is at fault. A fault in the pixels raises it when their chunk is computed.
    OSError
        If the file cannot be read, or changes before a chunk is computed.
    """
    import dask.array

    file = Path(path).absolute()
    stamp = _stamp(file)
    master = open_master(file, max_pixels=max_pixels)
    segment_width, segment_height = master.segment_size or (master.width, master.height)
    chunk_width = segment_width * max(1, CHUNK_SIDE // segment_width)
    chunk_height = segment_height * max(1, CHUNK_SIDE**2 // (chunk_width * segment_height))
    across, down = _cut(master.width, chunk_width), _cut(master.height, chunk_height)
    transpose, mirror_x, mirror_y = TURNS[master.orientation]
    if transpose:
        across, down = down, across
    return dask.array.map_blocks(
        partial(_read_chunk, file, stamp, max_pixels),
        chunks=(down[::-1] if mirror_y else down, across[::-1] if mirror_x else across, (3,)),
        dtype=np.uint8,
        meta=np.empty((0, 0, 0), np.uint8),
        token="read-image",
    )


def _cut(length: int, step: int) -> tuple[int, ...]:
    return tuple(min(step, length - start) for start in range(0, length, step))


def _stamp(file: Path) -> tuple[int, int]:
    stat = file.stat()
    return stat.st_size, stat.st_mtime_ns


def _read_chunk(file: Path, stamp: tuple[int, int], max_pixels: int, block_info: Any = None) -> np.ndarray:
    if _stamp(file) != stamp:
        raise OSError(f"{file} has changed since read_image opened it")
    master = open_master(file, max_pixels=max_pixels)
    (top, bottom), (left, right), _ = block_info[None]["array-location"]
    size = turned_size(master.width, master.height, master.orientation)
    window = as_stored(Window(left, top, right, bottom), *size, master.orientation)
    return upright(master.read(window, 1), master.orientation)
