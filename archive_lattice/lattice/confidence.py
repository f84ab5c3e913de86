"""The probability that an answer is right."""

import numpy as np
from numpy.typing import ArrayLike

from archive_lattice.lattice.fitted import Calibration


def lead(bics: np.ndarray, agrees: np.ndarray) -> float:
    """The log odds of an answer, from the BICs in nats of all models and which of them give that answer."""
    return float(np.logaddexp.reduce(-bics[agrees]) - np.logaddexp.reduce(-bics[~agrees]))


def confidence(leads: ArrayLike, calibration: Calibration, *, repeats: ArrayLike = True) -> np.ndarray:
    """The share of answers with such a lead that were right, when the calibration was fitted."""
    logits = calibration.intercept + calibration.slope * np.asarray(leads)
    logits = logits + np.where(repeats, 0, calibration.no_repeat)
    return (1 + np.tanh(logits / 2)) / 2 / (1 + np.exp(-calibration.ceiling))
