"""How alike an image is to itself at every shift."""

from dataclasses import dataclass

import cv2
import numpy as np
from scipy import fft


@dataclass(frozen=True)
class Autocorrelation:
    """A value for each whole-pixel lag (x, y), with lag (0, 0) at the centre of `values`."""

    values: np.ndarray

    @property
    def reach(self) -> tuple[int, int]:
        """The longest lags held, in x and in y."""
        return self.values.shape[1] // 2, self.values.shape[0] // 2

    def at(self, lags: np.ndarray) -> np.ndarray:
        """Interpolate at lags (x, y) given on the last axis; zero out of reach."""
        if not lags.size:
            return np.zeros(lags.shape[:-1], np.float32)
        points = (lags + self.reach).astype(np.float32).reshape(1, -1, 2)
        return cv2.remap(self.values, points, None, cv2.INTER_LINEAR).reshape(lags.shape[:-1])


def lagged_products(planes: np.ndarray, reach: tuple[int, int]) -> np.ndarray:
    """Σ I(p)·I(p + lag) over `planes` (channel, y, x), by zero-padded FFT (Han & McKenna, equation 18).

    Lags run to ±reach in x and y, with zero at the centre of the result.
    """
    reach_x, reach_y = reach
    rows = fft.next_fast_len(planes.shape[1] + reach_y, real=True)
    columns = fft.next_fast_len(planes.shape[2] + reach_x, real=True)
    spectra = fft.fft(fft.rfft(planes, columns), rows, axis=1, overwrite_x=True)
    power = (spectra.real**2 + spectra.imag**2).sum(axis=0)
    # The power is real, so lags with y ≥ 0 suffice: the rest mirror them through the origin.
    wrapped = fft.irfft(fft.ihfft(power, axis=0)[: reach_y + 1], columns)
    lower = np.hstack([wrapped[:, columns - reach_x :], wrapped[:, : reach_x + 1]])
    return np.vstack([lower[:0:-1, ::-1], lower])


def summit_offsets(values: np.ndarray, x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """From each peak's pixel to the top of the parabolas through it and its neighbours, as (x, y)."""
    before = np.column_stack([values[y, x - 1], values[y - 1, x]]) - values[y, x, None]
    after = np.column_stack([values[y, x + 1], values[y + 1, x]]) - values[y, x, None]
    return (before - after) / (2 * np.minimum(before + after, -1e-9))
