"""The main page of a TIFF, and where its pixels lie in the file."""

import struct
from typing import BinaryIO

import numpy as np

from archive_lattice.images.errors import TruncatedImage, UnreadableImage
from archive_lattice.images.tiff_directory import Directory, Tag, TiffFile, serialise
from archive_lattice.images.window import Window

UNCOMPRESSED, OLD_JPEG = 1, 6
YCBCR = 6
REDUCED_OR_MASK = 0b101  # bits of NewSubfileType
# An unmarked first page is a preview if a later one has its shape and is at least this many times as wide.
PREVIEW_RATIO = 3
# What a decoder needs besides the layout. With nothing else to see, it has less to object to.
CODING_TAGS = (
    *(
        Tag.BITS_PER_SAMPLE,
        Tag.SAMPLES_PER_PIXEL,
        Tag.SAMPLE_FORMAT,
        Tag.PLANAR_CONFIGURATION,
        Tag.FILL_ORDER,
    ),
    *(Tag.COMPRESSION, Tag.PREDICTOR, Tag.T4_OPTIONS, Tag.T6_OPTIONS, Tag.JPEG_TABLES),
    *(Tag.PHOTOMETRIC, Tag.COLOUR_MAP, Tag.EXTRA_SAMPLES, Tag.REFERENCE_BLACK_WHITE),
    *(Tag.YCBCR_COEFFICIENTS, Tag.YCBCR_SUBSAMPLING, Tag.YCBCR_POSITIONING),
)
HEADER_BYTES = 8


def main_directory(tiff: TiffFile) -> Directory:
    """The first page that is not a preview. A file that lacks part of any page is refused."""
    pages = [page for page in tiff.directories() if min(_size(page)) > 0]
    if not pages:
        raise UnreadableImage("the TIFF holds no image")
    for page in pages:
        offsets, counts = _segments(page)
        is_counted = (
            len(offsets) == len(counts) and page.number(Tag.COMPRESSION, UNCOMPRESSED) != UNCOMPRESSED
        )
        if (offsets + (counts if is_counted else 1) > tiff.size).any():
            raise TruncatedImage
    full = [page for page in pages if not _is_reduced(page)] or [max(pages, key=_size)]
    (width, height), largest = _size(full[0]), max(full, key=_size)
    ratio = _size(largest)[0] / width
    is_preview = ratio >= PREVIEW_RATIO and abs(_size(largest)[1] / ratio - height) <= 2
    return largest if is_preview else full[0]


