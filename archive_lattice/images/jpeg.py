"""Thumbnails as JPEG."""

import cv2
import numpy as np


def encode(pixels: np.ndarray, quality: int) -> bytes:
    """A baseline JPEG of sRGB `pixels`. It carries no profile, which viewers take to mean sRGB."""
    _, data = cv2.imencode(
        ".jpg", cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR), [cv2.IMWRITE_JPEG_QUALITY, quality]
    )
    return data.tobytes()


def decode(content: bytes) -> np.ndarray:
    """The sRGB pixels (y, x, 3) of a JPEG that `encode` made."""
    return np.asarray(cv2.imdecode(np.frombuffer(content, np.uint8), cv2.IMREAD_COLOR_RGB))
