"""A spreadsheet's headings as the names of columns."""

import re
import unicodedata


def column_name(heading: str) -> str:
    """A heading as a name that SQL takes unquoted: "Accession no." is accession_no."""
    return "_".join(re.findall(r"[^\s_!-/:-@\[-`{-~]+", unicodedata.normalize("NFC", heading).lower()))
