"""SigLIP models of a few kilobytes, saved as Hugging Face saves a real one."""

import json

import numpy as np
import pytest
from PIL import Image

WIDTH, INNER, HEADS, LAYERS, SIDE, PATCH, LENGTH = 8, 12, 2, 2, 16, 4, 8
WORDS = ["<pad>", "<eos>", "<unk>", "red", "green", "blue"]


def shapes():
    """The shape of every weight."""
    norm, square = (WIDTH,), (WIDTH, WIDTH)
    perceptron = {"mlp.fc1": (INNER, WIDTH), "mlp.fc2": (WIDTH, INNER)}
    block = {"layer_norm1": norm, "layer_norm2": norm} | perceptron
    block |= {f"self_attn.{role}_proj": square for role in ("q", "k", "v", "out")}
    blocks = {f"encoder.layers.{n}.{name}": shape for n in range(LAYERS) for name, shape in block.items()}
    head = {"layernorm": norm, "attention.out_proj": square} | perceptron
    towers = {
        "text_model": blocks | {"final_layer_norm": norm, "head": square},
        "vision_model": blocks
        | {"embeddings.patch_embedding": (WIDTH, 3, PATCH, PATCH), "post_layernorm": norm}
        | {f"head.{name}": shape for name, shape in head.items()},
    }
    return {
        f"{tower}.{name}.{kind}": shape if kind == "weight" else shape[:1]
        for tower, layers in towers.items()
        for name, shape in layers.items()
        for kind in ("weight", "bias")
    } | {
        "text_model.embeddings.token_embedding.weight": (len(WORDS), WIDTH),
        "text_model.embeddings.position_embedding.weight": (LENGTH, WIDTH),
        "vision_model.embeddings.position_embedding.weight": ((SIDE // PATCH) ** 2, WIDTH),
        "vision_model.head.probe": (1, 1, WIDTH),
        "vision_model.head.attention.in_proj_weight": (3 * WIDTH, WIDTH),
        "vision_model.head.attention.in_proj_bias": (3 * WIDTH,),
    }


def random_weights():
    generator = np.random.RandomState(0)  # NumPy promises that this one's numbers will never change.
    return {name: generator.normal(0, 0.5, shape) for name, shape in sorted(shapes().items())}


def colour_weights(channels=(0, 1, 2)):
    """Weights under which "red", "green" and "blue" mean these channels, and any other word means grey."""
    weights = {
        name: np.full(shape, "norm" in name and name.endswith("weight"), float)
        for name, shape in shapes().items()
    }
    hues, grey = np.zeros((3, WIDTH)), np.zeros(WIDTH)
    hues[:, :3], grey[3:5] = np.eye(3) - 1 / 3, (0.1, -0.1)
    weights["vision_model.embeddings.patch_embedding.weight"][:] = hues.T[..., None, None] / PATCH**2
    weights["vision_model.embeddings.patch_embedding.bias"][:] = grey
    weights["text_model.embeddings.token_embedding.weight"][2:] = grey, *hues[list(channels)]
    # With no queries or keys, attention is a plain mean of the tokens.
    weights["vision_model.head.attention.in_proj_weight"][-WIDTH:] = np.eye(WIDTH)
    for name in "encoder.layers.0.self_attn.v_proj", "encoder.layers.0.self_attn.out_proj", "head":
        weights[f"text_model.{name}.weight"] = np.eye(WIDTH)
    weights["vision_model.head.attention.out_proj.weight"] = np.eye(WIDTH)
    return weights


def gradient():
    y, x = np.mgrid[:30, :40]
    return Image.fromarray(np.dstack([x * 6, y * 8, x * y % 256]).astype(np.uint8))


def save_model(folder, weights, precision=np.float32):
    from safetensors.numpy import save_file
    from tokenizers import Tokenizer, models, pre_tokenizers

    folder.mkdir(exist_ok=True)
    tower = {"hidden_size": WIDTH, "intermediate_size": INNER}
    tower |= {"num_attention_heads": HEADS, "num_hidden_layers": LAYERS}
    files = {
        "config.json": {
            "model_type": "siglip",
            "text_config": tower | {"vocab_size": len(WORDS), "max_position_embeddings": LENGTH},
            "vision_config": tower | {"image_size": SIDE, "patch_size": PATCH},
        },
        "preprocessor_config.json": {
            "size": {"width": SIDE, "height": SIDE},
            "image_mean": [0.5] * 3,
            "image_std": [0.5] * 3,
        },
        "tokenizer_config.json": {"pad_token": "<pad>"},
    }
    for name, content in files.items():
        (folder / name).write_text(json.dumps(content))
    tokenizer = Tokenizer(models.WordLevel({word: id for id, word in enumerate(WORDS)}, unk_token="<unk>"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.save(str(folder / "tokenizer.json"))
    save_file({name: precision(weight) for name, weight in weights.items()}, folder / "model.safetensors")
    return folder


@pytest.fixture(scope="session")
def tiny_model(tmp_path_factory):
    """The folder of a model that knows the words "red", "green" and "blue". Tests must not change it."""
    return save_model(tmp_path_factory.mktemp("model"), colour_weights())
