"""JPEG 2000, which is slow to decode but holds its own reductions.

Pillow can decode a reduction, and reads ordinary files. It misreads palettes, subsampling, channels out of
order and unusual depths, so imagecodecs decodes those files in full.
"""

import io
import struct
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import imagecodecs
import numpy as np
from PIL import Image
from PIL.Jpeg2KImagePlugin import Jpeg2KImageFile

from archive_lattice.images.colour import WHITE, Encoding, Space, profile_space, rescaled
from archive_lattice.images.decoders import tags
from archive_lattice.images.decoders.boxes import box
from archive_lattice.images.errors import TruncatedImage, UnreadableImage, damaged, decoding, unsupported
from archive_lattice.images.master import Master, assemble, band_height, bands_of
from archive_lattice.images.window import Window

CODESTREAM_START, CODESTREAM_END = b"\xff\x4f\xff\x51", b"\xff\xd9"
MOST_PADDING = 1024  # A writer may leave this many bytes after the end of the codestream.
# The start of a codestream: right, bottom, left, top and the count of channels. Three bytes for each channel
# follow: its depth less one, with a bit for the sign, and its subsampling across and down.
SIZE = struct.Struct(">8xIIII16xH")
SIGN_BIT = 0x80
CODING_STYLE, WAVELET_OFFSET = 0x52, 13
ENUMERATED, ICC_METHODS = b"\1", (b"\2", b"\3")
SYCC = 18
SPACES: dict[int, Space] = {12: "CMYK", 15: "L", 16: "RGB", 17: "L", SYCC: "RGB"}
USUAL_DEPTHS = {8, *range(10, 17)}
COLOUR, OPACITY, PREMULTIPLIED_OPACITY = range(3)  # These are what the `cdef` box can say of a channel.


