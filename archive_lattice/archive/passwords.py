"""The secrets that a URL can carry, which are used for one run and never written down."""

import re
from urllib.parse import urlsplit

from archive_lattice.errors import UsageError

# fsspec joins the URLs of a chain, such as a zip file on an FTP server, with this.
CHAIN = "::"

# In `github://owner:repository@commit`, what stands in the place of a password is none.
_PASSWORD = re.compile(r"(?<!github)://[^/:]*(:[^/]+)@")
# Signed web addresses carry their secret in a parameter, such as `sig` or `X-Amz-Signature`.
_SECRET_PARAMETER = re.compile(
    r"(?<=[?&])[\w-]*(?:sig|signature|token|key|keyid|secret|password|credential|auth)=[^&#]+", re.IGNORECASE
)


def without_secrets(text: str, url: str | None = None) -> str:
    """Remove from `text` the password and the signatures of `url`, which is by default `text` itself."""
    for link in (text if url is None else url).split(CHAIN):
        if password := _PASSWORD.search(link):
            text = text.replace(f"{password[1]}@", "@")
        for parameter in _SECRET_PARAMETER.findall(link) if "://" in link else ():
            text = text.replace(parameter, parameter.partition("=")[0] + "=")
    return text


def refuse_garbled_password(url: str) -> None:
    """Raise if a password holds a character that ends the host's name, and so would be taken for a path."""
    for link in url.split(CHAIN):
        try:
            _ = urlsplit(link).port
        except ValueError:
            if "@" in link:
                raise UsageError(
                    "The archive's URL seems to hold a password with `/`, `?`, `#` or a bracket in it. "
                    "Leave the password out, and give it in the environment, as in FSSPEC_FTP_PASSWORD."
                ) from None
