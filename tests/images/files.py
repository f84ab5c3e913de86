"""Small image files, made in memory."""

import io
import struct
import zlib

import cv2
import imagecodecs
import numpy as np
import pillow_heif
import pyvips
import tifffile
from PIL import Image, ImageCms

from archive_lattice.images.reading import read_picture


def scene(width=120, height=80, seed=0):
    """Smooth colours with no symmetry, which survive lossy coding."""
    coarse = np.random.default_rng(seed).integers(40, 216, (4, 5, 3), np.uint8)
    return cv2.resize(coarse, (width, height), interpolation=cv2.INTER_LINEAR)


def noise(width=120, height=80, seed=0):
    return np.random.default_rng(seed).integers(0, 256, (height, width, 3), np.uint8)


def read(data, **options):
    return read_picture(io.BytesIO(data), **options)


def difference(a, b):
    """The mean absolute difference, in levels."""
    assert np.shape(a) == np.shape(b)
    return np.abs(np.asarray(a, float) - b).mean()


def by_pillow(pixels, kind, **options):
    image = pixels if isinstance(pixels, Image.Image) else Image.fromarray(pixels)
    file = io.BytesIO()
    if kind == "HEIF":
        pillow_heif.from_pillow(image).save(file, enc_params={"preset": "ultrafast"}, **options)
    else:
        image.save(file, kind, **({"speed": 10} if kind == "AVIF" else {}), **options)
    return file.getvalue()


def by_tifffile(samples, **options):
    file = io.BytesIO()
    tifffile.imwrite(file, samples, **options)
    return file.getvalue()


def psd(samples, *, mode=3, coding=0, bits=None, version=1, palette=b"", layers=0, resources=None):
    """Modes: 0 bitmap, 1 grey, 2 indexed, 3 RGB, 4 CMYK, 7 multichannel, 9 Lab.

    Codings: 0 raw, 1 PackBits, 2 ZIP, 3 ZIP with prediction.
    """
    height, width, channels = samples.shape
    header = struct.pack(
        ">4sH6xHIIHH", b"8BPS", version, channels, height, width, bits or 8 * samples.itemsize, mode
    )
    rows = samples.transpose(2, 0, 1).reshape(-1, width)
    rows = np.packbits(rows, axis=1) if bits == 1 else rows
    if coding == 3:
        rows = np.diff(rows, prepend=rows[:, :1] * 0)
    rows = [row.tobytes() for row in rows.astype(rows.dtype.newbyteorder(">"))]
    if coding == 1:
        rows = list(map(imagecodecs.packbits_encode, rows))
        rows = [len(row).to_bytes(2 * version) for row in rows] + rows
    pixels = zlib.compress(b"".join(rows)) if coding > 1 else b"".join(rows)
    resources = b"".join(
        struct.pack(">4sH2xI", b"8BIM", number, len(value)) + value + bytes(len(value) % 2)
        for number, value in (resources or {}).items()
    )
    layers = struct.pack(">Ih", 2, layers) if layers else b""
    sections = (palette, 4), (resources, 4), (layers, 4 * version)
    return header + b"".join(len(s).to_bytes(size) + s for s, size in sections) + coding.to_bytes(2) + pixels


def jp2(samples, *boxes, colour=None, **options):
    """A lossless JPEG 2000 with more boxes (type, contents) in its header, and perhaps another `colr`."""
    data = imagecodecs.jpeg2k_encode(samples, codecformat="jp2", **({"reversible": True} | options))
    start, at = data.index(b"jp2h") + 4, data.index(b"colr") - 4
    boxes = (b"colr", colour or data[at + 8 : at + 15]), *boxes
    header = data[start:at] + b"".join(struct.pack(">I4s", 8 + len(c), kind) + c for kind, c in boxes)
    return (
        data[: start - 8]
        + struct.pack(">I4s", 8 + len(header), b"jp2h")
        + header
        + data[data.index(b"jp2c") - 4 :]
    )


def with_chunks(png, at=33, **chunks):
    """A PNG with more chunks, by default straight after its header."""
    named = [name.encode() + contents for name, contents in chunks.items()]
    return (
        png[:at]
        + b"".join((len(c) - 4).to_bytes(4) + c + zlib.crc32(c).to_bytes(4) for c in named)
        + png[at:]
    )


