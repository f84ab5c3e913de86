"""A TIFF page as a grid of segments (strips or tiles), each of which is read without the others."""

from collections.abc import Iterator
from typing import BinaryIO

import numpy as np
from tifffile import COMPRESSION, PLANARCONFIG, TiffPage

from archive_lattice.images.decoders import libtiff, tiff_codecs
from archive_lattice.images.decoders.jpeg_stream import START
from archive_lattice.images.decoders.tiff_codecs import joined
from archive_lattice.images.errors import TruncatedImage, UnreadableImage, damaged, decoding
from archive_lattice.images.master import band_height
from archive_lattice.images.window import Window

# A tile may be larger than its image, but past this side that is taken for a damaged header.
LARGEST_SPARE_TILE = 8192


class Segments:
    """`offsets` and `counts` have the axes (plane, row, column). Make it while the page's file is open."""

    def __init__(self, page: TiffPage) -> None:
        self.decode = tiff_codecs.decoder(page)
        self.whole = Window(0, 0, page.imagewidth, page.imagelength)
        height = page.tilelength or page.rowsperstrip or page.imagelength
        self.size = int(page.tilewidth or page.imagewidth), int(height)
        if page.tilewidth * page.tilelength > max(
            LARGEST_SPARE_TILE**2, 4 * page.imagewidth * page.imagelength
        ):
            raise damaged("the TIFF's tiles are far larger than its image")
        self.is_tiled = page.is_tiled
        planes = page.samplesperpixel if page.planarconfig == PLANARCONFIG.SEPARATE else 1
        self.row_bytes = -(-self.size[0] * page.samplesperpixel // planes * int(page.bitspersample) // 8)
        self.file_size = page.parent.filehandle.size
        if page.compression == COMPRESSION.OJPEG and not _is_one_jpeg(page):
            self.size, self.is_tiled = self.whole[2:], False
            self.offsets, self.counts = np.zeros((1, 1, 1), int), np.full((1, 1, 1), self.file_size)
            orientation = page.tags.valueof("Orientation", 1)
            self.decode = lambda files, *_: libtiff.decode_old_jpeg(files[0], page.index, orientation)
            return
        grid = planes, -(-page.imagelength // self.size[1]), -(-page.imagewidth // self.size[0])
        self.offsets, self.counts, room = (array.reshape(grid) for array in _places(page, int(np.prod(grid))))
        if tiff_codecs.is_raw(page):  # The length of raw pixels is known, whatever the header says.
            self.counts[:] = self._heights(np.arange(grid[1]))[:, None] * self.row_bytes
            if (self.offsets + self.counts > self.file_size).any():
                raise TruncatedImage
            if (self.counts > room).any():
                raise damaged("a strip or tile is smaller than the header says")
            if not page.is_tiled and (np.diff(self.offsets, axis=1) == self.counts[:, :-1]).all():
                self._cut_into_bands()

    def bands(self, file: BinaryIO, window: Window) -> Iterator[np.ndarray]:
        """The samples (y, x, channel) of `window`, top down."""
        width, height = self.size
        for band in window.bands(band_height(self.row_bytes * -(-window.width // width), height)):
            columns = range(band.left // width, -(-band.right // width))
            planes = range(len(self.offsets))
            yield joined([joined([self._part(file, band, x, p) for x in columns], 1) for p in planes], 2)

    def _part(self, file: BinaryIO, band: Window, column: int, plane: int) -> np.ndarray:
        """The part of `band` that lies in one column and one plane of the grid."""
        width, height = self.size
        rows = np.arange(band.top // height, -(-band.bottom // height))
        cells = np.ravel_multi_index((plane, rows, column), self.offsets.shape)
        counts, segments = self.counts.flat[cells].tolist(), []
        for offset, count in zip(self.offsets.flat[cells].tolist(), counts, strict=True):
            file.seek(offset)
            segments.append(file.read(min(count, self.file_size - offset)))
        covered = Window(column * width, rows[0] * height, (column + 1) * width, band.bottom)
        wanted = band.inside(covered).relative_to(covered)
        with decoding(is_cut_short=sum(map(len, segments)) < sum(counts)):
            samples = self.decode(segments, cells.tolist(), self._heights(rows).tolist())
            samples = np.atleast_3d(samples)[wanted.slices]
            if samples.shape[:2] != (wanted.height, wanted.width):
                raise ValueError("a strip or tile is smaller than the header says")
        return samples

    def _heights(self, rows: np.ndarray) -> np.ndarray:
        """For those rows of the grid. The last strip holds only the rows left, but tiles are padded."""
        height = self.size[1]
        return (
            np.full(len(rows), height)
            if self.is_tiled
            else np.minimum(height, self.whole.bottom - rows * height)
        )

    def _cut_into_bands(self) -> None:
        """Raw strips that follow one another can be cut at any row, so a vast one is read in parts."""
        height = band_height(self.row_bytes)
        starts = np.arange(0, self.whole.height, height)[:, None] * self.row_bytes
        self.offsets = self.offsets[:, :1] + starts
        self.counts = np.full(self.offsets.shape, height * self.row_bytes)
        self.size = self.whole.width, height


def _places(page: TiffPage, needed: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each segment's offset, length, and room before whatever follows, which is its default length."""
    size = page.parent.filehandle.size
    offsets = np.array(page.dataoffsets[:needed], np.int64)
    if len(offsets) < needed or offsets.min() < libtiff.HEADER_BYTES:
        raise UnreadableImage("the TIFF is incomplete: some of its strips or tiles were never written")
    if offsets.max() >= size:
        raise TruncatedImage
    counts = np.zeros(needed, np.int64)
    stated = page.tags.valueof("TileByteCounts") or page.tags.valueof("StripByteCounts") or ()
    counts[: len(stated)] = stated[:needed]
    starts = np.unique([*offsets, page.offset, size])
    room = starts[np.searchsorted(starts, offsets, side="right")] - offsets
    return offsets, np.where(counts > 0, counts, room), room


def _is_one_jpeg(page: TiffPage) -> bool:
    page.parent.filehandle.seek(page.dataoffsets[0])
    return len(page.dataoffsets) == 1 and page.parent.filehandle.read(len(START)) == START
