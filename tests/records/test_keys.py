"""Which images a cell names."""

import pytest

NUMBERS = "Accession,Title\nT.131-1973,Rose\nT.13-1973,Iris\n"
PATTERN = r"T\.\d+-\d{4}"
VIEWS = [
    "_front",
    "-Back",
    " detail 2",
    "_verso_300dpi",
    "front",
    "_lining",
    "_01",
    "_2",
    " (2)",
    "_2_back",
    "_v2",
]
PARTS = [
    "A",
    "a_front",
    "_A",
    " b",
    "-c_back",
    ".1",
    ".1_front",
    "-2",
    ":3",
    "0",
    "ab",
    "_part2",
    "_ii",
    "bis",
]


@pytest.mark.parametrize("pattern", [None, PATTERN])
def test_the_views_of_an_object_share_its_record(join, pattern):
    paths = [f"{folder}/T.131-1973{view}.tif" for view in ["", *VIEWS] for folder in ("masters", "web")]
    assert join(NUMBERS, paths, pattern=pattern).titles == dict.fromkeys(paths, "Rose")


@pytest.mark.parametrize("pattern", [None, PATTERN, f"({PATTERN})"])
def test_a_longer_number_never_takes_the_record_of_a_shorter(join, pattern):
    paths = ["T.13-1973.tif", "CT.131-1973.tif", *(f"T.131-1973{part}.tif" for part in PARTS)]
    joined = join(NUMBERS, paths, pattern=pattern)
    assert joined.titles == {"T.13-1973.tif": "Iris"}
    assert joined.examples["unmatched_images"] == paths[1:]


@pytest.mark.parametrize("pattern", [None, PATTERN])
def test_a_part_takes_its_own_record(join, pattern):
    content = NUMBERS + "T.131-1973A,Border\nT.131-1973.1,Scrap\n"
    expected = {
        "T.131-1973_front.tif": "Rose",
        "T.131-1973A_front.tif": "Border",
        "T.131-1973_a.tif": "Border",
        "T.131-1973.1_back.tif": "Scrap",
    }
    joined = join(content, [*expected, "T.131-1973_1.tif", "T.131-1973_2.tif"], pattern=pattern)
    assert joined.titles == expected
    assert ["a view or a part" in reason for reason in joined.doubts.values()] == [True, True]


@pytest.mark.parametrize(
    ("key", "name"),
    [
        ("1999.12.3", "1999.1.23"),
        ("1999.12", "1999_12_3"),
        ("1999.12", "1999.120"),
        ("7", "007"),
        ("rose", "rose_garden"),
        ("design 12", "design 12 blue"),
        ("2019", "2019_001"),
        ("T.1-1973", "T.1-1973_and_T.2-1973"),
        ("T.1-1973", "T.1-1973_front_B"),
        ("rose_1.tif", "rose-1"),
    ],
)
def test_a_name_that_only_resembles_the_key_gets_nothing(join, key, name):
    assert join(f"Key,Title\n{key},Rose\n", [f"{name}.tif"], key="Key").titles == {}


@pytest.mark.parametrize(
    ("key", "name"),
    [("1923/45", "1923_45_front"), ("T.9–2004", "t_9_2004"), ("1901.0", "1901_back"), ("Café", "cafe\u0301")],
)
def test_a_file_name_may_spell_the_key_in_its_own_way(join, key, name):
    assert join(f"Object,Title\n{key},Rose\n", [f"{name}.tif"]).titles == {f"{name}.tif": "Rose"}


def test_a_pattern_finds_a_number_anywhere_and_may_say_where_it_ends(join):
    paths = ["scan T.131-1973_front.tif", "t_131_1973 back.tif", "T.13-1973/1.tif", "T.13-1973r.tif", "x.tif"]
    joined = join(NUMBERS, paths, pattern=r"(?i)(T[._]\d+[-_]\d{4})r?")
    assert joined.titles == dict(zip(paths, ["Rose", "Rose", "Iris", "Iris"], strict=False))
    plain = join("Id,Title\n1234,Rose\n", ["IMG1234_01.tif", "IMG91234.tif"], pattern=r"\d{4}(?!\d)")
    assert plain.titles == {"IMG1234_01.tif": "Rose"}


def test_a_name_may_lack_its_extension_and_exact_case_wins(join):
    joined = join("Image,Title\nA,Upper\na,Lower\nB,Only\n", ["A.tif", "a.tif", "a.jpg", "b.tif"])
    assert joined.titles == {"A.tif": "Upper", "a.tif": "Lower", "a.jpg": "Lower", "b.tif": "Only"}


