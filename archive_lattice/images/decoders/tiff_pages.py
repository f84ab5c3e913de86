"""Which page of a TIFF is the image, and whether the file is whole."""

from itertools import islice
from typing import Any, BinaryIO

from tifffile import FILETYPE, TiffFile, TiffPage, TiffTag

from archive_lattice.images.errors import TruncatedImage, UnreadableImage, damaged

# Previews come first, so no page past this many can be the main image.
MOST_PAGES = 64
# An unmarked first page is a preview if the long side of a later one is at least this many times its own.
PREVIEW_RATIO = 3
# What no tag of a page accounts for, such as an EXIF directory, takes up to about this much room.
SPARE_BYTES = 1024
# tifffile passes over a tag that it cannot read. Without one of these, it would misread the pixels.
ESSENTIAL_TAGS = (
    *("BitsPerSample", "SamplesPerPixel", "SampleFormat", "ExtraSamples", "PlanarConfiguration"),
    *("Compression", "Predictor", "FillOrder", "JPEGTables", "PhotometricInterpretation", "ColorMap"),
    *("StripOffsets", "TileOffsets", "YCbCrCoefficients", "ReferenceBlackWhite"),
)


def main_page(file: BinaryIO) -> TiffPage:
    """The first page that is not a preview."""
    pages, is_broken = _pages(TiffFile(file, is_lsm=False, is_ndpi=False, is_scanimage=False))
    if not pages:
        raise TruncatedImage if is_broken else UnreadableImage("the TIFF is incomplete: it holds no image")
    full = [page for page in pages if not page.is_reduced]
    main = max(full or pages, key=_long_side)
    if full and _long_side(main) < PREVIEW_RATIO * _long_side(full[0]):
        main = full[0]
    size = main.parent.filehandle.size
    for page in pages:
        _check_skipped_tags(page)
        # The main page's lengths may be overstated. Decoding will show whether its pixels are all there.
        if page is not main and _end_of_pixels(page) > size:
            raise TruncatedImage
    # A link that leads nowhere is only a slip, unless a further page was due or had begun.
    if is_broken and (main.is_reduced or size - max(map(_end, pages)) > SPARE_BYTES):
        raise TruncatedImage
    return main


def _pages(tiff: TiffFile) -> tuple[list[TiffPage], bool]:
    """The pages that hold an image, and whether a link to one more leads nowhere."""
    found: list[Any] = []
    try:
        found.extend(islice(tiff.pages, MOST_PAGES))
        tiff.filehandle.seek(tiff.pages.next_page_offset or 0)
        is_broken = any(tiff.filehandle.read(tiff.tiff.offsetsize))
        for page in found.copy():
            below = list(islice(page.pages or (), MOST_PAGES))
            is_broken |= bool(page.subifds) and not below
            found += below
    except ValueError:
        is_broken = True
    images = [
        page for page in found if page.size and page.dataoffsets and not page.subfiletype & FILETYPE.MASK
    ]
    return images, is_broken or not all(page.size and page.dataoffsets for page in found)


def _check_skipped_tags(page: TiffPage) -> None:
    """Many writers put the tags last, so a file that is cut short may lose only its profile or its depth."""
    file, layout = page.parent.filehandle, page.parent.tiff
    file.seek(page.offset)
    count = int.from_bytes(file.read(layout.tagnosize), "little" if layout.byteorder == "<" else "big")
    entries = {page.offset + layout.tagnosize + number * layout.tagsize for number in range(count)}
    skipped = [
        TiffTag.fromfile(page.parent, offset=entry, validate=False)
        for entry in entries - {tag.offset for tag in page.tags}
    ]
    is_cut_short = any(tag.valueoffset and tag.valueoffset <= file.size + 1 for tag in skipped)
    for tag in skipped:
        if is_cut_short and tag.name in (*ESSENTIAL_TAGS, "InterColorProfile"):
            raise TruncatedImage
        if tag.name in ESSENTIAL_TAGS:
            raise damaged(f"the TIFF's tag {tag.name} cannot be read")


def _end_of_pixels(page: TiffPage) -> int:
    return max(map(sum, zip(page.dataoffsets, page.databytecounts, strict=False)), default=0)


def _end(page: TiffPage) -> int:
    return max(_end_of_pixels(page), *(tag.valueoffset + tag.valuebytecount for tag in page.tags))


def _long_side(page: TiffPage) -> int:
    return max(page.imagewidth, page.imagelength)
