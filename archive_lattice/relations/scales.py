"""Each image's true scale. A scale belongs to one picture, and reaches others only through their geometry."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from archive_lattice.catalogue.schema import BOX_COLUMNS
from archive_lattice.records.scale import SOURCES, Scale, Scales
from archive_lattice.records.units import CM_PER_INCH
from archive_lattice.relations.groups import Groups
from archive_lattice.relations.holdings import Holdings
from archive_lattice.relations.measures import Measures
from archive_lattice.relations.objects import View

# Two scales of one picture agree if they differ by no more than this share.
AGREEMENT = 0.01
# The outline must have the record's shape to within this share. Fringes and rounding account for that much.
SHAPE_TOLERANCE = 0.05
# An object is wholly in view if there is backdrop all round it, of this share of the image's longer side.
LEAST_MARGIN = 0.005
# A view is compared with at most this many scaled views of its object.
VIEWS_TRIED = 3


class Scaling(NamedTuple):
    scales: dict[int, Scale]
    """By the image's place in the holdings."""
    doubtful: list[int]
    """An image of each record whose scale could be that of several different pictures, and so is not used."""


def find_scales(
    holdings: Holdings,
    groups: Groups,
    measures: Measures,
    *,
    stated: Scales,
    facts: pa.Table,
    rulers: dict[int, float],
) -> Scaling:
    """Work out the scale of every image that has one.

    Parameters
    ----------
    holdings, groups, measures
        The images, how they belong together, and their geometry.
    stated
        The scales that the settings give, and the records that describe one file each.
    facts
        What the records say, as a table of FACTS with the `place` of each image.
    rulers
        The pixels per inch that curators have measured, by the image's place.
    """
    images = _Images(holdings, groups)
    if stated:
        rows = enumerate(zip(holdings.paths, holdings.table["dpi"].to_pylist(), strict=True))
        images.scales = {place: scale for place, row in rows if (scale := stated.of(*row))}
    facts = facts.filter(pc.field("place") >= 0)
    doubtful = images.take_shared_records(facts)
    images.scales |= {place: Scale(ppi, "ruler") for place, ppi in rulers.items()}
    images.carry(measures)
    if images.take_dimensions(facts, measures):
        images.carry(measures)
    return Scaling(images.scales, [place for place in doubtful if place not in images.scales])


