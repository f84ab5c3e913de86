"""The page's HTTP server. It listens on loopback, and answers only the page itself."""

import errno
import logging
import re
import socket
from contextlib import suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import PurePosixPath
from typing import Any, NamedTuple
from urllib.parse import parse_qs, urlsplit

import duckdb
import msgspec

from archive_lattice.browse.assets import page_files
from archive_lattice.browse.service import Decision, Service, Wanted
from archive_lattice.errors import ArchiveLatticeError, UsageError
from archive_lattice.lattice.geometry import Box
from archive_lattice.query.database import explained
from archive_lattice.query.filters import choices_of
from archive_lattice.query.reader import Catalogue

HOST = "127.0.0.1"
USUAL_PORT = 8765
LARGEST_UPLOAD = 256 * 2**20  # bytes, of an image to search by

# Any port, so that an SSH tunnel works. A page that a rebound DNS name brought here has another name.
_OWN_HOST = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:\d+)?")
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' blob: data:; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
_TEXT_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}

log = logging.getLogger(__name__)


class Reply(NamedTuple):
    content: bytes
    type: str
    status: HTTPStatus = HTTPStatus.OK


class Server(ThreadingHTTPServer):
    request_queue_size = 64  # a browser opens several connections at once

    def __init__(self, catalogue: Catalogue, port: int | None = None) -> None:
        """With no port given, on the usual one or else on any that is free."""
        self.files = page_files("live")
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
        return f"http://{HOST}:{self.server_port}/"


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: Server

    def handle(self) -> None:
        with suppress(ConnectionError, socket.timeout):  # a browser drops the requests it no longer needs
            super().handle()

    def do_GET(self) -> None:
        address = urlsplit(self.path)
        parameters = parse_qs(address.query)
        reply = self._reply(address.path.removeprefix("/") or "index.html", parameters)
        is_versioned = reply.status == HTTPStatus.OK and reply.type.startswith("image/") and "v" in parameters
        headers = {
            "Content-Type": reply.type,
            "Content-Length": str(len(reply.content)),
            "Cache-Control": "private, max-age=31536000, immutable" if is_versioned else "no-store",
        }
        if reply.status != HTTPStatus.OK:
            headers["Connection"] = "close"  # the request's body may be unread
        self.send_response(reply.status)
        for name, value in (headers | _HEADERS).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(reply.content)

    do_POST = do_GET

    def log_message(self, format: str, *arguments: Any) -> None:
        log.debug(format, *arguments)

    def _reply(self, route: str, parameters: dict[str, list[str]]) -> Reply:
        if not self._is_own_page(route):
            return _refusal(HTTPStatus.FORBIDDEN, f"Open {self.server.url} in a browser on this computer.")
        try:
            return self._post(route) if self.command == "POST" else self._get(route, parameters)
        except LookupError as error:
            return _refusal(HTTPStatus.NOT_FOUND, str(error))
        except duckdb.Error as error:
            return _refusal(
                HTTPStatus.BAD_REQUEST, str(explained(error, self.server.service.gallery.columns))
            )
        except (UsageError, msgspec.DecodeError) as error:
            return _refusal(HTTPStatus.BAD_REQUEST, str(error))
        except (ArchiveLatticeError, OSError) as error:
            return _refusal(HTTPStatus.CONFLICT, str(error))
        except Exception as error:
            log.exception("%s failed", route)
            return _refusal(HTTPStatus.INTERNAL_SERVER_ERROR, f"Something went wrong: {error}")

    def _is_own_page(self, route: str) -> bool:
        host, origin = self.headers.get("Host", ""), self.headers.get("Origin")
        is_foreign = self.headers.get("Sec-Fetch-Site") in ("cross-site", "same-site")
        if not _OWN_HOST.fullmatch(host) or (
            is_foreign and route != "index.html"
        ):  # a link to the page is fine
            return False
        return origin == f"http://{host}" or (origin is None and self.command == "GET")

    def _get(self, route: str, parameters: dict[str, list[str]]) -> Reply:
        service = self.server.service

        def taken(name: str, default: str = "") -> Any:
            return parameters.pop(name, [default])[0]

        match route:
            case "api/about":
                service.refresh()
                return _json(service.gallery.about())
            case "api/search":
                service.refresh()
                sort, (offset,) = taken("sort", "path"), _whole_numbers(taken("offset", "0"), 1)
                return _json(service.gallery.search(choices_of(parameters), sort, offset))
            case "api/counts":
                return _json(service.gallery.counts(choices_of(parameters)))
            case "api/details":
                return _json(service.details(taken("path")))
            case "api/similar":
                return _json(service.similar(taken("path"), taken("by", "design")))
            case "api/problems":
                return _json(service.problems())
            case "thumbnail" | "preview":
                return Reply(service.stored_picture(taken("path"), route), "image/jpeg")
            case "large":
                region = Box(*_whole_numbers(taken("region"), 4)) if "region" in parameters else None
                return Reply(service.large_picture(taken("path"), region), "image/jpeg")
            case "tile":
                return Reply(service.tile(taken("path")), "image/png")
        if route not in self.server.files:
            raise LookupError("There is no such page.")
        return Reply(self.server.files[route], f"{_TEXT_TYPES[PurePosixPath(route).suffix]}; charset=utf-8")

    def _post(self, route: str) -> Reply:
        (length,) = _whole_numbers(self.headers.get("Content-Length", ""), 1)
        if length > LARGEST_UPLOAD:
            raise UsageError(
                f"That file is over {LARGEST_UPLOAD >> 20} MB. Use `archive-lattice similar` for it."
            )
        match route:
            case "api/review":
                decision = msgspec.json.decode(self.rfile.read(length), type=Decision)
                return _json(self.server.service.decide(decision))
            case "api/pictures":
                wanted = msgspec.json.decode(self.rfile.read(length), type=Wanted)
                return _json(self.server.service.stored_pictures(wanted))
            case "api/similar":
                return _json(self.server.service.similar_to_file(self.rfile.read(length)))
        raise LookupError("There is no such page.")


def _whole_numbers(text: str, count: int) -> list[int]:
    if not re.fullmatch(",".join([r"[0-9]{1,12}"] * count), text):
        raise UsageError(f"Expected {count} whole number(s), not {text!r}.")
    return [int(number) for number in text.split(",")]


def _json(value: object) -> Reply:
    return Reply(msgspec.json.encode(value), "application/json")


def _refusal(status: HTTPStatus, message: str) -> Reply:
    return _json({"error": message})._replace(status=status)
