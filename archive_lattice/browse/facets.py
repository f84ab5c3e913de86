"""What the page counts beside the grid: the filters' values, folders, metadata and a histogram."""

import math
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from duckdb import DuckDBPyConnection

from archive_lattice.design.layout import EQUIVALENT_LAYOUTS
from archive_lattice.query.filters import BY_NAME, COLOURS, LAYOUT, Choices, Columns, Size, Where
from archive_lattice.query.sql import identifier, literal

HISTOGRAM_BINS = 28
MOST_VALUES = 200  # A facet lists at most this many values, and a column with more is not made a facet.
MOST_METADATA_FACETS = 6

_COLOUR_BITS = {name: 1 << place for place, name in enumerate(COLOURS)}
_HAS_COLOURS = (f"{bit} * list_contains(_colour, '{name}')::INTEGER" for name, bit in _COLOUR_BITS.items())
TALLIED_COLUMNS = (
    f"{' + '.join(_HAS_COLOURS)} AS _colour_bits, nullif(split_part(_folder, '/', 1), _folder) AS _top_folder"
)
"""SQL on the filters' fields, for what would be slow to work out at every count."""


@dataclass(frozen=True)
class Facet:
    """Counts the values of a filter's field."""

    key: str
    column: str | None = None
    """The column that is counted, if this is a facet of the metadata."""

    def others(self, choices: Choices) -> Choices:
        """The choices to count under. Its own are left out, so that its alternatives stay in view."""
        return {name: values for name, values in choices.items() if name != self.key}

    def tally(self, choices: Choices) -> str:
        """A SQL aggregate: the map from value to count."""
        return f"histogram(_{self.key})"

    def ranked(self, tally: dict[Any, int] | None) -> list[tuple[Any, int]]:
        """The values and their counts, commonest first."""
        counts = [(value, count) for value, count in (tally or {}).items() if count]
        return sorted(counts, key=lambda pair: (-pair[1], pair[0]))[:MOST_VALUES]


class LayoutFacet(Facet):
    """A half-drop and a brick are one choice on the page, so they are counted together."""

    def others(self, choices: Choices) -> Choices:
        others = super().others(choices)
        if not any(isinstance(BY_NAME[name], Size) for name in choices):
            return others
        # Sizes are measured as the chosen layout quotes them, so each layout is counted as if it were chosen.
        chosen = [name for name in LAYOUT.chosen(choices.get(self.key, ())) if name in EQUIVALENT_LAYOUTS]
        unambiguous = [name for name in LAYOUT.options if name not in EQUIVALENT_LAYOUTS]
        return {**others, self.key: [*(chosen or ["half_drop"]), *unambiguous]}

    def tally(self, choices: Choices) -> str:
        return "histogram(if(_layout = 'brick', 'half_drop', _layout))"


class ColourFacet(Facet):
    def others(self, choices: Choices) -> Choices:
        return choices  # A second colour narrows the search.

    def tally(self, choices: Choices) -> str:
        counts = (f"'{name}': count_if(_colour_bits & {bit} > 0)" for name, bit in _COLOUR_BITS.items())
        return f"MAP {{{', '.join(counts)}}}"


class FolderFacet(Facet):
    """The folders directly inside the chosen one."""

    def others(self, choices: Choices) -> Choices:
        return choices

    def tally(self, choices: Choices) -> str:
        chosen = (choices.get(self.key) or [""])[0].removeprefix("./").strip("/")
        if not chosen:
            return "histogram(_top_folder)"
        parent = f"nfc_normalize({literal(f'{chosen}/')})"
        rest = f"substr(_folder, length({parent}) + 1)"
        return f"histogram({parent} || split_part({rest}, '/', 1)) FILTER (contains({rest}, '/'))"


