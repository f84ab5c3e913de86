"""The token without which the server answers nothing about the catalogue.

Loopback is open to every user of the computer. So each user who runs `browse` has a secret of their own in
OUT, which stays the same from one start to the next so that their bookmarks go on working.
"""

import html
import logging
import os
import re
import secrets
import stat
import tempfile
from contextlib import suppress
from pathlib import Path

from archive_lattice.catalogue.folder import OutFolder

TOKEN_BYTES = 24

log = logging.getLogger(__name__)


def token_for(out_folder: OutFolder) -> str:
    """This user's token for a catalogue. It lasts only for this process if OUT cannot keep it secret."""
    file = out_folder.root / f"browse-token-{os.getuid()}"
    with suppress(OSError):
        if _is_private(file) and re.fullmatch(
            "[0-9a-f]{32,}", kept := file.read_text("ascii", "replace").strip()
        ):
            return kept
    token = secrets.token_hex(TOKEN_BYTES)
    try:
        _write_privately(file, token)
    except OSError as error:
        log.warning(
            "The address will change when the server restarts, because its token cannot be kept in %s: %s.",
            out_folder.root,
            error.strerror or error,
        )
    return token


def write_launcher(url: str, folder: Path) -> Path:
    """A private page that leads to the address, since other users can read a browser's command line."""
    file = folder / "archive-lattice.html"
    _write_privately(file, f'<!doctype html><meta http-equiv="refresh" content="0; url={html.escape(url)}">')
    return file


def _is_private(file: Path) -> bool:
    status = file.lstat()
    is_shared = status.st_mode & (stat.S_IRWXG | stat.S_IRWXO)
    return stat.S_ISREG(status.st_mode) and status.st_uid == os.getuid() and not is_shared


def _write_privately(file: Path, text: str) -> None:
    """Some network shares ignore permissions, so they are checked before the secret is written."""
    descriptor, name = tempfile.mkstemp(dir=file.parent, prefix=f".{file.name}")
    staged = Path(name)
    try:
        with os.fdopen(descriptor, "w", encoding="utf-8") as stream:
            if not _is_private(staged):
                raise PermissionError("other users can read the files there")
            stream.write(text)
        staged.replace(file)
    finally:
        staged.unlink(missing_ok=True)
