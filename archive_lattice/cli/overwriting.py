"""A command overwrites only its own earlier pictures, since a slip of the keys could name a master."""

from pathlib import Path

from PIL import Image

from archive_lattice.errors import UsageError


def check_png_target(target: Path, *, source: Path, maker: str) -> None:
    """Refuse a name that is not a PNG's, or a file that holds anything but a PNG made by `maker`."""
    if target.suffix.lower() != ".png":
        raise UsageError(f"the picture is a PNG, so its name must end in .png: {target}")
    if target.exists() and (
        target.samefile(source) or (target.stat().st_size and _maker_of(target) != maker)
    ):
        raise UsageError(f"the picture would overwrite {target}; give it another name")


def _maker_of(file: Path) -> str | None:
    try:
        with Image.open(file, formats=["PNG"]) as image:
            return image.info.get("Software")
    except (OSError, Image.DecompressionBombError):
        return None
