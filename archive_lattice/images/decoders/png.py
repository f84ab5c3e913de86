"""PNG: the chunks by Pillow, and the pixels by libvips."""

import io
import math
import struct
from contextlib import suppress

import numpy as np
from PIL.PngImagePlugin import ChunkStream

from archive_lattice.images import profiles
from archive_lattice.images.colour import Encoding
from archive_lattice.images.decoders import tags, vips
from archive_lattice.images.errors import TruncatedImage, damaged, decoding
from archive_lattice.images.master import Master, assemble
from archive_lattice.images.window import Window

SIGNATURE_BYTES = 8
UNIT = 100_000  # A PNG holds its gamma and chromaticities multiplied by this.
# Writers describe sRGB by this gamma, so it is read as sRGB's own curve.
SCREEN_GAMMA = 2.2


class PngMaster(Master):
    """Only the compressed bytes are held, and each read decodes from the top."""

    def __init__(self, data: bytes) -> None:
        self.data = data
        chunks = _chunks(data)
        self.lacks_end = b"IEND" not in chunks
        with decoding(is_cut_short=self.lacks_end):
            self.width, self.height = struct.unpack_from(">II", chunks[b"IHDR"])
        self.chunks = chunks
        self.orientation, exif_dpi, self.exif_profile = tags.of_exif(chunks.get(b"eXIf"))
        self.dpi = tags.best_dpi(_dpi(chunks.get(b"pHYs", b"")), exif_dpi)

    def read(self, window: Window, factor: int) -> np.ndarray:
        # libpng's warnings are about metadata. The checksums of the chunks have vouched for the pixels.
        loading = vips.loaded("png", self.data, fail_on="error", unlimited=True)
        with decoding(is_cut_short=self.lacks_end), loading as image:
            is_grey = image.bands < 3
            profile = self._profile(vips.field(image, "icc-profile-data"), is_grey)
            encoding = Encoding("L" if is_grey else "RGB", profile)
            return assemble(vips.bands(image, window), encoding, window.height, factor)

    def _profile(self, embedded: bytes | None, is_grey: bool) -> bytes | None:
        """The specification ranks the declarations in this order. A `gAMA` with no `cHRM` is ignored."""
        chunks = self.chunks
        if len(codes := chunks.get(b"cICP", b"")) == 4:
            return profiles.from_code_points(codes[0], codes[1], is_grey=is_grey)
        if embedded or b"sRGB" in chunks:
            return embedded
        if len(chunks.get(b"cHRM", b"")) != 32:
            return self.exif_profile
        points = tuple(value / UNIT for value in struct.unpack(">8I", chunks[b"cHRM"]))
        gamma = UNIT / (int.from_bytes(chunks.get(b"gAMA", b"")) or UNIT / SCREEN_GAMMA)
        is_screen = math.isclose(gamma, SCREEN_GAMMA, rel_tol=0.02)
        return profiles.from_chromaticities(points, None if is_screen else gamma, is_grey=is_grey)


def _chunks(data: bytes) -> dict[bytes, bytes]:
    """The last sound chunk of each type, before or after the pixels. The critical ones must all be sound."""
    file = io.BytesIO(data)
    file.seek(SIGNATURE_BYTES)
    stream = ChunkStream(file)
    found: dict[bytes, bytes] = {}
    while b"IEND" not in found:
        try:
            kind, start, length = stream.read()
        except (SyntaxError, struct.error):  # No chunk follows. The decoder will say if it needed one.
            break
        contents = file.read(length)
        try:
            stream.crc(kind, contents)
            found[kind] = b"" if kind == b"IDAT" else contents
        except SyntaxError as error:
            if kind in (b"IHDR", b"PLTE", b"IDAT"):
                is_cut_short = start + length + 4 > len(data)
                raise TruncatedImage() if is_cut_short else damaged("a checksum is wrong") from error
    return found


def _dpi(chunk: bytes) -> float | None:
    with suppress(struct.error):
        x, y, is_metric = struct.unpack(">IIB", chunk)
        return tags.dpi(x, y, tags.METRE) if is_metric else None
    return None
