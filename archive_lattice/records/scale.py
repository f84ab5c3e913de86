"""Centimetres, for the images whose true scale is known."""

from collections.abc import Mapping

from archive_lattice.archive.paths import as_typed
from archive_lattice.catalogue.parts import Row
from archive_lattice.settings import ScaleSettings

CM_PER_INCH = 2.54


class Scales:
    """Pixels per inch of cloth: an image's record's, else its nearest listed folder's, else a trusted DPI."""

    def __init__(self, settings: ScaleSettings, recorded: Mapping[str, float]) -> None:
        self._recorded = recorded
        deepest_first = sorted(settings.folders, key=lambda folder: -len(as_prefix(folder)))
        self._folders = [(as_prefix(folder), settings.folders[folder]) for folder in deepest_first]
        trusted = ("",) if settings.trust_dpi is True else settings.trust_dpi or ()
        self._trusted = tuple(map(as_prefix, trusted))

    def __bool__(self) -> bool:
        return bool(self._recorded or self._folders or self._trusted)

    @property
    def folders(self) -> list[str]:
        """Every folder that the settings name, as the start of a path."""
        return [prefix for prefix, _ in self._folders] + list(self._trusted)

    def of(self, path: str, dpi: float | None) -> float | None:
        if path in self._recorded:
            return self._recorded[path]
        path = as_typed(path)
        for prefix, scale in self._folders:
            if path.startswith(prefix):
                return scale
        return dpi if dpi and path.startswith(self._trusted) else None

    def measure(self, row: Row) -> Row:
        """The row with its scale, and its repeat in centimetres."""
        return with_centimetres(row | {"scale_ppi": self.of(row["path"], row["dpi"])})


def with_centimetres(row: Row) -> Row:
    scale, width, height = row["scale_ppi"], row["repeat_width_px"], row["repeat_height_px"]
    return row | {
        "repeat_width_cm": width / scale * CM_PER_INCH if width and scale else None,
        "repeat_height_cm": height / scale * CM_PER_INCH if height and scale else None,
    }


def as_prefix(folder: str) -> str:
    """How the paths within a folder start. "", "." and "/" are the whole archive."""
    return "".join(f"{name}/" for name in as_typed(folder).split("/") if name not in ("", "."))
