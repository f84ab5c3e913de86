"""The probability that an answer is right."""

import numpy as np
from numpy.typing import ArrayLike

from archive_lattice.lattice.fitted import Calibration


def lead(bics: np.ndarray, agrees: np.ndarray) -> float:
    """The log odds of an answer, from the BICs in nats of all models and which of them give that answer."""
    return float(np.logaddexp.reduce(-bics[agrees]) - np.logaddexp.reduce(-bics[~agrees]))


def confidence(leads: ArrayLike, fits: ArrayLike, calibration: Calibration) -> np.ndarray:
    """The share of answers with such a lead and fit that were right. The fit of "no repeat" is NaN."""
    by_fit = np.nan_to_num(calibration.by_fit * np.asarray(fits), nan=calibration.no_repeat)
    logits = calibration.intercept + calibration.slope * np.asarray(leads) + by_fit
    return (1 + np.tanh(logits / 2)) / 2 / (1 + np.exp(-calibration.ceiling))