@pytest.mark.parametrize(
    ("keys", "paths", "reason"),
    [
        (["001.tif"], ["box1/001.tif", "box2/001.tif"], "several folders"),
        (["001.tif"], ["001.tif", "box2/001.tif"], "several folders"),
        (["IMG_001"], ["box1/IMG_001.tif", "box2/img_001_front.jpg"], "several folders"),
        (["01-02"], ["box1/01-02.tif", "box2/01-02.tif"], "several folders"),
        (["rose.tif"], ["Rose.tif", "ROSE.tif"], "several files"),
        (["T.1-2", "T.1.2"], ["T_1_2.tif"], "several keys"),
        (["box1/001.tif", "box2/001.tif"], ["001.tif"], "several leading folders"),
        (["rose.tif", "rose.tif"], ["rose.tif"], "(lines 3, 4) is the key of rows that describe different"),
    ],
)
@pytest.mark.parametrize("settings", [{}, {"key": "File"}])
def test_a_name_that_fits_several_files_or_records_joins_none(join, keys, paths, reason, settings):
    content = "File,Title\nsure.tif,Sure\n" + "".join(f"{key},Title {n}\n" for n, key in enumerate(keys))
    joined = join(content, ["sure.tif", *paths], **settings)
    assert joined.titles == {"sure.tif": "Sure"}
    assert list(joined.doubts) == paths
    assert all(reason in given for given in joined.doubts.values())
    assert joined.examples["unmatched_images"] == []


def test_a_lookalike_of_the_file_that_is_named_gets_nothing(join):
    assert join("File,Title\nrose.tif,Rose\n", ["rose.tif", "Rose.tif"]).titles == {"rose.tif": "Rose"}


def test_paths_match_under_another_machines_folder_and_never_by_name_alone(join):
    cells = {"x\\A.tif": "One", "y\\a.tif": "Two", "a.tif": "Top", "old\\b.tif": "Old", "w\\c.tif": "Lost"}
    content = "Where,Title\n" + "".join(f"D:\\Scans\\{cell},{title}\n" for cell, title in cells.items())
    joined = join(content, ["x/a.tif", "y/a.tif", "a.tif", "z/a.tif", "b.tif", "z/c.tif"])
    assert joined.titles == {"x/a.tif": "One", "y/a.tif": "Two", "a.tif": "Top"}
    assert joined.examples["unmatched_images"] == ["z/a.tif", "b.tif", "z/c.tif"]


def test_among_paths_a_bare_name_is_the_file_at_the_top(join):
    joined = join("File,Title\na.tif,Top\nx/a.tif,Inner\n", ["a.tif", "x/a.tif", "y/a.tif"])
    assert joined.titles == {"a.tif": "Top", "x/a.tif": "Inner"}


def test_match_confines_the_key_to_one_way(join):
    content = "File,Title\na.tif,Rose\nb.tif,Lily\n"
    assert join(content, match="path").titles == {"b.tif": "Lily"}
    assert join(content.replace("a.tif", "x/a.tif"), match="name").titles == {"b.tif": "Lily"}


@pytest.mark.parametrize("folder", ["", "florals/"])
def test_web_addresses_are_decoded(join, folder):
    cells = {"c%20d.png": "One", "caf%C3%A9.png?width=400#top": "Two", "100%25.png": "Three"}
    content = "Image,Title\n" + "".join(f"https://example.org/i/{c},{t}\n" for c, t in cells.items())
    paths = [folder + name for name in ("c d.png", "café.png", "100%.png")]
    assert join(content, paths).titles == dict(zip(paths, cells.values(), strict=True))


@pytest.mark.parametrize("gap", ["|", " | ", "; ", ",", "\n", "\x1d"])
@pytest.mark.parametrize("folder", ["", "D:\\Scans\\"])
def test_a_cell_may_list_several_files(join, gap, folder):
    content = f'File,Title\n"{folder}a.png{gap}{folder}b.png",Rose\n"{folder}red; a.png",Tulip\n'
    assert join(content, ["a.png", "b.png", "red; a.png"]).titles == {
        "a.png": "Rose",
        "b.png": "Rose",
        "red; a.png": "Tulip",
    }


def test_a_cell_may_list_several_numbers(join):
    paths = ["T.1-1973.tif", "T.2-1973_back.tif"]
    assert join("Number,Title\nT.1-1973; T.2-1973,Pair\n", paths).titles == dict.fromkeys(paths, "Pair")
