"""Which request asks the service for what."""

import re
from collections.abc import Callable
from http import HTTPStatus
from typing import Any, NamedTuple

import duckdb
import msgspec

from archive_lattice.browse.live.changes import Change, arrange
from archive_lattice.browse.live.editions import Edition
from archive_lattice.browse.live.service import Service, Verdict, Wanted
from archive_lattice.errors import UsageError
from archive_lattice.lattice.geometry import Box
from archive_lattice.query.database import explained
from archive_lattice.query.filters import choices_of


class Reply(NamedTuple):
    content: bytes
    type: str
    status: HTTPStatus = HTTPStatus.OK


class Request(NamedTuple):
    method: str
    route: str
    parameters: dict[str, list[str]]
    read_body: Callable[[], bytes]

    def take(self, name: str, default: str = "") -> Any:
        """Remove a parameter and return it. Those that are left over are filters."""
        return self.parameters.pop(name, [default])[0]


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
    gallery, path, sort = edition.gallery, request.take("path"), request.take("sort", "path")
    by_object = request.take("each") == "object"
    match request.method, request.route:
        case "GET", "api/search":
            after = request.take("after")
            return as_json(gallery.search(choices_of(request.parameters), sort, after, by_object=by_object))
        case "GET", "api/place":
            return as_json(gallery.place(choices_of(request.parameters), sort, path, by_object=by_object))
        case "GET", "api/counts":
            return as_json(gallery.counts(choices_of(request.parameters)))
        case "GET", "api/details":
            return as_json(service.details(edition, path))
        case "GET", "api/similar":
            return as_json(service.similar(edition, path, request.take("by", "design")))
        case "GET", "api/problems":
            return as_json(edition.problems())
        case "GET", "thumbnail" | "preview" as column:
            return Reply(service.small_picture(edition, path, column), "image/jpeg")
        case "GET", "large":
            region = Box(*whole_numbers(text, 4)) if (text := request.take("region")) else None
            return Reply(service.large_picture(edition, path, region), "image/jpeg")
        case "GET", "tile":
            return Reply(service.tile(edition, path), "image/png")
        case "POST", "api/review":
            return as_json(service.decide(edition, msgspec.json.decode(request.read_body(), type=Verdict)))
        case "POST", "api/arrange":
            return as_json(arrange(gallery, msgspec.json.decode(request.read_body(), type=Change)))
        case "POST", "api/pictures":
            return as_json(
                service.small_pictures(edition, msgspec.json.decode(request.read_body(), type=Wanted))
            )
        case "POST", "api/similar":
            return as_json(service.similar_to_file(edition, request.read_body()))
    raise LookupError("There is no such page.")


def whole_numbers(text: str, count: int) -> list[int]:
    """Exactly `count` numbers that have commas between them."""
    if not re.fullmatch(",".join([r"[0-9]{1,12}"] * count), text):
        raise UsageError(f"Expected {count} whole number(s), not {text!r}.")
    return [int(number) for number in text.split(",")]


def as_json(value: object) -> Reply:
    return Reply(msgspec.json.encode(value), "application/json")
