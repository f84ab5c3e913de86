"""The layers of SigLIP's two transformers (Zhai et al., 2023), for inference only.

On a CPU nearly all of the time goes into matrix products, which NumPy does as fast as PyTorch.
Tokens are float32 (..., token, channel), and the weights are named as in Hugging Face's Transformers.
"""

import math
from dataclasses import dataclass

import numpy as np

from archive_lattice.subjects.model import Tower


@dataclass(frozen=True)
class Transformer:
    weights: dict[str, np.ndarray]
    tower: Tower

    def encode(self, tokens: np.ndarray) -> np.ndarray:
        """Add each token's position, and pass them through every block."""
        tokens = tokens + self.weights["embeddings.position_embedding.weight"]
        for number in range(self.tower.num_hidden_layers):
            block = f"encoder.layers.{number}"
            tokens += self._self_attention(f"{block}.self_attn", self.norm(f"{block}.layer_norm1", tokens))
            tokens += self._perceptron(f"{block}.mlp", self.norm(f"{block}.layer_norm2", tokens))
        return tokens

    def pool(self, tokens: np.ndarray) -> np.ndarray:
        """One vector for an image: what a learnt probe finds by attending to its tokens."""
        sources = self.weights["head.probe"][0], tokens, tokens
        matrices = np.split(self.weights["head.attention.in_proj_weight"], 3)
        biases = np.split(self.weights["head.attention.in_proj_bias"], 3)
        projected = (x @ matrix.T + bias for x, matrix, bias in zip(sources, matrices, biases, strict=True))
        found = self.linear("head.attention.out_proj", self._attention(*projected))
        return (found + self._perceptron("head.mlp", self.norm("head.layernorm", found)))[0]

    def linear(self, name: str, tokens: np.ndarray) -> np.ndarray:
        """A convolution whose stride is its size is such a layer too, on flattened patches."""
        matrix = self.weights[f"{name}.weight"]
        # As one product, a batch reads the matrix only once.
        product = tokens.reshape(-1, tokens.shape[-1]) @ matrix.reshape(len(matrix), -1).T
        return product.reshape(*tokens.shape[:-1], -1) + self.weights[f"{name}.bias"]

    def norm(self, name: str, tokens: np.ndarray) -> np.ndarray:
        spread = np.sqrt(tokens.var(-1, keepdims=True) + self.tower.layer_norm_eps)
        standard = (tokens - tokens.mean(-1, keepdims=True)) / spread
        return standard * self.weights[f"{name}.weight"] + self.weights[f"{name}.bias"]

    def _self_attention(self, name: str, tokens: np.ndarray) -> np.ndarray:
        projected = (self.linear(f"{name}.{role}_proj", tokens) for role in "qkv")
        return self.linear(f"{name}.out_proj", self._attention(*projected))

    def _attention(self, *queries_keys_values: np.ndarray) -> np.ndarray:
        heads = self.tower.num_attention_heads
        queries, keys, values = (
            x.reshape(*x.shape[:-1], heads, -1).swapaxes(-3, -2) for x in queries_keys_values
        )
        logits = queries / math.sqrt(queries.shape[-1]) @ keys.swapaxes(-2, -1)
        odds = np.exp(logits - logits.max(-1, keepdims=True))
        mixed = (odds @ values / odds.sum(-1, keepdims=True)).swapaxes(-3, -2)
        return mixed.reshape(*mixed.shape[:-2], -1)

    def _perceptron(self, name: str, tokens: np.ndarray) -> np.ndarray:
        return self.linear(f"{name}.fc2", _gelu(self.linear(f"{name}.fc1", tokens)))


def _gelu(x: np.ndarray) -> np.ndarray:
    """The approximation by tanh (Hendrycks & Gimpel, 2016), with which the model was trained."""
    return 0.5 * x * (1 + np.tanh(math.sqrt(2 / math.pi) * x * (1 + 0.044715 * x * x)))
