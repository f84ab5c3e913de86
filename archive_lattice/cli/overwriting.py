"""A command overwrites only its own earlier pictures, since a slip of the keys could name a master."""

from contextlib import suppress
from pathlib import Path

from PIL import PngImagePlugin, TiffImagePlugin

from archive_lattice.errors import UsageError


def check_target(target: Path, *, source: Path, maker: str) -> None:
    """Refuse the source itself, and any file that holds anything but a picture made by `maker`."""
    if not target.exists():
        return
    if (source.exists() and target.samefile(source)) or (
        target.stat().st_size and _maker_of(target) != maker
    ):
        raise UsageError(f"the picture would overwrite {target}; give it another name")


def _maker_of(file: Path) -> str | None:
    # Unlike `Image.open`, these open a picture of any size. A file in another format raises SyntaxError.
    with suppress(OSError, SyntaxError), PngImagePlugin.PngImageFile(file) as png:
        return png.info.get("Software")
    with suppress(OSError, SyntaxError), TiffImagePlugin.TiffImageFile(file) as tiff:
        return tiff.tag_v2.get(TiffImagePlugin.SOFTWARE)
    return None