def with_hole(data, length=512):
    """Bytes in the middle zeroed, as a failing disk leaves them."""
    return data[: len(data) // 2] + bytes(length) + data[len(data) // 2 + length :]


def converted(pixels, profile):
    """sRGB pixels as samples in an RGB profile."""
    image = ImageCms.profileToProfile(
        Image.fromarray(pixels), ImageCms.createProfile("sRGB"), io.BytesIO(profile)
    )
    return np.asarray(image)


def with_tag(data, name, value):
    """A TIFF with one tag of its first page overwritten."""
    file = io.BytesIO(data)
    with tifffile.TiffFile(file) as tiff:
        tiff.pages[0].tags[name].overwrite(value)
    return file.getvalue()


def exif(**tags):
    block = Image.Exif()
    numbers = {"orientation": 274, "x_resolution": 282, "y_resolution": 283, "unit": 296}
    block.update({numbers[name]: value for name, value in tags.items()})
    return block


def in_profile(pixels, profile):
    """sRGB pixels as samples in one of libvips's profiles ("p3" or "cmyk"), and that profile."""
    image = pyvips.Image.new_from_array(pixels, interpretation="srgb")
    image = image.icc_transform(profile, input_profile="srgb", black_point_compensation=True)
    return image.numpy(), image.get("icc-profile-data")


def sixteen_bit(samples):
    return samples.astype(np.uint16) * 257


WRITERS = {
    "jpeg": lambda p: by_pillow(p, "JPEG", quality=95),
    "progressive jpeg": lambda p: by_pillow(p, "JPEG", quality=95, progressive=True),
    "png": lambda p: by_pillow(p, "PNG"),
    "16-bit png": lambda p: cv2.imencode(".png", sixteen_bit(p[..., ::-1]))[1].tobytes(),
    "interlaced png": lambda p: pyvips.Image.new_from_array(p).pngsave_buffer(interlace=True),
    "webp": lambda p: by_pillow(p, "WEBP", quality=95, method=0),
    "avif": lambda p: by_pillow(p, "AVIF", quality=90),
    "heic": lambda p: by_pillow(p, "HEIF", quality=90),
    "bmp": lambda p: by_pillow(p, "BMP"),
    "dib": lambda p: by_pillow(p, "DIB"),
    "gif": lambda p: by_pillow(Image.fromarray(p).quantize(method=Image.Quantize.MAXCOVERAGE), "GIF"),
    "jp2": lambda p: by_pillow(p, "JPEG2000"),
    "j2k": lambda p: by_pillow(p, "JPEG2000", no_jp2=True),
    "16-bit jp2": lambda p: jp2(sixteen_bit(p)),
    "jxl": lambda p: imagecodecs.jpegxl_encode(p, lossless=True, effort=1),
    "psd": psd,
    "packbits psd": lambda p: psd(p, coding=1),
    "zip psd": lambda p: psd(sixteen_bit(p), coding=3),
    "psb": lambda p: psd(p, coding=1, version=2),
    "16-bit psd": lambda p: psd(sixteen_bit(p)),
    "plain tiff": by_tifffile,
    "bigtiff": lambda p: by_tifffile(p, bigtiff=True, byteorder=">", compression="zlib"),
    "16-bit tiff": lambda p: by_tifffile(sixteen_bit(p), compression="zlib", predictor=True, rowsperstrip=7),
    "16-bit lzw tiff": lambda p: pyvips.Image.new_from_array(
        sixteen_bit(p), interpretation="rgb16"
    ).tiffsave_buffer(compression="lzw", tile_height=16),
    "big-endian tiff": lambda p: by_tifffile(sixteen_bit(p), byteorder=">"),
    "float tiff": lambda p: by_tifffile(p / np.float32(255), photometric="rgb"),
    "tiled tiff": lambda p: by_tifffile(p, tile=(32, 48), compression="zlib"),
    "planar tiff": lambda p: by_tifffile(p.transpose(2, 0, 1), photometric="rgb", planarconfig="separate"),
    "lzw tiff": lambda p: by_pillow(p, "TIFF", compression="tiff_lzw", strip_size=4096),
    "packbits tiff": lambda p: by_pillow(p, "TIFF", compression="packbits"),
    "zstd tiff": lambda p: by_pillow(p, "TIFF", compression="zstd", strip_size=4096),
    "lzma tiff": lambda p: by_pillow(p, "TIFF", compression="lzma"),
    "jpeg tiff": lambda p: by_pillow(p, "TIFF", compression="jpeg", quality=95),
    "tiled lzw tiff": lambda p: by_tifffile(p, tile=(32, 48), compression="lzw", predictor=True),
    "planar lzw tiff": lambda p: by_tifffile(
        sixteen_bit(p).transpose(2, 0, 1),
        photometric="rgb",
        compression="lzw",
        predictor=True,
        rowsperstrip=3,
        byteorder=">",
    ),
    "jpeg 2000 tiff": lambda p: by_tifffile(p, tile=(64, 64), compression="jpeg2000"),
    "jpeg xl tiff": lambda p: by_tifffile(p, compression="jpegxl", compressionargs={"effort": 1}),
    "float64 tiff": lambda p: by_tifffile(p / 255, photometric="rgb", compression="zstd", predictor=True),
    "32-bit tiff": lambda p: by_tifffile(p * np.uint32(0x01010101), photometric="rgb"),
    "5-channel tiff": lambda p: by_tifffile(
        np.dstack([p, p[..., :2]]), photometric="rgb", extrasamples=[0, 0], compression="zstd"
    ),
    "pyramid": lambda p: pyvips.Image.new_from_array(p, interpretation="srgb").tiffsave_buffer(
        pyramid=True, tile=True, tile_width=32, tile_height=32, compression="jpeg", Q=85
    ),
}
