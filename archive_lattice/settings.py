"""Everything a user can set, as one typed object read from TOML."""

from pathlib import Path
from typing import Annotated, Literal, Self

import msgspec

Positive = Annotated[float, msgspec.Meta(gt=0)]
Side = Annotated[int, msgspec.Meta(ge=16, le=4096)]


class SettingsError(ValueError):
    """A settings file that cannot be used; the message names the key."""


class Section(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """A table of the TOML file."""


class AnalysisSettings(Section, frozen=True):
    method: Literal["default", "paper"] = "default"


class PaperSettings(Section, frozen=True):
    """Han & McKenna's free parameters, in grey levels squared. Used when the method is "paper"."""

    clusters: Literal["gaussian", "mixture"] = "gaussian"
    criterion: Literal["bic", "aic"] = "bic"
    variance: Positive = 100.0
    mixture_variances: tuple[Positive, Positive] = (60.0, 800.0)
    mixture_weight: Annotated[float, msgspec.Meta(gt=0, lt=1)] = 0.9


class ThumbnailSettings(Section, frozen=True):
    size: Side = 256
    preview_size: Side = 160
    quality: Annotated[int, msgspec.Meta(ge=1, le=100)] = 85


class FileSettings(Section, frozen=True):
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    max_pixels: Annotated[int, msgspec.Meta(gt=0)] = 2_000_000_000


class StoreSettings(Section, frozen=True):
    keep: Literal["large", "all", "none"] = "large"


class MetadataSettings(Section, frozen=True):
    """How the rows of the metadata file find their images."""

    key: str | None = None
    match: Literal["auto", "path", "name", "pattern"] = "auto"
    pattern: str | None = None


class ScaleSettings(Section, frozen=True):
    """Where a true scale, in pixels per inch of cloth, comes from."""

    folders: dict[str, Positive] = {}
    column: str | None = None
    trust_dpi: bool = False


class Settings(Section, frozen=True):
    analysis: AnalysisSettings = AnalysisSettings()
    paper: PaperSettings = PaperSettings()
    thumbnail: ThumbnailSettings = ThumbnailSettings()
    files: FileSettings = FileSettings()
    store: StoreSettings = StoreSettings()
    metadata: MetadataSettings = MetadataSettings()
    scale: ScaleSettings = ScaleSettings()

    @classmethod
    def load(cls, path: str | Path) -> Self:
        try:
            return msgspec.toml.decode(Path(path).read_text("utf-8-sig"), type=cls)
        except (OSError, UnicodeDecodeError, msgspec.DecodeError) as error:
            raise SettingsError(f"{path}: {error}") from error
