"""Colourways. Each has a ground, two inks for flowers, one for foliage and one for accents."""

import numpy as np

GROUND, MAIN, SECOND, FOLIAGE, ACCENT = range(5)

PALETTES = {
    "indigo": ("1d3157", "f1e8d4", "8db1d3", "5f8aa8", "e0a94a"),
    "madder": ("f3e9d6", "a8322d", "dc8b78", "5c7549", "3a2f3c"),
    "forest": ("1f3d33", "eeb3a2", "f4ead2", "7fa06a", "d9783f"),
    "saffron": ("e7b549", "7c2432", "fbf3dd", "35574b", "24304d"),
    "delft": ("f6f3ea", "1f4287", "7399cc", "46699e", "d2a24c"),
    "plum": ("452440", "e9a3a8", "f5dfc0", "8d9f7b", "dba13c"),
    "sage": ("b9c6ad", "fbf6e9", "b9584a", "405c4a", "6d3f35"),
    "terracotta": ("ad4f34", "f7e8cd", "ecb45e", "2f4a48", "3b2522"),
}


def inks(palette: str | None, seed: int) -> np.ndarray:
    """The (5, 3) sRGB colours of a named palette, or of the one that `seed` picks."""
    name = palette or list(PALETTES)[seed % len(PALETTES)]
    return np.array([list(bytes.fromhex(colour)) for colour in PALETTES[name]], np.uint8)
