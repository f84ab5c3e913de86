"""TIFF masters of any size, decoded a few strips or tiles at a time."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, suppress
from typing import BinaryIO, Literal

import numpy as np

from archive_lattice.images import pillow_decoder, tags, vips_decoder
from archive_lattice.images.colour import WHITE, Encoding, Space, eight_bit
from archive_lattice.images.errors import UnreadableImage
from archive_lattice.images.master import Master, assemble, band_edges
from archive_lattice.images.tiff_directory import Directory, Tag
from archive_lattice.images.tiff_page import Page
from archive_lattice.images.window import Window

MIN_IS_WHITE, MIN_IS_BLACK, RGB, PALETTE, CMYK, YCBCR, CIE_LAB, ICC_LAB = 0, 1, 2, 3, 5, 6, 8, 9
SPACES: dict[int, Space] = {MIN_IS_WHITE: "L", MIN_IS_BLACK: "L", RGB: "RGB", PALETTE: "RGB", YCBCR: "RGB"}
SPACES |= {CMYK: "CMYK", CIE_LAB: "LAB", ICC_LAB: "LAB"}
ALPHAS: dict[int, Literal["none", "premultiplied", "straight"]] = {
    0: "none",
    1: "premultiplied",
    2: "straight",
}
UNSIGNED, FLOAT = 1, 3
LZW = 5
# CCITT, LZW, JPEG, Deflate, PackBits, LZMA, Zstandard and WebP.
COMPRESSIONS = {1, 2, 3, 4, 5, 7, 8, 32771, 32773, 32946, 34925, 50000, 50001}
UNSUPPORTED_COMPRESSIONS = {33003: "JPEG 2000", 33004: "JPEG 2000", 33005: "JPEG 2000", 34712: "JPEG 2000"}
# Decoded bytes in each excerpt: enough that starting a decoder for it costs nothing to speak of.
EXCERPT_BYTES = 1 << 23
# Floating-point samples run from 0 to 1. Far beyond that, the file does not say what is white.
BRIGHTEST_FLOAT = 4.0


class TiffMaster(Master):
    """The decoders only undo compression. What the samples mean is settled here, alike for all of them."""

    def __init__(
        self, open_file: Callable[[], AbstractContextManager[BinaryIO]], directory: Directory
    ) -> None:
        self.open_file = open_file
        self.page = page = Page(directory)
        self.width, self.height = page.width, page.height
        self.orientation, self.dpi = tags.orientation(directory), tags.tiff_dpi(directory)
        self.photometric = directory.number(Tag.PHOTOMETRIC, MIN_IS_WHITE if page.samples < 3 else RGB)
        self.sample_format = directory.number(Tag.SAMPLE_FORMAT, UNSIGNED)
        if self.photometric in (CIE_LAB, ICC_LAB) and page.samples < 3:
            self.photometric = MIN_IS_BLACK
        self._refuse_unsupported()
        profile = directory[Tag.ICC_PROFILE].tobytes() if Tag.ICC_PROFILE in directory else None
        alpha = ALPHAS.get(directory.number(Tag.EXTRA_SAMPLES, 2), "straight")
        self.encoding = Encoding(SPACES[self.photometric], profile, alpha)
        # Depths that no decoder takes, such as 12 bits, are decoded as bytes and unpacked here.
        self.is_packed = page.bits not in (8, 16, 32, 64) and (page.bits not in (1, 2, 4) or page.samples > 1)

    def read(self, window: Window, factor: int) -> np.ndarray:
        with self.open_file() as file:
            bands = self._plain_bands(file, window) if self._is_plain() else self._decoded_bands(file, window)
            return assemble(map(self._interpret, bands), self.encoding, window.height, factor)

    def _refuse_unsupported(self) -> None:
        page = self.page
        if page.compression not in COMPRESSIONS:
            name = UNSUPPORTED_COMPRESSIONS.get(page.compression, f"number {page.compression}")
            raise UnreadableImage(f"this TIFF's compression ({name}) is not supported")
        if self.photometric not in SPACES:
            raise UnreadableImage(f"this TIFF's kind of colour (number {self.photometric}) is not supported")
        if self.photometric != PALETTE and page.samples < len(WHITE[SPACES[self.photometric]]):
            raise UnreadableImage(
                "the TIFF header is damaged: it has too few channels for its kind of colour"
            )
        if self.photometric == PALETTE and len(page.directory.get(Tag.COLOUR_MAP, ())) != 3 << page.bits:
            raise UnreadableImage("the TIFF's palette is missing or damaged")
        if page.bits > 16 and self.sample_format != FLOAT:
            raise UnreadableImage(f"TIFF with {page.bits}-bit integer samples is not supported")

    def _is_plain(self) -> bool:
        """Whether the file holds the samples just as an array would."""
        page = self.page
        is_bytes = page.bits in (8, 16) and page.directory.number(Tag.FILL_ORDER, 1) == 1
        return page.is_plain_rows and page.planes == 1 and is_bytes and self.sample_format == UNSIGNED

    def _plain_bands(self, file: BinaryIO, window: Window) -> Iterator[np.ndarray]:
        dtype = np.dtype(f"u{self.page.bits // 8}")
        for top, bottom in band_edges(window, self.page.row_bytes):
            data = self.page.read_segments(file, window._replace(top=top, bottom=bottom))
            rows = data.view(dtype.newbyteorder(self.page.directory.byte_order))
            yield rows.reshape(bottom - top, self.width, -1)[:, window.left : window.right].astype(
                dtype, copy=False
            )

    def _decoded_bands(self, file: BinaryIO, window: Window) -> Iterator[np.ndarray]:
        page = self.page
        segment_row_bytes = page.segment_height * self.width * page.samples * page.bits / 8
        step = max(1, int(EXCERPT_BYTES / segment_row_bytes)) * page.segment_height
        for top in range(page.covering(window).top, window.bottom, step):
            part = window.inside(Window(0, top, self.width, top + step))
            covered = page.covering(part)
            wanted = part.relative_to(covered)
            changes = self._disguise(covered.width)
            excerpt = page.excerpt(file, part, changes)
            if self.is_packed:
                for band in self._decode(excerpt, wanted._replace(left=0, right=int(changes[Tag.WIDTH][0]))):
                    yield self._unpack(band)[:, wanted.left : wanted.right]
            else:
                yield from self._decode(excerpt, wanted)

    def _decode(self, excerpt: memoryview, window: Window) -> Iterator[np.ndarray]:
        if not self._is_faster_in_pillow():
            with suppress(vips_decoder.Declined):
                for band in vips_decoder.bands(vips_decoder.load("tiff", excerpt), window):
                    window = window._replace(top=window.top + len(band))
                    yield band
                return
        yield from pillow_decoder.bands(pillow_decoder.load_excerpt(excerpt), window)

    def _is_faster_in_pillow(self) -> bool:
        """By a quarter, for the commonest kind of master. It holds a whole strip, so not for vast ones."""
        page = self.page
        kind = page.compression, self.photometric, page.bits, page.samples, page.planes, self.sample_format
        return kind == (LZW, RGB, 16, 3, 1, UNSIGNED) and page.segment_height * page.row_bytes < EXCERPT_BYTES

    def _disguise(self, width: int) -> dict[int, np.ndarray]:
        """Tags under which a decoder hands back the samples as they are. It misreads Lab, for one."""
        page = self.page
        samples = page.planes if self.is_packed else page.samples
        photometric = MIN_IS_BLACK if samples < 3 else CMYK if self.encoding.space == "CMYK" else RGB
        changes = {Tag.PHOTOMETRIC: [YCBCR if self.photometric == YCBCR else photometric]}
        changes[Tag.EXTRA_SAMPLES] = [2] * (samples - len(WHITE[SPACES[photometric]]))
        changes[Tag.COLOUR_MAP] = []
        sizes = {}
        if self.is_packed:
            changes |= {Tag.BITS_PER_SAMPLE: [8] * samples, Tag.SAMPLES_PER_PIXEL: [samples]}
            sizes = {Tag.WIDTH: [-(-width // page.segment_width) * page.row_bytes]}
            sizes[Tag.TILE_WIDTH] = [page.row_bytes] * page.is_tiled
        return {
            tag: np.array(values, "u4" if tag in sizes else "u2") for tag, values in (changes | sizes).items()
        }

    def _unpack(self, band: np.ndarray) -> np.ndarray:
        """From bytes (y, byte, plane) to samples, scaled to 16 bits."""
        page = self.page
        count = page.segment_width * page.samples // page.planes
        rows = band.reshape(-1, page.row_bytes, page.planes)
        rows = np.pad(rows, ((0, 0), (0, 2), (0, 0))).astype(np.uint32)
        byte, bit = np.divmod(np.arange(count, dtype=np.uint32) * page.bits, 8)
        three_bytes = rows[:, byte] << 16 | rows[:, byte + 1] << 8 | rows[:, byte + 2]
        top = (1 << page.bits) - 1
        values = three_bytes >> (24 - page.bits - bit)[:, None] & top
        return (values * 65535 // top).astype(np.uint16).reshape(len(band), -1, page.samples)

    def _interpret(self, samples: np.ndarray) -> np.ndarray:
        """From the file's samples to those of `encoding`."""
        if samples.dtype.kind == "f" and (samples > BRIGHTEST_FLOAT).any():
            raise UnreadableImage("this TIFF's floating-point samples go far beyond the range 0 to 1")
        if self.photometric == PALETTE:
            return np.dstack(
                [self._look_up(samples[..., 0]), eight_bit(samples[..., 1:2])][: samples.shape[2]]
            )
        if self.photometric == MIN_IS_WHITE:
            samples = eight_bit(samples).copy()
            samples[..., 0] ^= 255
        elif self.photometric == CIE_LAB:  # a and b are signed
            samples = (samples >> 8 if samples.itemsize == 2 else samples).astype(np.uint8)
            samples[..., 1:3] ^= 128
        return samples

    def _look_up(self, indices: np.ndarray) -> np.ndarray:
        palette = self.page.directory[Tag.COLOUR_MAP].reshape(3, -1).T
        # Some writers put 8-bit values in the palette's 16 bits.
        palette = (palette >> 8 if palette.max() > 255 else palette).astype(np.uint8)
        return palette.take(indices >> (8 * indices.itemsize - self.page.bits), axis=0)  # they come scaled up
