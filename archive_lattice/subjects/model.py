"""Finding a model's files, and telling whether they are still those that made the embeddings.

Only JSON and safetensors files are fetched or read, so a model can run no code of its own.
"""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Literal

import msgspec

from archive_lattice.errors import ArchiveLatticeError

CONFIG, PREPROCESSOR, WEIGHTS = "config.json", "preprocessor_config.json", "model.safetensors"
TOKENIZER, TOKENIZER_CONFIG = "tokenizer.json", "tokenizer_config.json"
FILES = CONFIG, PREPROCESSOR, TOKENIZER_CONFIG, TOKENIZER, WEIGHTS

EXTRA_MODULES = "huggingface_hub", "safetensors", "tokenizers"
INSTALL = (
    "Search by what the picture shows needs the extra `subjects`. "
    'In the folder of archive-lattice, run: pip install ".[subjects]"'
)

Stamp = tuple[tuple[int, int], ...]


class ModelError(ArchiveLatticeError):
    """The model cannot be found, loaded or used."""


class Tower(msgspec.Struct, frozen=True):
    """Half of the model. Its config.json leaves out whatever has these defaults of Transformers."""

    num_hidden_layers: int = 12
    num_attention_heads: int = 12
    layer_norm_eps: float = 1e-6
    hidden_act: Literal["gelu_pytorch_tanh"] = "gelu_pytorch_tanh"


class Config(msgspec.Struct, frozen=True):
    text_config: Tower = Tower()
    vision_config: Tower = Tower()


class _Family(msgspec.Struct):
    model_type: str


class Model(msgspec.Struct, frozen=True, kw_only=True):
    """One exact model, and where it was last seen."""

    name: str
    """As the settings give it."""
    revision: str | None
    """Its commit on Hugging Face, or None for a folder."""
    digest: str
    """A hash of its files."""
    folder: str
    stamp: Stamp
    """The size and time of each file. While they stay the same, the files need not be hashed again."""


def has_extra() -> bool:
    return all(map(find_spec, EXTRA_MODULES))


def find_model(name: str, known: Model | None = None) -> Model:
    """Identify a model, downloading it if need be.

    Parameters
    ----------
    name
        Its name on Hugging Face, or an absolute path.
    known
        The model that was last used. If it has this name, its revision is kept and the hub is not asked.
    """
    if not has_extra():
        raise ModelError(INSTALL)
    known = known if known and known.name == name else None
    with suppress(OSError):
        if known and _stamp(Path(known.folder)) == known.stamp:
            return known
    with loading(name):
        if Path(name).is_absolute():
            folder, revision = Path(name), None
        else:
            folder = _downloaded(name, known.revision if known else None)
            revision = folder.name
        read_config(folder)
        stamp = _stamp(folder)
        return Model(name=name, revision=revision, digest=_digest(folder), folder=str(folder), stamp=stamp)


def folder_of(model: Model) -> Path:
    """Where this machine has that very model. Embeddings by two models cannot be compared."""
    found = find_model(model.name, model)
    if found.digest != model.digest:
        raise ModelError(
            f"The files of the model {model.name} are not those that made the catalogue's embeddings. "
            "Put those back, or run `index` to embed the pictures again."
        )
    return Path(found.folder)


def read_config(folder: Path) -> Config:
    text = (folder / CONFIG).read_bytes()
    if (family := msgspec.json.decode(text, type=_Family).model_type) != "siglip":
        raise ValueError(f"its type is {family!r}, and only SigLIP and SigLIP 2 at a fixed size can be used")
    return msgspec.json.decode(text, type=Config)


@contextmanager
def loading(name: str) -> Iterator[None]:
    """Turn whatever goes wrong with a model's files into a ModelError."""
    try:
        yield
    except ModelError:
        raise
    except Exception as error:  # The libraries' errors share no class but this.
        causes = (" ".join(str(each).split()) or repr(each) for each in (error, error.__cause__) if each)
        cause = ". ".join(text.rstrip(".") for text in causes)
        raise ModelError(f"Cannot load the model {name} (subjects.model): {cause}.") from error


def _downloaded(name: str, revision: str | None) -> Path:
    """The model's folder in Hugging Face's cache, which is named after its commit."""
    from huggingface_hub import hf_hub_download

    folder = Path(hf_hub_download(name, CONFIG, revision=revision)).parent
    read_config(folder)  # This refuses another kind of model before gigabytes of it are fetched.
    for file in FILES:
        hf_hub_download(name, file, revision=folder.name)
    return folder


def _stamp(folder: Path) -> Stamp:
    return tuple(((status := (folder / file).stat()).st_size, status.st_mtime_ns) for file in FILES)


def _digest(folder: Path) -> str:
    whole = hashlib.sha256()
    for file in FILES:
        with (folder / file).open("rb") as opened:
            whole.update(hashlib.file_digest(opened, "sha256").digest())
    return whole.hexdigest()[:16]