class _Images:
    """The scales so far, and the steps that add to them."""

    def __init__(self, holdings: Holdings, groups: Groups) -> None:
        self.scales: dict[int, Scale] = {}
        self._holdings, self._groups, self._dpi = holdings, groups, holdings["dpi"]
        self._sides = np.maximum(holdings["width"], holdings["height"]).astype(float)

    def take_shared_records(self, facts: pa.Table) -> list[int]:
        """Give a record's scale to its one main picture. Returns an image of each record that has none."""
        records, doubtful = defaultdict(list), []
        scaled = facts.select(["record", "ppi", "place"]).drop_null().to_pydict()
        for record, ppi, place in zip(*scaled.values(), strict=True):
            records[record, ppi].append(place)
        for (_, ppi), places in records.items():
            if len(places) == 1:
                continue
            whole = [place for place in places if self._groups.views[place] <= View.UNNAMED] or places
            # Of several whole views, the one whose file states the same resolution is the one meant.
            stating = [place for place in whole if abs(self._dpi[place] / ppi - 1) <= AGREEMENT]
            meant = next((some for some in (whole, stating) if len(self._pictures(some)) == 1), None)
            if meant:
                self.scales[max(meant, key=self._sides.__getitem__)] = Scale(ppi, "record")
            else:
                doubtful.append(places[0])
        return doubtful

    def take_dimensions(self, facts: pa.Table, measures: Measures) -> bool:
        """Scale the images that show a whole object of their record's shape. Returns whether any do."""
        sized = facts.select(["place", "longer_cm", "shorter_cm"]).drop_null()
        places, *sides = (column.to_numpy() for column in sized.columns)
        pictures, centimetres = self._groups.best_copy[places], np.column_stack(sides)
        is_wanted = ~np.isin(places, list(self.scales)) & (self._groups.views[places] != View.DETAIL)
        is_wanted &= self._could_be_whole(pictures, centimetres)
        sizes = dict(zip(pictures[is_wanted].tolist(), centimetres[is_wanted], strict=True))
        before = len(self.scales)
        for place, outline in measures.outlines(self._holdings, list(sizes)).items():
            along, across = np.multiply(outline, self._sides[place]) / sizes[place] * CM_PER_INCH
            if abs(along / across - 1) <= SHAPE_TOLERANCE:
                # The longer side counts for more, since a pixel of error is less of it.
                self.scales[place] = Scale(float(np.average((along, across), weights=outline)), "dimensions")
        return len(self.scales) > before

    def carry(self, measures: Measures) -> None:
        """Carry the scales to copies, to the object's other views, and to those views' copies."""
        if not self.scales:
            return
        self._carry_to_copies()
        best_copy, main_view = self._groups.best_copy, self._groups.main_view
        scaled, pictures = defaultdict(list), np.unique(best_copy).tolist()
        for place in sorted(set(pictures) & self.scales.keys(), key=self._trust):
            if self.scales[place].source != "view":  # Errors would add up along a chain of views.
                scaled[main_view[place]].append(place)
        unscaled = (place for place in pictures if place not in self.scales)
        pairs = [(place, other) for place in unscaled for other in scaled[main_view[place]][:VIEWS_TRIED]]
        for (place, other), extent in measures.extents(self._holdings, pairs).items():
            self.scales.setdefault(place, Scale(self._ppi_from(other, place) / extent, "view"))
        self._carry_to_copies()

    def _could_be_whole(self, places: np.ndarray, sizes: np.ndarray) -> np.ndarray:
        """Which images have one cloth with backdrop all round it, in a box that suits its size (n, 2)."""
        x, y, across, down, width, height = (
            self._holdings[name][places] for name in (*BOX_COLUMNS, "width", "height")
        )
        has_margin = (
            np.min([x, y, width - x - across, height - y - down], axis=0)
            >= LEAST_MARGIN * self._sides[places]
        )
        # A cloth that lies askew has a squarer box than its own shape, but never a longer one.
        is_squat = (
            np.maximum(across / down, down / across) <= (1 + 2 * SHAPE_TOLERANCE) * sizes[:, 0] / sizes[:, 1]
        )
        return has_margin & is_squat & ~np.isin(places, self._holdings.pages)

    def _carry_to_copies(self) -> None:
        best_copy, origins = self._groups.best_copy, dict[int, int]()
        for place in sorted(self.scales, key=self._trust):
            origins.setdefault(best_copy[place], place)
        for place in np.flatnonzero(np.isin(best_copy, list(origins))).tolist():
            origin, own = origins[best_copy[place]], self.scales.get(place)
            ppi, original = self._ppi_from(origin, place), self.scales[origin]
            # A smaller copy keeps its master's DPI, or lies in its folder, but cannot have its scale.
            is_contradicted = own and (own.ppi == original.ppi or own.source != original.source)
            if not own or (is_contradicted and abs(own.ppi / ppi - 1) > AGREEMENT):
                self.scales[place] = Scale(ppi, "duplicate")

    def _ppi_from(self, origin: int, place: int) -> float:
        """The scale of an image if it shows as much cloth along its longer side as a scaled one does."""
        return float(self.scales[origin].ppi * self._sides[place] / self._sides[origin])

    def _trust(self, place: int) -> tuple[int, float, int]:
        """A key that sorts the most trusted scale first, and among equals that of the largest image."""
        return SOURCES.index(self.scales[place].source), -self._sides[place], self._groups.view_order[place]

    def _pictures(self, places: list[int]) -> set[int]:
        return {self._groups.best_copy[place] for place in places}
