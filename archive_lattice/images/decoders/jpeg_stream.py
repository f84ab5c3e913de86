"""Decoding a JPEG stream so that damage is an error and a harmless slip is not.

libjpeg only warns of damage, warns of slips in just the same way, and reports no warning but the first. So a
stream that draws a warning is cleared of the known slips and decoded again, and then any warning is damage.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import simplejpeg

from archive_lattice.images.decoders import vips
from archive_lattice.images.errors import TruncatedImage, damaged, decoding, unsupported
from archive_lattice.images.window import Window

START, END, SCAN = b"\xff\xd8", b"\xff\xd9", 0xDA
JFIF, EXIF, ICC, ADOBE = 0xE0, 0xE1, 0xE2, 0xEE
SEQUENTIAL, PROGRESSIVE, LOSSLESS = (0xC0, 0xC1, 0xC9), (0xC2, 0xCA), (0xC3, 0xCB)
HIERARCHICAL = (0xC5, 0xC6, 0xC7, 0xCD, 0xCE, 0xCF)
# Every marker but those for a restart and for the start of the image.
MARKER = re.compile(rb"\xff[\xc0-\xcf\xd9-\xfe]")
COLOUR_SPACES = {1: "GRAY", 3: "RGB", 4: "CMYK"}
BLOCK_SIDE = 8
# Zeros after a scan are padding, but its own last bytes may be zeros too. libjpeg reads this many ahead
# without complaint.
SPARE_ZEROS = 2


class Segment(NamedTuple):
    """A marker, the contents that its length covers, and the offset at which they end."""

    marker: int
    contents: bytes
    end: int


class Frame(NamedTuple):
    """The frame header. Its marker tells how the image is coded."""

    marker: int
    width: int
    height: int
    channels: int


def segments(data: bytes) -> Iterator[Segment]:
    """Each segment up to the end marker, passing over coded pixels and stray bytes as libjpeg does."""
    at = len(START)
    while (match := MARKER.search(data, at)) and match[0] != END:
        at = match.end() + max(2, int.from_bytes(data[match.end() : match.end() + 2]))
        yield Segment(match[0][1], data[match.end() + 2 : at], at)


def frame_of(data: bytes) -> Frame:
    """The stream's frame header, if it is of a kind that is read."""
    for marker, contents, _ in segments(data):
        if marker in SEQUENTIAL + PROGRESSIVE + LOSSLESS + HIERARCHICAL and len(contents) > 6:
            bits, channels = contents[0], contents[5]
            if marker in HIERARCHICAL:
                raise unsupported("hierarchical JPEG")
            if bits != 8 or channels not in COLOUR_SPACES:
                raise unsupported(f"JPEG with {channels} channels of {bits} bits")
            if not any(contents[1:3]):
                raise unsupported("JPEG that does not state its height before its pixels")
            return Frame(marker, int.from_bytes(contents[3:5]), int.from_bytes(contents[1:3]), channels)
    raise damaged("it has no frame header") if data.endswith(END) else TruncatedImage


def decode(data: bytes, step: int = 1) -> np.ndarray:
    """The samples (y, x, channel) of a stream, reduced by a `step` of 1, 2, 4 or 8. Inks are as stored."""
    frame = frame_of(data)
    # Each block takes at least one bit, and the decoder sets memory aside for all of them before it starts.
    if 8 * len(data) < frame.width * frame.height / BLOCK_SIDE**2:
        raise TruncatedImage(f"the file is truncated: it cannot hold {frame.width}×{frame.height} pixels")
    try:
        return _strictly(data, frame, step)
    except ValueError:
        tidied, lacks_end = _without_slips(data, frame)
    with decoding(is_cut_short=lacks_end):
        try:
            return _strictly(tidied, frame, step)
        except ValueError as error:
            if "subsampling" not in str(error):
                raise
        # libjpeg-turbo's own interface takes only the usual ratios of chroma to luma.
        with vips.loaded("jpeg", tidied, fail_on="warning", unlimited=True, shrink=step) as image:
            samples = vips.samples(image)
        return ~samples if frame.channels == 4 else samples


def adobe_segment(*, is_ycbcr: bool) -> bytes:
    """The segment that tells libjpeg whether samples are YCbCr, or are to be left as they are."""
    return b"\xff\xee\0\x0eAdobe\0\x64\0\0\0\0" + bytes([is_ycbcr])


def _strictly(data: bytes, frame: Frame, step: int) -> np.ndarray:
    _, _, width, height = Window(0, 0, frame.width, frame.height).reduced(step)
    size = {"min_width": width, "min_height": height} if step > 1 else {}
    return simplejpeg.decode_jpeg(data, COLOUR_SPACES[frame.channels], strict=True, **size)


def _without_slips(data: bytes, frame: Frame) -> tuple[bytes, bool]:
    """The same coded pixels with no metadata, stray bytes or padding, and whether they lacked an end."""
    parts, end = [START], 0
    finished: set[tuple[int, int]] = set()  # These are the (channel, coefficient) whose last bit has come.
    for marker, contents, end in segments(data):
        pixels = b""
        if marker == JFIF and contents.startswith(b"JFIF\0"):
            contents = b"JFIF\0\1\1\0\0\1\0\1\0\0"
        elif marker == ADOBE and contents.startswith(b"Adobe") and any(contents[11:12]):
            contents = contents[:11] + bytes([2 if frame.channels == 4 else 1])
        elif marker >= JFIF and marker != ADOBE:
            continue
        elif marker == SCAN and len(contents) > 3:
            if frame.marker in SEQUENTIAL:  # Some phones leave the scan's range of coefficients as zeros.
                contents = contents[:-3] + bytes([0, 63, 0])
            first, last, bits = contents[-3:] if frame.marker in PROGRESSIVE else (0, 63, 0)
            if bits & 0xF == 0:
                finished |= {(channel, n) for channel in contents[1:-3:2] for n in range(first, last + 1)}
            following = MARKER.search(data, end)
            pixels = data[end : following.start() if following else None]
            pixels = pixels[: len(pixels.rstrip(b"\0")) + SPARE_ZEROS]
        parts += [bytes([0xFF, marker]), (len(contents) + 2).to_bytes(2), contents, pixels]
    lacks_end = data.find(END, end) < 0
    if lacks_end and len(finished) < frame.channels * BLOCK_SIDE**2:
        raise TruncatedImage
    return b"".join([*parts, END]), lacks_end
