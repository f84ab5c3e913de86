"""Smooth random fields, and the way back from arithmetic to pixels."""

import cv2
import numpy as np


def smooth_noise(width: int, height: int, grain: float, rng: np.random.Generator) -> np.ndarray:
    """A (y, x) field of roughly unit variance whose features are about `grain` pixels across."""
    coarse = rng.standard_normal((round(height / grain) + 2, round(width / grain) + 2), np.float32)
    return cv2.resize(coarse, (width, height), interpolation=cv2.INTER_CUBIC)


def to_pixels(values: np.ndarray) -> np.ndarray:
    return np.clip(values + 0.5, 0, 255).astype(np.uint8)
