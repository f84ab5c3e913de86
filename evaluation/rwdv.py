"""Lee and Chen's classifier by radial wedge distribution variance, as far as Han & McKenna describe it."""

import numpy as np
from scipy import fft

WEDGES = 180
BAND = (0.02, 0.5)  # cycles a pixel; below this a wedge has too few samples, and holds only the lighting


def wedge_variance(grey: np.ndarray) -> float:
    """The variance among directions of the Fourier magnitude, relative to its mean."""
    height, width = grey.shape
    # Without a window the image's own edges would be its strongest directions.
    window = np.outer(np.hanning(height), np.hanning(width)).astype(np.float32)
    magnitude = np.abs(fft.rfft2((grey - grey.mean()) * window))
    frequency = fft.rfftfreq(width) + 1j * fft.fftfreq(height)[:, None]
    in_band = (BAND[0] < np.abs(frequency)) & (np.abs(frequency) < BAND[1])
    wedge = np.rint(np.angle(frequency[in_band]) / np.pi * WEDGES).astype(int) % WEDGES
    samples = np.bincount(wedge, minlength=WEDGES)
    means = np.bincount(wedge, magnitude[in_band], WEDGES)[samples > 0] / samples[samples > 0]
    return float(means.var() / means.mean() ** 2) if means.any() else 0.0


def log_odds(regular: np.ndarray, irregular: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The evidence for "regular" in each image's variance, from Gaussians fitted to the other half."""
    results = np.zeros(len(regular)), np.zeros(len(irregular))
    halves = slice(0, None, 2), slice(1, None, 2)
    for training, test in (halves, halves[::-1]):
        for values, result in zip((regular[test], irregular[test]), results, strict=True):
            result[test] = _log_density(values, regular[training]) - _log_density(values, irregular[training])
    return results


def _log_density(values: np.ndarray, sample: np.ndarray) -> np.ndarray:
    spread = max(float(sample.std()), 1e-9)
    return -(((values - sample.mean()) / spread) ** 2) / 2 - np.log(spread)
