"""From the bytes of strips or tiles to their samples.

tifffile decodes most kinds. The others are here because it lacks them, would miss damage to them, or is slow.
"""

from collections.abc import Callable
from functools import partial

import imagecodecs
import numpy as np
from tifffile import COMPRESSION, PHOTOMETRIC, PLANARCONFIG, SAMPLEFORMAT, TIFF, TiffPage

from archive_lattice.images.decoders import jpeg_stream, libtiff, tags
from archive_lattice.images.errors import TruncatedImage, damaged, unsupported

Decoder = Callable[[list[bytes], list[int], list[int]], np.ndarray]
"""From the bytes, numbers and heights of segments that lie one below another to samples (y, x[, channel])."""

JPEG = (COMPRESSION.JPEG, COMPRESSION.OJPEG)
LARGEST_JPEG_BLOCK = 32  # A writer may round a JPEG segment's width up to whole blocks.
# These are the defaults of YCbCrCoefficients and, as libtiff has it, of ReferenceBlackWhite.
LUMA_WEIGHTS, YCBCR_RANGES = (0.299, 0.587, 0.114), (0, 255, 128, 255, 128, 255)


def decoder(page: TiffPage) -> Decoder:
    """The decoder of a page's segments. Only this call needs the file to be open."""
    if page.compression == COMPRESSION.NONE:
        page.predictor = 1  # Only compressed pixels are predicted, so the tag is left from an earlier file.
    _refuse_unsupported(page)
    if _gives_ycbcr(page) and page.subsampling != (1, 1):
        decode_one = _decode_subsampled
    elif page.compression in JPEG:
        decode_one = _decode_jpeg
    elif page.compression in libtiff.FAX or _is_usual_lzw(page):
        return lambda segments, _, heights: libtiff.decode(page, segments, heights)
    elif is_raw(page):
        decode_one = _decode_raw
    else:
        page.init_decode()
        decode_one = _decode_by_tifffile

    return lambda *lists: joined(list(map(partial(decode_one, page), *lists)), axis=0)


def joined(parts: list[np.ndarray], axis: int) -> np.ndarray:
    """`np.concatenate`, without copying a single part."""
    return parts[0] if len(parts) == 1 else np.concatenate(parts, axis)


def is_raw(page: TiffPage) -> bool:
    """Whether each row of a segment is stored just as it is, so that it can be read alone."""
    is_plain = page.compression == COMPRESSION.NONE and page.fillorder == 1
    is_float24 = (page.sampleformat, page.bitspersample) == (SAMPLEFORMAT.IEEEFP, 24)
    return is_plain and page.photometric != PHOTOMETRIC.YCBCR and not is_float24


def ycbcr_matrix(page: TiffPage) -> np.ndarray | None:
    """The affine map (3, 4) from the decoder's samples to RGB, or None if they are not YCbCr."""
    if not _gives_ycbcr(page):
        return None
    red, _, blue = luma = np.array(tags.numbers(page, "YCbCrCoefficients", LUMA_WEIGHTS))
    black, white = np.reshape(tags.numbers(page, "ReferenceBlackWhite", YCBCR_RANGES), (3, 2)).T
    from_rgb = np.array([luma, ([0, 0, 1] - luma) / (2 - 2 * blue), ([1, 0, 0] - luma) / (2 - 2 * red)])
    to_rgb = np.linalg.inv(from_rgb * ((white - black) / [255, 127, 127])[:, None])
    return np.column_stack([to_rgb, -to_rgb @ black])


