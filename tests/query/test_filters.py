from typing import get_args

import pytest

from archive_lattice.design.layout import LayoutName
from archive_lattice.query import hues
from archive_lattice.query.colour_names import COLOURS
from archive_lattice.query.filters import BY_NAME
from archive_lattice.query.sql import QueryError
from tests.sampler import handmade


def inks(**shares):
    return [{"hex": f"#{name[1:]}", "share": share} for name, share in shares.items()]


def repeat(layout, width, height, *, per_cm=None):
    sizes = {"repeat_width_px": width, "repeat_height_px": height}
    if per_cm:
        sizes |= {"repeat_width_cm": width / per_cm, "repeat_height_cm": height / per_cm}
    return {"kind": "regular", "repeat_layout": layout, **sizes}


ROWS = [
    {"path": "a/half", **repeat("half_drop", 100, 160, per_cm=10), "bic_ratio": 1.5, "confidence": 0.9}
    | {"lattice_class": "centred", "wallpaper_group": "cm", "is_mirror_repeat": True, "width": 100}
    | {"colours": inks(_1d3157=0.6, _f6f3ea=0.38, _a8322d=0.02)},
    {"path": "a/b/brick", **repeat("brick", 300, 50, per_cm=10), "bic_ratio": 1.1, "confidence": 0.2}
    | {"is_mirror_repeat": False, "colours": inks(_a8322d=0.5, _7399cc=0.5), "corrected": True},
    {"path": "ab/it's", **repeat("straight", 400, 400), "bic_ratio": 2.0, "review": "confirmed"},
    {"path": "stripe", **repeat("stripe", 30, None), "kind": "one_way", "bic_ratio": 0.9},
    {"path": "gone", **repeat("straight", 10, 10), "status": "missing"},
    {"path": r"caf\xE9/failed", "status": "failed"},
]
RECORDS = [
    {"path": "a/half", "maker": "Morris & Co.", "date": "1883", "object_title": "Églantine 100%"},
    {"path": "a/b/brick", "maker": "Liberty", "date": "950", "object_title": "Wall"},
    {"path": "stripe", "maker": "liberty", "date": "c. 1900", "object_title": None},
]


@pytest.fixture(scope="module")
def found(tmp_path_factory):
    catalogue = handmade(tmp_path_factory.mktemp("filters"), ROWS, RECORDS)

    def names(**filters):
        paths = catalogue.find(columns=["path"], **filters)["path"].to_pylist()
        return " ".join(path.rpartition("/")[2] for path in paths)

    return names


@pytest.mark.parametrize(
    ("filters", "expected"),
    [
        ({}, "brick half it's failed stripe"),
        ({"status": "missing"}, "gone"),
        ({"kind": "One-way,irregular"}, "stripe"),
        ({"folder": "./a/"}, "brick half"),
        ({"folder": ["a/b", "ab"]}, "brick it's"),
        ({"folder": r"caf\xE9"}, "failed"),
        ({"text": "EGLANTINE morris"}, "half"),
        ({"text": "%"}, "half"),
        ({"text": "it's"}, "it's"),
        ({"text": "'); DROP TABLE images; --"}, ""),
        ({"layout": "half-drop"}, "brick half"),
        ({"layout": "brick"}, "brick half"),
        ({"lattice_class": "centered", "wallpaper_group": "CM"}, "half"),
        ({"mirror": True}, "half"),
        ({"mirror": "no"}, "brick"),
        ({"max_repeat": 160}, "half stripe"),
        ({"max_repeat": "20 cm"}, "half"),
        ({"min_repeat": "11,5in"}, "brick"),
        ({"max_repeat_height": "50mm"}, "brick"),
        ({"layout": "half_drop", "max_repeat": "15cm"}, "brick"),  # a 30 × 5 brick is a 15 × 10 half-drop
        ({"layout": "brick", "min_repeat_width": 200, "max_repeat_height": 80}, "brick half"),
        ({"min_bic_ratio": 1.1, "max_bic_ratio": "1.5"}, "brick half"),
        ({"max_confidence": 0.5}, "brick"),
        ({"colour": "blue"}, "brick half"),
        ({"colour": ["blue", "white"]}, "half"),
        ({"colour": "red"}, "brick"),
        ({"colour": "Navy"}, "half"),
        ({"colour": "teal"}, ""),
        ({"colour": "#236"}, "half"),
        ({"review": ["confirmed", "corrected"]}, "brick it's"),
        ({"where": "maker=LIBERTY"}, "brick stripe"),
        ({"where": ["maker=Liberty", "maker=Morris & Co.", "date>=1000"]}, "half stripe"),
        ({"where": "Object title ~ eglan"}, "half"),
        ({"where": ["maker!=", "object_title="]}, "stripe"),
        ({"where": "width>99.5"}, "half"),
        ({"sort": "-bic_ratio", "limit": 2}, "it's half"),
        ({"sort": "date", "limit": 3}, "brick half stripe"),
    ],
)
def test_filters_choose_and_order_rows(found, filters, expected):
    assert found(**filters) == expected


@pytest.mark.parametrize(
    ("filters", "message"),
    [
        ({"kind": "regualr"}, "Did you mean regular"),
        ({"knid": "regular"}, "no filter 'knid'"),
        ({"colour": "puce"}, "Choose from: red, pink"),
        ({"where": "mker=x"}, "Did you mean maker"),
        ({"where": "maker"}, "like maker=Morris"),
        ({"where": "width>wide"}, "^Could not convert string 'wide' to DOUBLE$"),
        ({"sort": "1; DROP TABLE images"}, "no column"),
        ({"max_repeat": "2 furlongs"}, "20cm or 8in"),
        ({"max_repeat": "1,200px"}, "takes a number"),
        ({"min_bic_ratio": "nan"}, "takes a number"),
    ],
)
def test_a_mistake_is_named(found, filters, message):
    with pytest.raises(QueryError, match=message):
        found(**filters)


def test_dyes_get_their_everyday_names(tmp_path):
    dyes = ["a8322d", "e9a3a8", "d9783f", "e7b549", "5c7549", "1d3157"]
    dyes += ["452440", "6b4a30", "f1e8d4", "fcfcfa", "8a8c8b", "151515"]
    catalogue = handmade(tmp_path, [{"path": dye, "colours": inks(**{f"_{dye}": 1})} for dye in dyes])
    names = catalogue.query(f"SELECT {hues.named_colours_sql()} AS names FROM images")["names"].to_pylist()
    assert all(name in given and len(given) <= 2 for name, given in zip(COLOURS, names, strict=True))


@pytest.mark.parametrize(
    ("dye", "names"),
    [
        ("c7786c", "red pink"),
        ("1f7a76", "green blue teal"),
        ("d4af37", "yellow gold"),
        ("d9c9a8", "cream beige"),
    ],
)
def test_a_colour_answers_to_every_name_that_people_might_give_it(tmp_path, dye, names):
    catalogue = handmade(tmp_path, [{"path": dye, "colours": inks(**{f"_{dye}": 1})}])
    assert len(catalogue.find(colour=names.split())) == 1


def test_the_layouts_are_those_that_the_analysis_gives():
    assert BY_NAME["layout"].options == get_args(LayoutName)