class Jpeg2000Master(Master):
    """Only the compressed bytes are held, and each read decodes the whole image at the reduction needed."""

    decodes_in_full = False

    def __init__(self, data: bytes) -> None:
        self.data = data
        is_bare = data.startswith(CODESTREAM_START)
        codestream = memoryview(data) if is_bare else box(data, b"jp2c")
        # The decoder may stop at the tiles or resolutions it needs, and never meet the end.
        if CODESTREAM_END not in bytes(codestream[-MOST_PADDING:]):
            raise TruncatedImage
        header = box(b"" if is_bare else data, b"jp2h")
        with decoding():
            right, bottom, left, top, count = SIZE.unpack_from(codestream)
            self.width, self.height = right - left, bottom - top
            start = data.index(codestream[: SIZE.size]) + SIZE.size
            self.depth_bytes = slice(start, start + 3 * count, 3)
            palette = box(header, b"pclr")
            depths = bytes(palette[3 : 3 + palette[2]]) if palette else data[self.depth_bytes]
            self.depths = [(depth & ~SIGN_BIT) + 1 for depth in depths]
            self.is_lossy = _is_lossy(codestream)
            roles = list(struct.iter_unpack(">HHH", box(header, b"cdef")[2:]))
        if min(self.width, self.height, len(depths)) < 1:
            raise damaged("its header declares no pixels")
        colour = bytes(box(header, b"colr"))
        self.encoding = _encoding(colour, len(depths), [role for _, role, _ in roles])
        is_in_order = all(place == channel + 1 for channel, role, place in roles if role == COLOUR)
        is_usual_depth = set(self.depths) <= ({8} if _space_number(colour) == SYCC else USUAL_DEPTHS)
        is_subsampled = any(data[at + 1 : at + 3] != b"\1\1" for at in range(start, start + 3 * count, 3))
        is_plain = count <= 4 and not (palette or left or top or is_subsampled)
        self.is_ordinary = is_plain and is_in_order and is_usual_depth
        self.dpi = tags.best_dpi(*(_dpi(box(header, b"res ", name)) for name in (b"resc", b"resd")))

    def read(self, window: Window, factor: int) -> np.ndarray:
        if not self.is_ordinary:
            return assemble(self._exact_bands(window), self.encoding, window.height, factor)
        step = factor
        while step > 1:
            with suppress(UnreadableImage):  # The file may hold fewer reductions.
                return self._read_reduction(window, factor, step)
            step //= 2
        return self._read_reduction(window, factor, 1)

    def _exact_bands(self, window: Window) -> Iterator[np.ndarray]:
        if len(set(self.depths)) > 1:
            raise unsupported("this kind of JPEG 2000, whose channels differ in depth,")
        with decoding():
            try:
                samples = imagecodecs.jpeg2k_decode(self.data, planar=False)
            except NotImplementedError as error:
                raise unsupported(f"this kind of JPEG 2000 ({error})") from error
        if samples.shape[:2] != (self.height, self.width):
            raise unsupported("JPEG 2000 in which every channel is subsampled")
        black = -(1 << self.depths[0] - 1) if samples.dtype.kind == "i" else 0
        for band in bands_of(samples, window):
            yield rescaled(band.astype(np.int64) - black, np.uint16, white=(1 << self.depths[0]) - 1)

    def _read_reduction(self, window: Window, factor: int, step: int) -> np.ndarray:
        window = window.reduced(step)
        return assemble(self._reduced_bands(window, step), self.encoding, window.height, factor // step)

    def _reduced_bands(self, window: Window, step: int) -> Iterator[np.ndarray]:
        """Pillow rounds the brightest samples of a deep colour file up to 256, which it stores as 0.

        A copy that declares a depth of 8 bits avoids that. If it is lossy, it decodes to the right picture.
        If lossless, it comes out clipped to either side of mid-grey, which tells false zeros from black.
        """
        may_wrap = max(self.depths) > 8 and len(self.depths) > 1
        if may_wrap and self.is_lossy:
            yield from bands_of(self._decode(self._declared_8_bit(), step), window)
            return
        image, shallow = self._decode(self.data, step), None
        for band in window.bands(band_height(4 * window.width)):
            samples = np.atleast_3d(np.array(image.crop(band)))
            if may_wrap and not samples.all():
                shallow = shallow or self._decode(self._declared_8_bit(), step)
                samples[(samples == 0) & (np.array(shallow.crop(band)) > 127)] = 255
            yield samples

    def _declared_8_bit(self) -> bytes:
        copy = io.BytesIO(self.data)
        copy.getbuffer()[self.depth_bytes] = bytes(
            depth & SIGN_BIT | 7 for depth in self.data[self.depth_bytes]
        )
        return copy.getvalue()

    def _decode(self, data: bytes, step: int) -> Image.Image:
        """Pillow's own `reduce` rounds some sizes down where the decoder rounds them up, and then fails."""
        reduced = self.whole.reduced(step)
        with decoding():
            image: Any = Jpeg2KImageFile(io.BytesIO(data))
            codec, _, *others = image.tile[0].args
            image.tile = [
                image.tile[0]._replace(extents=reduced, args=(codec, step.bit_length() - 1, *others))
            ]
            image.im = Image.new(image.mode, reduced[2:]).im
            image.load()
        return image


def _is_lossy(codestream: memoryview) -> bool:
    """Whether the coding style names the irreversible wavelet. Each segment before it states its length."""
    at = 2
    while codestream[at + 1] != CODING_STYLE:
        at += 2 + int.from_bytes(codestream[at + 2 : at + 4])
    return codestream[at + WAVELET_OFFSET] == 0


def _space_number(colour: bytes) -> int:
    return int.from_bytes(colour[3:7]) if colour.startswith(ENUMERATED) else 0


def _encoding(colour: bytes, channels: int, roles: list[int]) -> Encoding:
    """From the `colr` box and the role of each channel. A bare codestream has neither."""
    profile = colour[3:] if colour.startswith(ICC_METHODS) else None
    space = profile_space(profile)
    if number := _space_number(colour):
        if number not in SPACES:
            raise unsupported(f"JPEG 2000 in colour space number {number}")
        space = SPACES[number]
    if space is None or not 0 <= channels - len(WHITE[space]) < 2:
        space = "L" if channels < 3 else "CMYK" if space == "CMYK" and channels > 4 else "RGB"
    if PREMULTIPLIED_OPACITY in roles:
        return Encoding(space, profile, "premultiplied")
    return Encoding(space, profile, "straight" if OPACITY in roles or not roles else "none")


def _dpi(resolution: memoryview) -> float | None:
    with suppress(struct.error, ZeroDivisionError):
        y_top, y_bottom, x_top, x_bottom, y_power, x_power = struct.unpack_from(">HHHHbb", resolution)
        return tags.dpi(x_top / x_bottom * 10.0**x_power, y_top / y_bottom * 10.0**y_power, tags.METRE)
    return None
