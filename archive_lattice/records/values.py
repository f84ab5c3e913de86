"""The numbers, dates and other typed values of a workbook or a DataFrame, written as text."""

from datetime import datetime, time
from decimal import Decimal

VALUE_SEPARATOR = "; "  # This stands between several values in one cell.
SIGNIFICANT_DIGITS = 15  # Excel shows this many. Further digits are the noise of binary arithmetic.


def as_text(value: object) -> str:
    """Write a value as a person would type it: 1901 and not 1901.0, and a date without its midnight."""
    match value:
        case None:
            return ""
        case bool():
            return str(value).upper()
        case float():
            rounded = Decimal(f"{value:.{SIGNIFICANT_DIGITS}g}")
            return "" if rounded.is_nan() else f"{rounded:f}"
        case datetime() if value.time() == time():
            return value.date().isoformat()
        case list() | tuple():
            return VALUE_SEPARATOR.join(filter(None, map(as_text, value)))
    return str(value)
