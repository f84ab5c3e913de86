"""Which column is the key."""

import random

import pytest

IMAGES = [f"{number}.png" for number in range(1901, 1921)]
RIGHT = {path: f"object {path[:4]}" for path in IMAGES}


def export(numbers, **columns):
    """A row for each object number. Each further column is a function of that number and the row's own."""
    lines = [",".join([*columns, "title"])]
    for row, number in enumerate(numbers, 1):
        lines.append(",".join([*(str(cell(number, row)) for cell in columns.values()), f"object {number}"]))
    return "\n".join(lines)


def own(number, row):
    return number


def shuffled(numbers):
    return random.Random(0).sample(numbers, len(numbers))


@pytest.mark.parametrize(
    "decoy",
    [
        {"year": lambda number, row: 1850 + number * 7 % 67},
        {"vuosi": lambda number, row: 1850 + number * 7 % 67},
        {"Lot id": lambda number, row: 1850 + number * 7 % 67},
        {"#": lambda number, row: row},
        {"No.": lambda number, row: row},
        {"": lambda number, row: row - 1},
        {"RelatedObjectID": lambda number, row: number + 1},
        {"Part of": lambda number, row: number - 1},
        {"Width": lambda number, row: number + 3},
    ],
    ids=lambda decoy: next(iter(decoy)),
)
def test_a_decoy_loses_even_when_it_names_more_images(join, decoy):
    catalogued = [number for number in range(1, 3000) if number not in range(1901, 1913)]
    joined = join(export(shuffled(catalogued), **decoy, object_id=own), IMAGES)
    assert joined.titles == {path: RIGHT[path] for path in IMAGES[12:]}
    assert joined.doubts == {}


def test_the_few_images_of_a_long_export_are_found(join):
    content = export(range(1, 20_001), object_id=own, year=lambda number, row: 1850 + number * 7 % 67)
    assert join(content, IMAGES).titles == RIGHT


@pytest.mark.parametrize(
    ("decoy", "images", "reason"),
    [
        ({"year": lambda number, row: 1900 + row}, IMAGES, "describe the objects"),
        ({"vuosi": lambda number, row: 1900 + row}, IMAGES, "hold dates"),
        ({"see also": lambda number, row: f"{1900 + row}.png"}, IMAGES, "other records"),
        ({"n": lambda number, row: row}, ["1.png", "2.png"], "count the rows"),
        ({"id": lambda number, row: row}, ["1.png", *IMAGES], "by chance"),
    ],
)
def test_a_decoy_is_not_the_key_for_want_of_a_better(join, decoy, images, reason):
    content = export(range(5001, 5031), object_id=own, **decoy)
    joined = join(content, images)
    assert joined.titles == {}
    assert reason in joined.doubts[images[0]]
    assert join(content, images, key=next(iter(decoy))).titles[images[0]] == "object 5001"


@pytest.mark.parametrize(
    ("numbers", "rival"),
    [
        (range(1901, 1921), {"twin": lambda number, row: 3821 - number + 5000 * (row > 15)}),
        (range(1901, 1921), {"negative id": lambda number, row: 3821 - number}),
        ([*range(3001, 6000), 1901, 1902], {"id": lambda number, row: row}),
    ],
)
def test_two_plausible_keys_join_nothing_until_one_is_chosen(join, numbers, rival):
    content = export(numbers, **rival, object_id=own)
    joined = join(content, IMAGES)
    assert joined.titles == {}
    assert f"{next(iter(rival))!r}" in joined.doubts["1901.png"]
    assert "'object_id'" in joined.doubts["1901.png"]
    assert join(content, IMAGES, key="object_id").titles["1901.png"] == "object 1901"


def test_keys_that_name_different_images_are_not_both_believed(join):
    content = "Number,Sisar,Title\nT.1-1973,T.7-1980,Rose\nT.2-1973,T.8-1980,Iris\n"
    joined = join(content, ["T.1-1973.tif", "T.7-1980.tif", "T.8-1980.tif"])
    assert (joined.titles, len(joined.doubts)) == ({}, 3)


def test_two_keys_that_agree_withhold_only_the_rows_with_a_slip(join):
    swapped = {1901: 1902, 1902: 1901}
    content = export(range(1901, 1921), object_id=own, image=lambda number, row: swapped.get(number, number))
    joined = join(content, IMAGES)
    assert joined.titles == {path: RIGHT[path] for path in IMAGES[2:]}
    assert list(joined.doubts) == IMAGES[:2]


def test_a_sparse_column_of_other_rows_numbers_is_no_rival(join):
    content = "Number,Sisar,Title\nT.1-1973,T.2-1973,Rose\nT.2-1973,T.1-1973,Iris\nT.3-1973,,Fern\n"
    assert join(content, ["T.1-1973.tif", "T.2-1973.tif"]).titles == {
        "T.1-1973.tif": "Rose",
        "T.2-1973.tif": "Iris",
    }


def test_file_names_overrule_an_id_that_fits_them_by_coincidence(join):
    content = "Id,File,Title\n1,2.tif,Rose\n2,1.tif,Iris\n3,,Fern\n"
    assert join(content, ["1.tif", "2.tif", "3.tif"]).titles == {"1.tif": "Iris", "2.tif": "Rose"}


def test_a_title_is_the_key_only_if_nothing_else_is(join):
    paths = ["rose.tif", "iris.tif"]
    assert join("Image,Title\nrose,Iris\niris,Rose\n", paths).titles == {
        "rose.tif": "Iris",
        "iris.tif": "Rose",
    }
    assert join("Number,Title\n77,Iris\n78,Rose\n", paths).titles == {"rose.tif": "Rose", "iris.tif": "Iris"}


@pytest.mark.parametrize("headings", ["Image 1,Image 2", "Front image,Back image", "Recto,Verso"])
def test_numbered_columns_of_files_are_one_key(join, headings):
    joined = join(f"{headings},Title\na.tif,b.tif,Rose\nc.tif,,Iris\n", ["a.tif", "b.tif", "c.tif"])
    assert joined.titles == {"a.tif": "Rose", "b.tif": "Rose", "c.tif": "Iris"}


def test_the_key_that_tells_rows_apart_is_preferred(join):
    paths = ["T.1-1973_front.tif", "T.1-1973_back.tif"]
    by_view = f"Accession,File,PPI\nT.1-1973,{paths[0]},300\nT.1-1973,{paths[1]},600\n"
    assert join(by_view, paths).column("ppi") == dict(zip(paths, ["300", "600"], strict=True))
    by_object = f"Accession,Main image,Title\nT.1-1973,{paths[0]},Rose\n"
    assert join(by_object, paths).titles == dict.fromkeys(paths, "Rose")
