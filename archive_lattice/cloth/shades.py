"""A design known by how often it shows each shade, which is enough to tell it from its neighbour."""

import cv2
import numpy as np

# There are this many shades, found in ROUNDS of k-means on SAMPLES pixels.
SHADES, ROUNDS, SAMPLES = 32, 3, 2000
# A shade is lightness, two colour differences and the contrast each way. Lamps change colour least.
WEIGHTS = np.array([0.5, 2, 2, 8, 8], np.float32)
# Colours are dithered by this much, so that the slow change of light on a pale cloth changes few shades.
DITHER = np.array([5, 1, 1], np.float32)

_NOISE = DITHER * np.random.default_rng(0).standard_normal((4099, 3), np.float32)


def shades_of(lab: np.ndarray, mask: np.ndarray) -> np.ndarray:
    """Which of the masked cloth's SHADES each pixel (y, x) of an 8-bit CIELAB picture is nearest."""
    steps = (cv2.Sobel(lab[..., 0], cv2.CV_32F, *order, ksize=1, scale=0.5) for order in ((0, 1), (1, 0)))
    contrasts = [np.log1p(cv2.blur(np.abs(step), (3, 3))) for step in steps]
    values = np.dstack([lab + np.resize(_NOISE, lab.shape), *contrasts]).reshape(mask.size, -1) * WEIGHTS
    sample = values[np.random.default_rng(0).choice(np.flatnonzero(mask), SAMPLES)]
    centres = sample[:SHADES]
    for _ in range(ROUNDS):
        members = np.eye(SHADES, dtype=np.float32)[_nearest(sample, centres)]
        centres = members.T @ sample / np.maximum(members.sum(axis=0), 1)[:, None]
    return _nearest(values, centres).reshape(mask.shape).astype(np.uint8)


def unlikeness(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """From 0 to 1: the squared Hellinger distance between counts of shades, on the last axis."""
    return np.maximum(0, 1 - totals(np.sqrt(first * second)) / np.sqrt(totals(first) * totals(second) + 1e-9))


def totals(counts: np.ndarray) -> np.ndarray:
    """The sums over the last axis, which is so short that `sum` would take twice as long."""
    return np.einsum("...i->...", counts)


def _nearest(values: np.ndarray, centres: np.ndarray) -> np.ndarray:
    closeness = values @ centres.T
    closeness -= (centres**2).sum(axis=1) / 2
    return closeness.argmax(axis=1)
