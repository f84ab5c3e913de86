"""All that groups and scales depend on besides the rows: links, records and curators' decisions."""

from collections import defaultdict

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from archive_lattice.catalogue.boxes import box_of
from archive_lattice.curation.arrangements import Arrangement, Identity
from archive_lattice.curation.rulings import SAME_PIECE
from archive_lattice.lattice.geometry import Box
from archive_lattice.records.facts import FACTS
from archive_lattice.relations.clusters import Clusters
from archive_lattice.relations.digests import digest, digests, places_in
from archive_lattice.relations.entries import Entries, locations_of, name_digests
from archive_lattice.relations.files import read_table
from archive_lattice.relations.holdings import Holdings
from archive_lattice.relations.links import Links
from archive_lattice.relations.partition import Regrouping


class Ties:
    """Each tie is kept by the positions of its entries, and given out by their places in some holdings."""

    def __init__(self, entries: Entries, links: Links, arrangements: list[Arrangement]) -> None:
        self._entries, self._links = entries, links
        self._regroupings, self._rulers = _placed(arrangements, entries)
        self._facts = read_table(entries.out_folder.facts, FACTS)
        self._described = places_in(locations_of(self._facts["path"]), entries["location"])

    def add_to(self, clusters: Clusters, reviews: dict[str, int]) -> None:
        """Tie and mark the entries. `reviews` has the number of the last decision about each `image_hash`."""
        entries, keys = self._entries, self._entries["picture"]
        for kind, pairs in enumerate(self._links):
            clusters.tie(pairs)
            clusters.mark(pairs[:, 0], kind, keys[pairs[:, 1]])
        decided = [
            (position, images[0], digest((number, kind, action, order)))
            for number, (kind, action, images) in enumerate(self._regroupings)
            for order, position in enumerate(images)
        ]
        positions, firsts, marks = np.array(decided, np.int64).reshape(-1, 3).T
        clusters.tie(np.column_stack([positions, firsts]))
        clusters.mark(positions, marks)
        clusters.mark(np.fromiter(self._rulers, int), np.fromiter(self._rulers.values(), float))
        reviewed = places_in(digests(pa.array(reviews, pa.string())), entries["content"])
        clusters.mark(reviewed[reviewed >= 0], np.fromiter(reviews.values(), int)[reviewed >= 0])
        self._add_names_and_records(clusters)

    def links_within(self, holdings: Holdings) -> Links:
        places = map(holdings.places_of, self._links)
        return Links(*(pairs[pairs[:, 0] >= 0] for pairs in places))

    def regroupings_within(self, holdings: Holdings) -> list[Regrouping]:
        places = dict(zip(holdings.positions.tolist(), range(len(holdings.positions)), strict=True))
        return [
            decision._replace(images=[places[position] for position in decision.images])
            for decision in self._regroupings
            if decision.images[0] in places
        ]

    def rulers_within(self, holdings: Holdings) -> dict[int, float]:
        places = holdings.places_of(np.fromiter(self._rulers, int)).tolist()
        return {place: ppi for place, ppi in zip(places, self._rulers.values(), strict=True) if place >= 0}

    def facts_within(self, holdings: Holdings) -> pa.Table:
        """The FACTS of the images' records, with each file's `place`, which is -1 if it has no pixels."""
        places, records = holdings.places_of(self._described), self._facts["record"]
        is_wanted = pc.is_in(records, records.filter(places >= 0))
        return self._facts.append_column("place", pa.array(places)).filter(is_wanted)

    def _add_names_and_records(self, clusters: Clusters) -> None:
        entries, facts, is_held = self._entries, self._facts, self._described >= 0
        described, records = self._described[is_held], facts["record"].to_numpy()
        firsts = places_in(records, records)
        # A record's number is no mark, since a row that is added to the spreadsheet changes all that follow.
        sizes = (facts[name].to_numpy() for name in ("ppi", "longer_cm", "shorter_cm"))
        marks = (np.bincount(firsts)[firsts], digests(facts["object"]), *sizes)
        clusters.mark(described, *(values[is_held] for values in marks))
        clusters.tie_equals(described, records[is_held])
        # An image's object is named by its record, or else by its number, or else by the start of its path.
        names, is_named = entries["number"].copy(), is_held & facts["object"].is_valid().to_numpy()
        names[self._described[is_named]] = name_digests(facts["object"])[is_named]
        for values in names, entries["start"]:
            clusters.tie_equals(np.arange(len(entries)), values)


def _placed(arrangements: list[Arrangement], entries: Entries) -> tuple[list[Regrouping], dict[int, float]]:
    """The curators' regroupings and rulers, for those of their images that are still held."""
    identities = list({image for arrangement in arrangements for image in arrangement.images})
    by_pixels, by_file = (
        places_in(
            digests(pa.array([getattr(image, name) for image in identities], pa.string())), entries[column]
        )
        for name, column in (("image_hash", "content"), ("sha256", "file"))
    )
    found = dict(zip(identities, np.where(by_pixels >= 0, by_pixels, by_file).tolist(), strict=True))
    pieces = _pieces_named({image: page for image, page in found.items() if image.box and page >= 0}, entries)
    regroupings, rulers = [], dict[int, float | None]()
    for arrangement in arrangements:
        # Only a family is a piece's own. Its copies, its object and its scale are its page's.
        named = pieces if arrangement.kind == "family" else {}
        images = [
            position for image in arrangement.images if (position := named.get(image, found[image])) >= 0
        ]
        if arrangement.action == "ruler":
            rulers |= dict.fromkeys(images, arrangement.ppi)
        elif images and arrangement.kind:
            regroupings.append(Regrouping(arrangement.kind, arrangement.action, images))
    return regroupings, {position: ppi for position, ppi in rulers.items() if ppi}


def _pieces_named(pages: dict[Identity, int], entries: Entries) -> dict[Identity, int]:
    """The entry of the piece that now lies in each identity's box, or -1."""
    on_pages = np.flatnonzero(np.isin(entries.images, list(pages.values())) & (entries["piece"] > 0))
    boxes: dict[int, dict[int, Box]] = defaultdict(dict)
    for entry, row in entries.read(on_pages, []):
        boxes[entries.images[entry]][entry] = box_of("cloth", row)
    found = dict.fromkeys(pages, -1)
    for image, page in pages.items():
        for entry, box in boxes[page].items():
            if image.box and box.overlap(Box(*image.box)) > SAME_PIECE:
                found[image] = entry
    return found
