from typing import get_args

import pytest

from archive_lattice.design.layout import LayoutName
from archive_lattice.query import hues
from archive_lattice.query.colour_names import COLOURS
from archive_lattice.query.database import consult
from archive_lattice.query.filters import BY_NAME, choices_of
from archive_lattice.query.finding import find
from archive_lattice.query.sql import PassedOver, QueryError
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


def finder(catalogue):
    """`find`, on one connection for all the tests. It gives the names of the files."""
    database = consult(catalogue.out_folder, lambda database: database)

    def names(sort=None, limit=None, **filters):
        options = {"columns": ["path", "piece"], "sort": [sort] if sort else [], "limit": limit}
        paths = find(database, choices_of(filters), **options)["path"].to_pylist()
        return " ".join(path.rpartition("/")[2] for path in paths)

    return names


@pytest.fixture(scope="module")
def catalogue(tmp_path_factory):
    return handmade(tmp_path_factory.mktemp("filters"), ROWS, RECORDS)


@pytest.fixture(scope="module")
def found(catalogue):
    return finder(catalogue)


@pytest.mark.filterwarnings("ignore::archive_lattice.query.sql.PassedOver")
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
        ({"where": "width>99,5"}, "half"),
        ({"search": "2500"}, ""),
        ({"search": "1985-1234"}, ""),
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
        ({"where": "maker>1,200"}, "thousands or decimals"),
        ({"sort": "1; DROP TABLE images"}, "no column"),
        ({"max_repeat": "2 furlongs"}, "20cm or 8in"),
        ({"max_repeat": "1,200px"}, "takes a number"),
        ({"years": "Victorian"}, "like 1930-1939"),
        ({"min_bic_ratio": "nan"}, "takes a number"),
    ],
)
def test_a_mistake_is_named(found, filters, message):
    with pytest.raises(QueryError, match=message):
        found(**filters)


def test_a_value_of_the_wrong_type_is_named(catalogue):
    with pytest.raises(QueryError, match=r"^Could not convert string 'wide' to DOUBLE$"):
        catalogue.find(where="width>wide")


def test_one_column_needs_no_list(catalogue):
    assert catalogue.find(columns="path").column_names == ["path"]


def test_cells_and_values_are_compared_as_numbers_however_they_are_written(tmp_path):
    prices = {"a": "9", "b": "10,7", "c": "100", "d": "NaN", "e": "Infinity"}
    records = [{"path": path, "price": price} for path, price in prices.items()]
    found = finder(handmade(tmp_path, [{"path": path} for path in prices], records))
    with pytest.warns(PassedOver, match="2 rows whose price is not a number"):
        assert found(where="price>10,5") == "b c"


FLORAL = {"repeat_layout": "half_drop", "colours": inks(_1d3157=1)}
DATED = {
    "circa": {"date": "c. 1935", "title": "Floral print", "acquired": "2004-03-25", "price": "12"},
    "decade": {"date": "1930s", "title": "Lilies", "acquired": "12/03/2010", "price": "on request"},
    "day": {"date": "1937-03-12", "title": "Leaf and box"},
    "range": {"date": "1920-29", "title": "Florals, blue"},
    "open": {"date": "before 1900", "title": "Catalogue of the spirit"},
    "ancient": {"date": "3rd century BC", "title": "Iris"},
    "unread": {"date": "Victorian", "title": "Florals"},
    "undated": {"title": "Florals"},
}
UNJUDGED = ["1 row whose date gives no year", "1 row with no date"]


@pytest.fixture(scope="module")
def dated(tmp_path_factory):
    """Its records are as release 0.2.0 stored them: without years."""
    rows = [{"path": path} | (FLORAL if path in ("circa", "range", "unread") else {}) for path in DATED]
    return finder(handmade(tmp_path_factory.mktemp("dated"), rows, [{"path": p} | DATED[p] for p in DATED]))


@pytest.mark.parametrize(
    ("filters", "expected", "passed_over"),
    [
        ({"years": "1930-1939"}, "circa day decade", UNJUDGED),
        ({"years": ["1940-", "250 BC"]}, "ancient circa open", UNJUDGED),
        ({"years": "-1920", "sort": "-date"}, "range open ancient", UNJUDGED),
        ({"years": "19th century", "text": "spirit"}, "open", []),
        ({"where": "date>=1930"}, "circa day decade", UNJUDGED),
        ({"where": ["date>1920s", "date<1937"]}, "circa decade", UNJUDGED),
        ({"where": ["date>=1937-04-01", "title!=Florals"]}, "circa decade", []),
        ({"where": "price>10"}, "circa", ["1 row whose price is not a number", "6 rows with no price"]),
        (
            {"where": ["acquired>2000-01-01", "acquired!="]},
            "circa",
            ["1 row whose acquired is not written like 2000-01-01"],
        ),
        ({"text": "florals"}, "circa range undated unread", []),
        ({"text": '"florals"'}, "range undated unread", []),
        ({"text": "lily"}, "decade", []),
        ({"text": "leaves boxes"}, "day", []),
        ({"text": "cats"}, "", []),
        ({"text": "iris"}, "ancient", []),
        ({"search": "Blue 1930s half-drop florals"}, "circa", UNJUDGED[:1]),
        ({"search": "half drop florals from the early 20th century, in blue"}, "circa range", UNJUDGED[:1]),
        ({"search": '"blue" florals'}, "range", []),
    ],
)
def test_dates_and_words_find_what_is_meant_and_say_what_they_cannot_judge(
    dated, recwarn, filters, expected, passed_over
):
    assert dated(**filters) == expected
    said = [str(warning.message) for warning in recwarn if warning.category is PassedOver]
    assert said == [f"Passed over {rows}." for rows in passed_over]


def test_an_earlier_releases_column_with_one_of_our_new_names_stays_the_records(tmp_path):
    record = {"path": "a", "year_from": "1930", "year_to": "1935", "piece": "b"}
    (row,) = handmade(tmp_path, [{"path": "a"}], [record]).find(years=1933).to_pylist()
    assert [row[name] for name in ("year_to", "record_year_to", "piece", "record_piece")] == [
        1935,
        "1935",
        None,
        "b",
    ]


def test_dyes_get_their_everyday_names(tmp_path):
    dyes = ["a8322d", "e9a3a8", "d9783f", "e7b549", "5c7549", "1d3157"]
    dyes += ["452440", "6b4a30", "f1e8d4", "fcfcfa", "8a8c8b", "151515"]
    catalogue = handmade(tmp_path, [{"path": dye, "colours": inks(**{f"_{dye}": 1})} for dye in dyes])
    names = catalogue.query(f"SELECT {hues.named_colours_sql()} AS names FROM images")["names"].to_pylist()
    assert all(name in given and len(given) <= 2 for name, given in zip(COLOURS, names, strict=True))


def test_a_colour_answers_to_every_name_that_people_might_give_it(tmp_path):
    dyes = {
        "c7786c": "red pink",
        "1f7a76": "green blue teal",
        "d4af37": "yellow gold",
        "d9c9a8": "cream beige",
    }
    found = finder(handmade(tmp_path, [{"path": dye, "colours": inks(**{f"_{dye}": 1})} for dye in dyes]))
    assert [dye for dye, names in dyes.items() if dye not in found(colour=names.split())] == []


def test_the_layouts_are_those_that_the_analysis_gives():
    assert BY_NAME["layout"].options == get_args(LayoutName)
