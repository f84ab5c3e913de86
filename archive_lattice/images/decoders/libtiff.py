"""Strips and tiles decoded by libtiff, which reports damage to fax lines and is the fastest at LZW.

libtiff takes only whole files, so the segments are given a header of their own. It declares them grey, so
that their samples come back as they are.
"""

import struct
from itertools import accumulate

import imagecodecs
import numpy as np
from tifffile import COMPRESSION, PHOTOMETRIC, TIFF, TiffPage

from archive_lattice.images.decoders import vips
from archive_lattice.images.window import TURNS, upright

FAX = (COMPRESSION.CCITTRLE, COMPRESSION.CCITTFAX3, COMPRESSION.CCITTFAX4)
HEADER_BYTES = 8
LONG = 4  # This is the number of TIFF's 32-bit field type.


def decode(page: TiffPage, segments: list[bytes], heights: list[int]) -> np.ndarray:
    """The samples (y, x[, channel]) of segments that lie one below another. Only the last may be shorter."""
    tiff = _with_header(page, segments, heights)
    if page.compression not in FAX:
        return imagecodecs.tiff_decode(tiff)
    # libtiff only warns of a damaged line, and only libvips can be told to fail at a warning.
    with vips.loaded("tiff", tiff, fail_on="warning", unlimited=True) as image:
        return vips.samples(image) > 0


def decode_old_jpeg(tiff: bytes, page: int, orientation: int) -> np.ndarray:
    """A page in the JPEG of TIFF 6.0, whose parts are scattered over the whole file."""
    samples = imagecodecs.tiff_decode(tiff, page, asrgb=True)[..., :3]
    # libtiff has mirrored the image as the first four orientations ask, and treats the other four alike.
    return upright(samples, (orientation - 1) % 4 + 1) if orientation in TURNS else samples


def _with_header(page: TiffPage, segments: list[bytes], heights: list[int]) -> bytes:
    order, lengths = page.parent.byteorder, list(map(len, segments))
    *offsets, end = accumulate(lengths, initial=HEADER_BYTES)
    lists = struct.pack(f"{order}{2 * len(segments)}I", *offsets, *lengths)
    is_single = len(segments) == 1  # A single value stands in its tag, and a list stands apart.
    # libtiff warns unless the tags come in the order of their numbers.
    values = {
        "ImageWidth": page.tilewidth or page.imagewidth,
        "ImageLength": sum(heights),
        "BitsPerSample": page.bitspersample,
        "Compression": page.compression,
        "PhotometricInterpretation": PHOTOMETRIC.MINISBLACK,
        "FillOrder": page.fillorder,
        "StripOffsets": offsets[0] if is_single else end,
        "SamplesPerPixel": page.shaped[-1],
        "RowsPerStrip": heights[0],
        "StripByteCounts": lengths[0] if is_single else end + len(lists) // 2,
    }
    if page.compression == COMPRESSION.CCITTFAX3:
        values["T4Options"] = page.tags.valueof("T4Options", 0)
    if page.compression == COMPRESSION.LZW:
        values["Predictor"] = page.predictor
    entries = [
        struct.pack(f"{order}HHII", TIFF.TAGS[name], LONG, len(segments) if name[:5] == "Strip" else 1, value)
        for name, value in values.items()
    ]
    header = struct.pack(f"{order}2sHI", b"II" if order == "<" else b"MM", 42, end + len(lists))
    return b"".join([header, *segments, lists, struct.pack(f"{order}H", len(entries)), *entries, bytes(4)])
