"""The page's HTTP server. It listens on loopback, and answers only its own page with the right token."""

import errno
import logging
import re
import secrets
import socket
from contextlib import suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import PurePosixPath
from urllib.parse import parse_qs, urlsplit

import msgspec

from archive_lattice.browse.assets import MEDIA_TYPES, page_files
from archive_lattice.browse.live.access import token_for
from archive_lattice.browse.live.editions import Outdated
from archive_lattice.browse.live.routes import Reply, Request, answer, as_json, whole_numbers
from archive_lattice.browse.live.service import Service
from archive_lattice.errors import ArchiveLatticeError, UsageError
from archive_lattice.query.reader import Catalogue

HOST = "127.0.0.1"
USUAL_PORT = 8765
LARGEST_UPLOAD = 256 * 2**20  # An image to search by may have this many bytes.

# Any port is allowed, so that an SSH tunnel works. A page that a rebound DNS name brought here is refused.
_OWN_HOST = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:\d+)?")
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' blob: data:; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
_STATUS_OF_ERROR = {
    LookupError: HTTPStatus.NOT_FOUND,
    Outdated: HTTPStatus.GONE,
    UsageError: HTTPStatus.BAD_REQUEST,
    msgspec.DecodeError: HTTPStatus.BAD_REQUEST,
    ArchiveLatticeError: HTTPStatus.CONFLICT,
    OSError: HTTPStatus.CONFLICT,
}

log = logging.getLogger(__name__)


class Server(ThreadingHTTPServer):
    request_queue_size = 64  # A browser opens several connections at once.

    def __init__(self, catalogue: Catalogue, port: int | None = None) -> None:
        """With no port given, it listens on the usual one, or else on any that is free."""
        self.files = {
            name if name == "index.html" else f"page/{name}": text for name, text in page_files().items()
        }
        self.token = token_for(catalogue.out_folder)
        for candidate in [USUAL_PORT, 0] if port is None else [port]:
            try:
                super().__init__((HOST, candidate), _Handler)
                break
            except OSError as error:
                if port is not None or error.errno != errno.EADDRINUSE:
                    raise ArchiveLatticeError(
                        f"Cannot listen on port {candidate}: {error.strerror}. Choose another with --port."
                    ) from error
        try:
            self.service = Service(catalogue)
        except BaseException:
            self.server_close()
            raise

    @property
    def url(self) -> str:
        """The page's address, with the token."""
        return f"http://{HOST}:{self.server_port}/?token={self.token}"


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: Server

    def handle(self) -> None:
        with suppress(ConnectionError, socket.timeout):  # A browser drops requests that it no longer needs.
            super().handle()

    def do_GET(self) -> None:
        address = urlsplit(self.path)
        route = address.path.removeprefix("/") or "index.html"
        request = Request(self.command, route, parse_qs(address.query), self._read_body)
        self._is_read = False
        has_version = bool(request.take("v"))
        reply = self._reply(request)
        is_lasting = has_version and reply.type.startswith("image/")
        headers = {
            "Content-Type": reply.type,
            "Content-Length": str(len(reply.content)),
            "Cache-Control": "private, max-age=31536000, immutable" if is_lasting else "no-store",
        }
        if reply.description:
            headers["X-Description"] = reply.description
        if reply.status != HTTPStatus.OK:
            headers["Connection"] = "close"  # The request's body may be unread.
            self._drain()
        self.send_response(reply.status)
        for name, value in (headers | _HEADERS).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(reply.content)

    do_POST = do_GET

    def log_request(self, code: int | str = "-", size: int | str = "-") -> None:
        log.debug("%s %s", self.command, urlsplit(self.path).path)  # The query would give away the token.

    def _reply(self, request: Request) -> Reply:
        is_own_page = self._is_own_page(request.route)
        # The page's own files hold nothing of the catalogue, and the page explains a missing token.
        if is_own_page and request.method == "GET" and request.route in self.server.files:
            media_type = MEDIA_TYPES[PurePosixPath(request.route).suffix]
            return Reply(self.server.files[request.route].encode(), f"{media_type}; charset=utf-8")
        if not (
            is_own_page and secrets.compare_digest(request.take("token").encode(), self.server.token.encode())
        ):
            return _refusal(
                HTTPStatus.FORBIDDEN,
                "Open the whole address that “archive-lattice browse” printed, with its token.",
            )
        try:
            return answer(self.server.service, request)
        except Exception as error:
            for kind, status in _STATUS_OF_ERROR.items():
                if isinstance(error, kind):
                    return _refusal(status, str(error))
            log.exception("%s failed", request.route)
            return _refusal(HTTPStatus.INTERNAL_SERVER_ERROR, f"Something went wrong: {error}")

    def _is_own_page(self, route: str) -> bool:
        host, origin = self.headers.get("Host", ""), self.headers.get("Origin")
        # Another site may link to the page, and may fetch nothing else.
        is_foreign = (
            self.headers.get("Sec-Fetch-Site") in ("cross-site", "same-site") and route != "index.html"
        )
        if is_foreign or not _OWN_HOST.fullmatch(host):
            return False
        return origin == f"http://{host}" or (origin is None and self.command == "GET")

    def _read_body(self) -> bytes:
        (length,) = whole_numbers(self.headers.get("Content-Length", ""), 1)
        if length > LARGEST_UPLOAD:
            raise UsageError(
                f"That file is over {LARGEST_UPLOAD >> 20} MB. Use `archive-lattice similar` for it."
            )
        self._is_read = True
        return self.rfile.read(length)

    def _drain(self) -> None:
        """Closing a connection that holds unread data resets it, and the refusal may then never be seen."""
        length = self.headers.get("Content-Length", "")
        if not self._is_read and re.fullmatch("[0-9]{1,5}", length):  # Only an upload is any longer.
            self.rfile.read(int(length))


def _refusal(status: HTTPStatus, message: str) -> Reply:
    return as_json({"error": message})._replace(status=status)
