"""What age, the loom and the scanner do to a design. None of these changes its lattice."""

import cv2
import numpy as np

from archive_lattice.synthetic.fields import smooth_noise, to_pixels

_ROWS_AT_ONCE = 64  # This bounds the floating-point copy of a large image.
_STAIN = np.array([0.62, 0.47, 0.3], np.float32)  # Tea lets through this share of each channel.
_BLEACHED = np.array([226, 216, 196], np.float32)
_PAPER = (244, 239, 224)
_BOARD = (214, 211, 203)
_INK = (45, 40, 38)
_COLOUR_BAR = (
    (0, 160, 220),
    (40, 160, 70),
    (250, 225, 30),
    (220, 40, 40),
    (215, 30, 135),
    (250, 250, 250),
    (128, 128, 128),
    (20, 20, 20),
)


def noisy(pixels: np.ndarray, sigma: float = 4.0, *, seed: int = 0) -> np.ndarray:
    """Add a sensor's Gaussian noise, of `sigma` grey levels."""
    rng = np.random.default_rng(seed)
    result = np.empty(pixels.shape, np.uint8)
    for top in range(0, len(pixels), _ROWS_AT_ONCE):
        rows = pixels[top : top + _ROWS_AT_ONCE]
        result[top : top + _ROWS_AT_ONCE] = to_pixels(
            rows + sigma * rng.standard_normal(rows.shape, np.float32)
        )
    return result


def woven(pixels: np.ndarray, pitch: float = 4.3, strength: float = 0.1, *, seed: int = 0) -> np.ndarray:
    """Show the threads of a plain weave that repeats every `pitch` pixels, some thicker than others."""
    rng = np.random.default_rng(seed)
    height, width = pixels.shape[:2]
    warp, weft = (np.sin(2 * np.pi * np.arange(n, dtype=np.float32) / pitch) for n in (width, height))
    slubs = rng.standard_normal(width, np.float32) + rng.standard_normal((height, 1), np.float32)
    return to_pixels(pixels * (1 + strength * (warp * weft[:, None] + 0.12 * slubs))[..., None])


def unevenly_lit(pixels: np.ndarray, strength: float = 0.3, *, seed: int = 0) -> np.ndarray:
    """Dim the image away from a lamp, by `strength` at the darkest corner."""
    height, width = pixels.shape[:2]
    x, y = np.random.default_rng(seed).random(2)
    distance = np.linspace(-x, 1 - x, width) ** 2 + np.linspace(-y, 1 - y, height)[:, None] ** 2
    return to_pixels(pixels * (1 - strength * distance / distance.max()).astype(np.float32)[..., None])


def worn(
    pixels: np.ndarray, *, stains: int = 3, fading: float = 0.35, label: bool = True, seed: int = 0
) -> np.ndarray:
    """Fade the cloth in patches, stain it and stick an accession label on it."""
    rng = np.random.default_rng(seed)
    height, width = pixels.shape[:2]
    side = min(width, height)
    faded = fading * np.clip(0.5 + 0.4 * smooth_noise(width, height, side / 1.5, rng), 0, 1)
    values = pixels + faded[..., None] * (_BLEACHED - pixels)

    ragged = 0.13 * smooth_noise(width, height, side / 14, rng)
    soaked = np.zeros((height, width), np.float32)
    for x, y, radius in rng.uniform((0, 0, 0.06 * side), (width, height, 0.15 * side), (stains, 3)):
        distance = np.hypot(np.arange(width) - x, np.arange(height)[:, None] - y) / radius + ragged
        soaked += np.interp(distance, (0, 0.85, 0.97, 1.08), (0.55, 0.7, 1, 0))  # The rim is darkest.
    result = to_pixels(values * (1 - np.minimum(soaked, 1)[..., None] * (1 - _STAIN)))
    if label:
        _stick_label(result, rng)
    return result


def mounted(pixels: np.ndarray, margin: float = 0.18) -> tuple[np.ndarray, tuple[int, int, int, int]]:
    """Lay the cloth on a board, above a ruler and beside a colour bar.

    Returns the larger image and the cloth's (x, y, width, height). `margin` is a share of the shorter side.
    """
    height, width = pixels.shape[:2]
    gap = max(12, round(margin * min(width, height)))
    left = top = 2 * gap // 3
    board = np.full((top + height + gap, left + width + gap, 3), _BOARD, np.uint8)
    board[top : top + height, left : left + width] = pixels

    ruler = board[top + height + gap // 4 : top + height + 3 * gap // 4, left : left + width]
    ruler[:] = _PAPER
    for number, x in enumerate(range(2, width, max(4, gap // 8))):
        ruler[: len(ruler) * (2 if number % 5 == 0 else 1) // 3, x : x + max(1, gap // 50)] = _INK

    bar = board[top : top + height, left + width + gap // 4 : left + width + 3 * gap // 4]
    for patch, colour in zip(np.array_split(bar, len(_COLOUR_BAR)), _COLOUR_BAR, strict=True):
        patch[:] = colour
    return board, (left, top, width, height)


def _stick_label(pixels: np.ndarray, rng: np.random.Generator) -> None:
    height, width = pixels.shape[:2]
    across, down = (round(share * min(width, height)) for share in (0.3, 0.13))
    x, y = int(rng.integers(width - across + 1)), int(rng.integers(height - down + 1))
    cv2.rectangle(pixels, (x, y), (x + across, y + down), _PAPER, cv2.FILLED)
    text = f"T.{rng.integers(10, 99)}-{rng.integers(1890, 1970)}"
    origin = x + across // 10, y + 2 * down // 3
    cv2.putText(pixels, text, origin, cv2.FONT_HERSHEY_SIMPLEX, across / 210, _INK, 1, cv2.LINE_AA)
