"""Units of length, as people write them."""

CM_PER_INCH = 2.54
CENTIMETRES_IN = {"cm": 1.0, "mm": 0.1, "m": 100.0} | dict.fromkeys(
    ("in", "inch", "inches", '"'), CM_PER_INCH
)
