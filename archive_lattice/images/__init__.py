"""Image files in, upright sRGB pixels out: decoding, colour, resizing and the store of working copies."""
