"""Everything a user can set, as one typed object read from TOML."""

import os
import re
import sys
from functools import cache
from pathlib import Path
from typing import Annotated, Literal, Self

import msgspec

from archive_lattice.errors import UsageError

Positive = Annotated[float, msgspec.Meta(gt=0, le=sys.float_info.max)]
Side = Annotated[int, msgspec.Meta(ge=16, le=4096)]


class SettingsError(UsageError):
    """Settings that cannot be used; the message names the key."""


class Section(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, omit_defaults=True):
    """A table of the TOML file. In Python, a dictionary or list may stand for a table or array."""

    def __post_init__(self) -> None:
        # msgspec checks what it decodes, but not what Python passes to a constructor.
        for field in _fields(type(self)):
            value = getattr(self, field.name)
            try:
                msgspec.structs.force_setattr(self, field.name, msgspec.convert(value, field.type))
            except msgspec.ValidationError as error:
                raise SettingsError(f"{field.name} = {value!r}: {error}") from None


_fields = cache(msgspec.structs.fields)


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
    """How the metadata file is read, and how its rows find their images."""

    key: str | None = None
    match: Literal["auto", "path", "name", "pattern"] = "auto"
    pattern: str | None = None
    encoding: str = "utf-8"
    sheet: str | None = None
    date: str | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        try:
            re.compile(self.pattern or "")
        except re.error as error:
            raise SettingsError(f"pattern = {self.pattern!r} is no regular expression: {error}") from None


class ScaleSettings(Section, frozen=True):
    """Where a true scale, in pixels per inch of cloth, comes from."""

    folders: dict[str, Positive] = {}
    column: str | None = None
    trust_dpi: bool | tuple[str, ...] = False
    """Whether a file's own DPI is believed: everywhere, nowhere, or in the folders listed."""


class SubjectsSettings(Section, frozen=True):
    """Search by what the picture shows. None of this changes a row."""

    enabled: bool = False
    model: Annotated[str, msgspec.Meta(min_length=1)] = "google/siglip2-base-patch16-224"
    """A name on Hugging Face, or a folder. A folder is kept as an absolute path."""

    def __post_init__(self) -> None:
        super().__post_init__()
        # OUT remembers the settings, and cron will start the next run in another folder.
        if self.model.startswith((".", "~")) or os.path.isdir(self.model):  # noqa: PTH112
            folder = os.path.expanduser(self.model)  # noqa: PTH111
            msgspec.structs.force_setattr(self, "model", str(Path(folder).absolute()))


class RunSettings(Section, frozen=True):
    """How a run goes about its work. None of this changes a row."""

    workers: Annotated[int, msgspec.Meta(ge=1)] | None = None
    file_timeout_seconds: Annotated[float, msgspec.Meta(gt=0, le=86_400)] = 600.0
    worker_memory_gb: Annotated[float, msgspec.Meta(ge=0.5, le=10**6)] | None = None
    worker_wait_seconds: Annotated[float, msgspec.Meta(gt=0, le=86_400)] = 300.0
    max_missing_share: Annotated[float, msgspec.Meta(ge=0, lt=1)] = 0.1


class Settings(Section, frozen=True):
    analysis: AnalysisSettings = AnalysisSettings()
    paper: PaperSettings = PaperSettings()
    thumbnail: ThumbnailSettings = ThumbnailSettings()
    files: FileSettings = FileSettings()
    store: StoreSettings = StoreSettings()
    metadata: MetadataSettings = MetadataSettings()
    scale: ScaleSettings = ScaleSettings()
    subjects: SubjectsSettings = SubjectsSettings()
    run: RunSettings = RunSettings()

    @classmethod
    def load(cls, path: str | Path) -> Self:
        """Read settings from a TOML file in UTF-8. Raises SettingsError, which names any bad key."""
        try:
            return msgspec.toml.decode(Path(path).read_text("utf-8-sig"), type=cls)
        except OSError as error:
            raise SettingsError(f"{path}: {error.strerror}") from error
        except UnicodeDecodeError as error:
            raise SettingsError(f"{path} is not UTF-8 text. Save it with the encoding UTF-8.") from error
        except msgspec.DecodeError as error:
            raise SettingsError(f"{path}: {error}") from error
