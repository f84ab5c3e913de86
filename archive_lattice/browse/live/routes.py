"""Which request asks the service for what."""

import json
import re
from collections.abc import Callable
from http import HTTPStatus
from typing import Any, NamedTuple, TypeVar

import duckdb
import msgspec

from archive_lattice.browse.gallery import Listing
from archive_lattice.browse.live.changes import Change, arrange
from archive_lattice.browse.live.editions import Edition
from archive_lattice.browse.live.queue import Turn, hold, offer
from archive_lattice.browse.live.service import Service, Verdict, Wanted
from archive_lattice.errors import UsageError
from archive_lattice.lattice.geometry import Box
from archive_lattice.query.database import explained
from archive_lattice.query.filters import choices_of

Shape = TypeVar("Shape")


class Reply(NamedTuple):
    content: bytes
    type: str
    status: HTTPStatus = HTTPStatus.OK
    description: str = ""
    """ASCII that goes with a picture, as the header X-Description."""


class Request(NamedTuple):
    method: str
    route: str
    parameters: dict[str, list[str]]
    read_body: Callable[[], bytes]

    def take(self, name: str, default: str = "") -> Any:
        """Remove a parameter and return it. Those that are left over are filters."""
        return self.parameters.pop(name, [default])[0]

    def body(self, shape: type[Shape]) -> Shape:
        return msgspec.json.decode(self.read_body(), type=shape)


def answer(service: Service, request: Request) -> Reply:
    """The reply to a request. One that names no edition is answered from the newest."""
    name = request.take("edition")
    match request.method, request.route:
        case "GET", "api/about":
            return as_json(service.about())
        case "GET", "api/news":
            return as_json(service.news(name, *whole_numbers(request.take("since", "0"), 1)))
    edition = service.editions.named(name) if name else service.editions.newest()
    try:
        return _answer_from(edition, service, request)
    except duckdb.Error as error:
        raise UsageError(str(explained(error, edition.gallery.columns))) from error


def _answer_from(edition: Edition, service: Service, request: Request) -> Reply:
    gallery, id = edition.gallery, request.take("id")
    match request.method, request.route:
        case "GET", "api/search":
            return as_json(gallery.search(_listing(request), id))
        case "GET", "api/place":
            return as_json(gallery.place(_listing(request), id))
        case "GET", "api/counts":
            return as_json(gallery.counts(_listing(request)))
        case "GET", "api/omissions":
            return as_json(gallery.omissions(_listing(request)))
        case "GET", "api/details":
            return as_json(service.details(edition, id))
        case "GET", "api/similar":
            return as_json(service.similar(edition, id, request.take("by", "design")))
        case "GET", "api/problems":
            return as_json(edition.problems())
        case "GET", "thumbnail" | "preview" | "page" as column:
            return Reply(service.small_picture(edition, id, column), "image/jpeg")
        case "GET", "large":
            region = Box(*whole_numbers(text, 4)) if (text := request.take("region")) else None
            return Reply(service.large_picture(edition, id, region), "image/jpeg")
        case "GET", "tile":
            png, laying = service.tile(edition, id)
            return Reply(png, "image/png", description=json.dumps(laying))
        case "POST", "api/review":
            return as_json(service.decide(edition, request.body(Verdict)))
        case "POST", "api/offer":
            return as_json(offer(gallery, _listing(request), request.body(Turn)))
        case "POST", "api/hold":
            return as_json(hold(gallery, request.body(Turn)))
        case "POST", "api/arrange":
            return as_json(arrange(gallery, request.body(Change)))
        case "POST", "api/pictures":
            return as_json(service.small_pictures(edition, request.body(Wanted)))
        case "POST", "api/similar":
            return as_json(service.similar_to_file(edition, request.read_body()))
    raise LookupError("There is no such page.")


def _listing(request: Request) -> Listing:
    sort, each, shows = request.take("sort", "path"), request.take("each"), request.take("shows")
    return Listing(choices_of(request.parameters), sort, each == "object", shows)


def whole_numbers(text: str, count: int) -> list[int]:
    """Exactly `count` numbers that have commas between them."""
    if not re.fullmatch(",".join([r"[0-9]{1,12}"] * count), text):
        raise UsageError(f"Expected {count} whole number(s), not {text!r}.")
    return [int(number) for number in text.split(",")]


def as_json(value: object) -> Reply:
    return Reply(msgspec.json.encode(value), "application/json")
