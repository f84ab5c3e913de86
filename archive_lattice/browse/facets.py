"""What the page counts beside the grid: the filters' values, folders, metadata and a histogram."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from duckdb import DuckDBPyConnection

from archive_lattice.browse.arrays import Arrays, Cards
from archive_lattice.design.layout import EQUIVALENT_LAYOUTS
from archive_lattice.query.columns import Columns
from archive_lattice.query.filters import BY_NAME, COLOURS, LAYOUT, Choices, Size, Where
from archive_lattice.query.sql import identifier, literal

HISTOGRAM_BINS = 28
MOST_VALUES = 200  # A facet lists at most this many values, and a column with more is not made a facet.
MOST_METADATA_FACETS = 6


@dataclass(frozen=True)
class Facet:
    """Counts the cards that each value of a filter's field would show."""

    key: str
    column: str | None = None
    """The column that is counted, if this is a facet of the metadata."""

    def others(self, choices: Choices) -> Choices:
        """The choices to count under. Its own are left out, so that its alternatives stay in view."""
        return {name: values for name, values in choices.items() if name != self.key}

    def expression(self, choices: Choices) -> str:
        """The SQL for the value under which a row is counted."""
        return f"_{self.key}"

    def counts(self, arrays: Arrays, cards: Cards, choices: Choices) -> list[tuple[Any, int]]:
        """The values and their counts, commonest first."""
        field = arrays.field(self.expression(choices))
        values = field.values
        counts = cards.count_by(field.codes, len(values))
        commonest = np.argsort(-counts, kind="stable")[: MOST_VALUES + 1].tolist()  # One may be null.
        return _ranked((values[place], int(counts[place])) for place in commonest)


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

    def expression(self, choices: Choices) -> str:
        return "if(_layout = 'brick', 'half_drop', _layout)"


class ColourFacet(Facet):
    """A cloth has several colours, so its value has a bit for each."""

    def others(self, choices: Choices) -> Choices:
        return choices  # A second colour narrows the search.

    def expression(self, choices: Choices) -> str:
        bits = (f"{1 << bit} * list_contains(_colour, '{name}')::INTEGER" for bit, name in enumerate(COLOURS))
        return f"coalesce({' + '.join(bits)}, 0)"

    def counts(self, arrays: Arrays, cards: Cards, choices: Choices) -> list[tuple[Any, int]]:
        field = arrays.field(self.expression(choices))
        counts = np.bincount(cards.united(np.array(field.values, np.int32).take(field.codes)))
        sets = np.arange(len(counts))
        return _ranked((name, int(counts[sets >> bit & 1 > 0].sum())) for bit, name in enumerate(COLOURS))


class FolderFacet(Facet):
    """The folders directly inside the chosen one."""

    def others(self, choices: Choices) -> Choices:
        return choices

    def expression(self, choices: Choices) -> str:
        chosen = (choices.get(self.key) or [""])[0].removeprefix("./").strip("/")
        parent = f"nfc_normalize({literal(chosen and f'{chosen}/')})"
        rest = f"substr(_folder, length({parent}) + 1)"
        child = f"if(contains({rest}, '/'), {parent} || split_part({rest}, '/', 1), NULL)"
        return f"if(starts_with(_folder, {parent}), {child}, NULL)"


@dataclass(frozen=True)
class MetadataFacet(Facet):
    """The filter ignores case, so values that differ only in case are counted as one."""

    spellings: Mapping[str, str] = field(default_factory=dict)
    """The commonest spelling of each value, by the value in small letters."""

    def others(self, choices: Choices) -> Choices:
        where = [text for text in choices.get("where", ()) if Where.parsed(text)[:2] != (self.column, "=")]
        return {**choices, "where": where}

    def expression(self, choices: Choices) -> str:
        return f"lower({identifier(self.column or '')})"

    def counts(self, arrays: Arrays, cards: Cards, choices: Choices) -> list[tuple[Any, int]]:
        return _ranked(
            (self.spellings[value], count) for value, count in super().counts(arrays, cards, choices)
        )


@dataclass(frozen=True)
class Histogram(Facet):
    """Counts the BIC ratios in each bin, by the bin's number. The first and last bins are open-ended."""

    edges: tuple[float, ...] = ()

    def others(self, choices: Choices) -> Choices:
        return {name: values for name, values in choices.items() if not name.endswith(self.key)}

    def expression(self, choices: Choices) -> str:
        passed = (f"(bic_ratio >= '{edge}'::DOUBLE)::INTEGER" for edge in self.edges[1:-1])
        return " + ".join(["if(bic_ratio IS NULL, NULL, 0)", *passed])


def _ranked(counts: Iterable[tuple[Any, int]]) -> list[tuple[Any, int]]:
    found = [(value, count) for value, count in counts if count and value is not None]
    return sorted(found, key=lambda pair: (-pair[1], pair[0]))[:MOST_VALUES]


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
    commonest = "first(value ORDER BY uses DESC, value)"
    return dict(connection.execute(f"SELECT lower(value), {commonest} FROM ({values}) GROUP BY 1").fetchall())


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
