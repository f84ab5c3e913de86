"""Units of length, as people write them."""

CM_PER_INCH = 2.54
CENTIMETRES_IN = {
    "mm": 0.1,
    "cm": 1.0,
    "m": 100.0,
    **dict.fromkeys(("in", "inch", "inches", '"'), CM_PER_INCH),
    "ft": 12 * CM_PER_INCH,
    "yd": 36 * CM_PER_INCH,
}