def _refuse_unsupported(page: TiffPage) -> None:
    compression, bits = page.compression, page.bitspersample
    if compression not in TIFF.DECOMPRESSORS or compression == COMPRESSION.APERIO_JP2000_YCBC:
        raise unsupported(f"this TIFF's compression ({getattr(compression, 'name', compression)})")
    # Programs fill signed 32-bit samples with a range of their own choosing, so nothing says what is white.
    is_wide_signed = page.sampleformat == SAMPLEFORMAT.INT and bits not in (8, 16)
    if page.dtype is None or page.dtype.kind == "c" or isinstance(bits, tuple) or is_wide_signed:
        kind = getattr(page.sampleformat, "name", page.sampleformat)
        raise unsupported(f"this TIFF's kind of sample ({kind} of {bits} bits)")
    if page.imagedepth > 1:
        raise unsupported("TIFF that holds a volume")
    if page.samplesperpixel > 1 and page.planarconfig not in list(PLANARCONFIG):
        raise damaged("the TIFF does not say how its channels are arranged")
    if _gives_ycbcr(page):
        is_interleaved = page.shaped[-1] == 3 and page.predictor == 1 and page.fillorder == 1
        is_image_codec = compression in TIFF.IMAGE_COMPRESSIONS and compression not in JPEG
        if (page.samplesperpixel, bits) != (3, 8) or is_image_codec:
            raise unsupported("this TIFF's kind of YCbCr")
        if page.subsampling != (1, 1) and not is_interleaved:
            raise unsupported("TIFF with subsampled YCbCr in separate planes, or with a predictor,")


def _gives_ycbcr(page: TiffPage) -> bool:
    """libjpeg turns YCbCr into RGB itself, unless each plane is a JPEG of its own."""
    return page.photometric == PHOTOMETRIC.YCBCR and not (page.compression in JPEG and page.shaped[-1] == 3)


def _is_usual_lzw(page: TiffPage) -> bool:
    is_unsigned = page.sampleformat == SAMPLEFORMAT.UINT
    return page.compression == COMPRESSION.LZW and is_unsigned and page.bitspersample in (8, 16)


def _width(page: TiffPage) -> int:
    return page.tilewidth or page.imagewidth


def _decode_by_tifffile(page: TiffPage, data: bytes, index: int, rows: int) -> np.ndarray:
    try:
        samples, _, _ = page.decode(data, index)
    except RuntimeError:
        if rows >= page.rowsperstrip:
            raise
        samples, _, _ = page.decode(data, 0)  # Some writers pad the last strip to the height of the first.
    assert samples is not None
    return samples[0, :rows]


def _decode_raw(page: TiffPage, data: bytes, index: int, rows: int) -> np.ndarray:
    assert page.dtype is not None
    run = _width(page) * page.shaped[-1]
    if page.bitspersample == 8 * page.dtype.itemsize:
        samples = np.frombuffer(data, page.dtype.newbyteorder(page.parent.byteorder), rows * run)
    else:
        samples = imagecodecs.packints_decode(data, page.dtype, page.bitspersample, runlen=run)[: rows * run]
    return samples.astype(page.dtype, copy=False).reshape(rows, _width(page), page.shaped[-1])


def _decode_jpeg(page: TiffPage, data: bytes, index: int, rows: int) -> np.ndarray:
    start, end = jpeg_stream.START, jpeg_stream.END
    colours = jpeg_stream.adobe_segment(is_ycbcr=page.photometric == PHOTOMETRIC.YCBCR)
    stream = start + colours + (page.jpegtables or b"")[len(start) : -len(end)] + data.removeprefix(start)
    try:
        frame = jpeg_stream.frame_of(stream)
        if frame.channels != page.shaped[-1] or frame.width > _width(page) + LARGEST_JPEG_BLOCK:
            raise ValueError("a JPEG strip or tile is not what the header says")
        return jpeg_stream.decode(stream)[:rows]
    except TruncatedImage as error:  # Only the caller knows whether the file ends here too.
        raise ValueError("a JPEG strip or tile stops short") from error


def _decode_subsampled(page: TiffPage, data: bytes, index: int, rows: int) -> np.ndarray:
    """YCbCr is stored in units of `across` by `down` luma samples, each followed by one Cb and one Cr."""
    across, down = page.subsampling or (2, 2)
    shape = -(-rows // down), -(-_width(page) // across), across * down + 2
    units = np.frombuffer(TIFF.DECOMPRESSORS[page.compression](data), np.uint8, np.prod(shape)).reshape(shape)
    luma = units[..., :-2].reshape(*shape[:2], down, across).swapaxes(1, 2).reshape(shape[0] * down, -1)
    return np.dstack([luma, units[..., -2:].repeat(down, axis=0).repeat(across, axis=1)])[:rows]