@dataclass(frozen=True)
class MetadataFacet(Facet):
    """The filter ignores case, so values that differ only in case are counted as one."""

    spellings: Mapping[str, str] = field(default_factory=dict)
    """The commonest spelling of each value."""

    def others(self, choices: Choices) -> Choices:
        where = [text for text in choices.get("where", ()) if Where.parsed(text)[:2] != (self.column, "=")]
        return {**choices, "where": where}

    def tally(self, choices: Choices) -> str:
        return f"histogram({identifier(self.column or '')})"

    def ranked(self, tally: dict[Any, int] | None) -> list[tuple[Any, int]]:
        merged: Counter[str] = Counter()
        for value, count in (tally or {}).items():
            merged[self.spellings[value]] += count
        return super().ranked(merged)


@dataclass(frozen=True)
class Histogram(Facet):
    """Counts the BIC ratios in each bin, by the bin's number. The first and last bins are open-ended."""

    edges: tuple[float, ...] = ()

    def others(self, choices: Choices) -> Choices:
        return {name: values for name, values in choices.items() if not name.endswith(self.key)}

    def tally(self, choices: Choices) -> str:
        # DuckDB's bins hold their upper edge, and ours their lower, so it is given the negatives.
        return f"histogram(-bic_ratio, {self._bounds()[:0:-1]}::DOUBLE[])"

    def ranked(self, tally: dict[Any, int] | None) -> list[tuple[Any, int]]:
        bounds = self._bounds()
        return super().ranked({bounds.index(bound): count for bound, count in (tally or {}).items() if count})

    def _bounds(self) -> list[float]:
        return [math.inf, *(-edge for edge in self.edges[1:-1])]


def facets_of(connection: DuckDBPyConnection, columns: Columns, edges: list[float]) -> list[Facet]:
    """The facets of the table `gallery`."""
    return [
        *map(Facet, ("kind", "lattice_class", "wallpaper_group", "mirror", "review")),
        LayoutFacet("layout"),
        ColourFacet("colour"),
        FolderFacet("folder"),
        Histogram("bic_ratio", edges=tuple(edges)),
        *(
            MetadataFacet(f"where {name}", name, _spellings(connection, name))
            for name in _categories(connection, columns)
        ),
    ]


def histogram_edges(connection: DuckDBPyConnection) -> list[float]:
    """The edges of the bins, evenly spaced in the logarithm over all but the extreme ratios.

    One edge is 1, where the verdict turns.
    """
    ((extremes,),) = connection.execute(
        "SELECT quantile_disc(ln(bic_ratio), [0.01, 0.99]) FROM gallery "
        "WHERE bic_ratio > 0 AND isfinite(bic_ratio)"
    ).fetchall()
    if extremes is None:
        return []
    low, high = min(extremes[0], 0), max(extremes[1], 0)
    step = max((high - low) / HISTOGRAM_BINS, 0.002)
    steps = range(math.ceil(low / step) - 1, math.floor(high / step) + 2)
    return sorted({round(math.exp(number * step), 3) for number in steps})


def _spellings(connection: DuckDBPyConnection, column: str) -> dict[str, str]:
    values = f"SELECT {identifier(column)} AS value, count(*) AS uses FROM gallery GROUP BY ALL"
    commonest = "first(value) OVER (PARTITION BY lower(value) ORDER BY uses DESC, value)"
    return dict(connection.execute(f"SELECT value, {commonest} FROM ({values})").fetchall())


def _categories(connection: DuckDBPyConnection, columns: Columns) -> list[str]:
    """The metadata columns whose values are shared by many images, fewest values first."""
    sizes = {}
    for name in columns.metadata:
        sample = f"SELECT {identifier(name)} AS value FROM gallery USING SAMPLE 5000 (reservoir, 1)"
        sql = f"SELECT count(DISTINCT value), count(value) FROM ({sample})"
        ((distinct, filled),) = connection.execute(sql).fetchall()
        if 1 < distinct <= min(MOST_VALUES, filled / 3):
            sizes[name] = distinct
    return sorted(sizes, key=sizes.__getitem__)[:MOST_METADATA_FACETS]