class Page:
    """A page as a grid of segments (strips or tiles), each of which can be decoded without the others."""

    def __init__(self, directory: Directory) -> None:
        self.directory = directory
        self.width, self.height = _size(directory)
        self.bits = directory.number(Tag.BITS_PER_SAMPLE, 1)
        self.samples = directory.number(Tag.SAMPLES_PER_PIXEL, 1)
        self.compression = directory.number(Tag.COMPRESSION, UNCOMPRESSED)
        self.planes = self.samples if directory.number(Tag.PLANAR_CONFIGURATION) == 2 else 1
        self.is_tiled = Tag.TILE_WIDTH in directory
        self.segment_width = directory.number(Tag.TILE_WIDTH, self.width)
        strip_height = min(directory.number(Tag.ROWS_PER_STRIP) or self.height, self.height)
        self.segment_height = directory.number(Tag.TILE_HEIGHT, strip_height)
        if min(self.bits, self.samples, self.segment_width, self.segment_height) < 1:
            raise UnreadableImage("the TIFF header is damaged")
        self.row_bytes = -(-self.segment_width * (self.samples // self.planes) * self.bits // 8)

        grid = self.planes, -(-self.height // self.segment_height), -(-self.width // self.segment_width)
        needed = grid[0] * grid[1] * grid[2]
        offsets, counts = _segments(directory)
        is_rows = self.compression == UNCOMPRESSED and not self.is_tiled
        self.is_plain_rows = is_rows and directory.number(Tag.PHOTOMETRIC) != YCBCR
        if len(offsets) < needed or offsets[:needed].min() < HEADER_BYTES:
            raise UnreadableImage("the TIFF is incomplete: some of its strips or tiles were never written")
        self.offsets = offsets[:needed].reshape(grid)
        if self.is_plain_rows:  # any row can be found, so even one vast strip is read a little at a time
            strip, row = np.divmod(np.arange(self.height), self.segment_height)
            self.offsets = self.offsets[:, strip] + (row * self.row_bytes)[:, None]
            self.counts = np.broadcast_to(self.row_bytes, self.offsets.shape)
            self.segment_height = 1
        elif len(counts) < needed or counts.min() < 0:
            raise UnreadableImage("the TIFF header is damaged: the sizes of its strips or tiles are missing")
        else:
            self.counts = counts[:needed].reshape(grid)

    def covering(self, window: Window) -> Window:
        """`window` grown to whole segments."""
        _, rows, columns = self._cells(window)
        width, height = self.segment_width, self.segment_height
        grown = Window(columns.start * width, rows.start * height, columns.stop * width, rows.stop * height)
        return grown.inside(Window(0, 0, self.width, self.height))

    def read_segments(self, file: BinaryIO, window: Window) -> np.ndarray:
        """The bytes of the segments that `window` touches, one after another."""
        data = np.empty(self.counts[self._cells(window)].sum(), np.uint8)
        self._read_into(data.data, file, window)
        return data

    def excerpt(self, file: BinaryIO, window: Window, changes: dict[int, np.ndarray]) -> memoryview:
        """A whole TIFF file of `covering(window)`, with `changes` to its tags.

        Decoders read strips only from the top of a file. This lets them start anywhere.
        """
        counts = self.counts[self._cells(window)].ravel()
        offsets = HEADER_BYTES + counts.cumsum() - counts
        covered = self.covering(window)
        directory = Directory({tag: self.directory[tag] for tag in CODING_TAGS if tag in self.directory})
        order = directory.byte_order = self.directory.byte_order
        layout = {Tag.WIDTH: covered.width, Tag.HEIGHT: covered.height}
        if self.is_tiled:
            layout |= {Tag.TILE_WIDTH: self.segment_width, Tag.TILE_HEIGHT: self.segment_height}
            directory.update({Tag.TILE_OFFSETS: offsets, Tag.TILE_BYTE_COUNTS: counts})
        else:
            layout |= {Tag.ROWS_PER_STRIP: self.segment_height}
            directory.update({Tag.STRIP_OFFSETS: offsets, Tag.STRIP_BYTE_COUNTS: counts})
        directory.update({tag: np.array([value]) for tag, value in layout.items()})
        directory.update(changes)

        end = HEADER_BYTES + int(counts.sum())
        start = end + end % 2
        serialised = serialise(directory, at=start)
        data = np.empty(start + len(serialised), np.uint8).data
        data[:HEADER_BYTES] = struct.pack(f"{order}2sHI", b"II" if order == "<" else b"MM", 42, start)
        self._read_into(data[HEADER_BYTES:end], file, window)
        data[start:] = serialised
        return data

    def _cells(self, window: Window) -> tuple[slice, slice, slice]:
        rows = slice(window.top // self.segment_height, -(-window.bottom // self.segment_height))
        return (
            slice(None),
            rows,
            slice(window.left // self.segment_width, -(-window.right // self.segment_width)),
        )

    def _read_into(self, buffer: memoryview, file: BinaryIO, window: Window) -> None:
        """Segments that follow one another in the file take a single read."""
        offsets, counts = self.offsets[self._cells(window)].ravel(), self.counts[self._cells(window)].ravel()
        runs = np.flatnonzero(np.r_[True, offsets[1:] != (offsets + counts)[:-1]])
        for offset, length in zip(
            offsets[runs].tolist(), np.add.reduceat(counts, runs).tolist(), strict=True
        ):
            file.seek(offset)
            if file.readinto(buffer[:length]) != length:  # type: ignore[attr-defined]
                raise TruncatedImage
            buffer = buffer[length:]


def _size(directory: Directory) -> tuple[int, int]:
    return directory.number(Tag.WIDTH), directory.number(Tag.HEIGHT)


def _is_reduced(directory: Directory) -> bool:
    return (
        bool(directory.number(Tag.NEW_SUBFILE_TYPE) & REDUCED_OR_MASK)
        or directory.number(Tag.SUBFILE_TYPE) == 2
    )


def _segments(directory: Directory) -> tuple[np.ndarray, np.ndarray]:
    offsets = directory.get(Tag.TILE_OFFSETS, directory.get(Tag.STRIP_OFFSETS, ()))
    counts = directory.get(Tag.TILE_BYTE_COUNTS, directory.get(Tag.STRIP_BYTE_COUNTS, ()))
    return np.array(offsets, np.int64).ravel(), np.array(counts, np.int64).ravel()
