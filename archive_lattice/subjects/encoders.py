"""Pictures and words as unit vectors, whose dot product is high if the words describe the picture."""

import math
import unicodedata
from pathlib import Path

import msgspec
import numpy as np
from PIL import Image
from safetensors import safe_open
from tokenizers import Tokenizer

from archive_lattice.errors import UsageError
from archive_lattice.subjects.model import (
    PREPROCESSOR,
    TOKENIZER,
    TOKENIZER_CONFIG,
    WEIGHTS,
    Model,
    folder_of,
    loading,
    read_config,
)
from archive_lattice.subjects.transformer import Transformer

VISION, TEXT = "vision_model.", "text_model."
# This table is half of the model. It stays on disk, since a search needs only a few of its rows.
VOCABULARY = f"{TEXT}embeddings.token_embedding.weight"
# A search is the mean of these. On the labelled `tune` fold, that does better than the words alone.
PHRASINGS = "a textile with {}", "{}"


class _Size(msgspec.Struct):
    width: int
    height: int


class _Preprocessor(msgspec.Struct):
    size: _Size
    image_mean: tuple[float, float, float]
    image_std: tuple[float, float, float]
    resample: Image.Resampling = Image.Resampling.BICUBIC


class _TokenizerConfig(msgspec.Struct):
    pad_token: str


class ImageEncoder:
    def __init__(self, model: Model) -> None:
        self._name, folder = model.name, folder_of(model)
        with loading(model.name):
            self._wanted = msgspec.json.decode((folder / PREPROCESSOR).read_bytes(), type=_Preprocessor)
            self._network = Transformer(_weights(folder, VISION), read_config(folder).vision_config)

    def embed(self, picture: Image.Image) -> np.ndarray:
        """The unit vector of a picture, which is stretched to the model's square as it was in training."""
        wanted, network = self._wanted, self._network
        square = picture.convert("RGB").resize((wanted.size.width, wanted.size.height), wanted.resample)
        pixels = ((np.asarray(square) / 255 - wanted.image_mean) / wanted.image_std).astype(np.float32)
        with loading(self._name):  # Weights that are absent or of the wrong shape show only now.
            side = network.weights["embeddings.patch_embedding.weight"].shape[-1]
            tokens = network.encode(network.linear("embeddings.patch_embedding", _patches(pixels, side)))
            return _unit(network.pool(network.norm("post_layernorm", tokens)))


class TextEncoder:
    def __init__(self, model: Model) -> None:
        self._model, folder = model, folder_of(model)
        with loading(model.name):
            config = msgspec.json.decode((folder / TOKENIZER_CONFIG).read_bytes(), type=_TokenizerConfig)
            self._tokenizer = Tokenizer.from_file(str(folder / TOKENIZER)).compile()
            if (padding := self._tokenizer.token_to_id(config.pad_token)) is None:
                raise ValueError(f"{TOKENIZER} lacks the padding token {config.pad_token}")
            self._padding = padding
            self._network = Transformer(_weights(folder, TEXT), read_config(folder).text_config)
            self._length = len(self._network.weights["embeddings.position_embedding.weight"])

    def embed_subject(self, words: str) -> np.ndarray:
        """The unit vector by which to rank textiles that show what the words say."""
        return _unit(self.embed([phrasing.format(words) for phrasing in PHRASINGS]).sum(axis=0))

    def embed(self, texts: list[str]) -> np.ndarray:
        """Unit vectors (text, dimension). Raises UsageError if a text is more than the model reads."""
        ids, network = list(map(self._token_ids, texts)), self._network
        with loading(self._model.name):
            with safe_open(folder_of(self._model) / WEIGHTS, "numpy") as file:
                vocabulary = file.get_slice(VOCABULARY)
                tokens = np.array([[vocabulary[id : id + 1][0] for id in own] for own in ids], np.float32)
            last = network.encode(tokens)[:, -1]
            return _unit(network.linear("head", network.norm("final_layer_norm", last)))

    def _token_ids(self, text: str) -> list[int]:
        """The model was trained on small letters, padded to its full length, so it must be given both."""
        text = unicodedata.normalize("NFC", text).lower()
        ids = self._tokenizer.encode(text, encode_special_tokens=True, padding=None, truncation=None).ids
        if len(ids) > self._length:
            raise UsageError(
                f"Say what the picture shows in fewer words. The model reads {self._length} tokens, "
                f"and these make {len(ids)}."
            )
        return ids + [self._padding] * (self._length - len(ids))


def weight_bytes(model: Model) -> int:
    """The memory that the weights of the larger encoder take."""
    with loading(model.name), safe_open(folder_of(model) / WEIGHTS, "numpy") as file:
        return np.float32().itemsize * max(
            sum(math.prod(file.get_slice(name).get_shape()) for name in _names(file, tower))
            for tower in (VISION, TEXT)
        )


def _weights(folder: Path, tower: str) -> dict[str, np.ndarray]:
    # A mapped file would count a second time against a worker's limit of memory.
    with safe_open(folder / WEIGHTS, "numpy", backend="pread") as file:
        return {
            name.removeprefix(tower): np.asarray(file.get_tensor(name), np.float32)
            for name in _names(file, tower)
        }


def _names(file: safe_open, tower: str) -> list[str]:
    return [name for name in file.offset_keys() if name.startswith(tower) and name != VOCABULARY]


def _patches(pixels: np.ndarray, side: int) -> np.ndarray:
    """The whole squares of (y, x, channel) pixels in reading order, each flattened as (channel, y, x)."""
    squares = np.lib.stride_tricks.sliding_window_view(pixels, (side, side), axis=(0, 1))[::side, ::side]
    return squares.reshape(-1, 3 * side * side)


def _unit(vectors: np.ndarray) -> np.ndarray:
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    if not (np.isfinite(lengths).all() and lengths.all()):
        raise ValueError("its weights give no usable numbers")
    return vectors / lengths
