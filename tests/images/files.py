"""Small image files, made in memory."""

import io
import struct

import cv2
import numpy as np
import pillow_heif
import pyvips
import tifffile
from PIL import Image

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


def psd(samples, *, mode=3, layers=0, resources=b""):
    """An uncompressed composite. Modes: 1 grey, 3 RGB, 4 CMYK, 9 Lab."""
    height, width, channels = samples.shape
    header = struct.pack(">4sH6xHIIHH", b"8BPS", 1, channels, height, width, 8 * samples.itemsize, mode)
    sections = (b"", resources, struct.pack(">Ih", 2, layers) if layers else b"")
    planes = samples.transpose(2, 0, 1).astype(samples.dtype.newbyteorder(">")).tobytes()
    return header + b"".join(struct.pack(">I", len(s)) + s for s in sections) + bytes(2) + planes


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
    "psd": psd,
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
    "pyramid": lambda p: pyvips.Image.new_from_array(p, interpretation="srgb").tiffsave_buffer(
        pyramid=True, tile=True, tile_width=32, tile_height=32, compression="jpeg", Q=85
    ),
}
