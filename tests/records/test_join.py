import pytest

from archive_lattice.records import join as joining
from archive_lattice.records.join import read_records
from archive_lattice.records.spreadsheet import MetadataError
from archive_lattice.settings import MetadataSettings

CLEAN = 'File name,Title,Date\na.tif,"Café, rose",1887\nb.tif,Willow,007\n'


@pytest.fixture
def join(tmp_path):
    def run(content, paths=("x/a.tif", "b.tif"), scale_column=None, **settings):
        file = tmp_path / "records.csv"
        file.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_records(file, MetadataSettings(**settings), scale_column=scale_column).join(paths)

    return run


def titles(joined):
    return dict(zip(joined.table["path"].to_pylist(), joined.table["title"].to_pylist(), strict=True))


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        "sep=;\nFile name;Title;Date\na.tif;Café, rose;1887\nb.tif;Willow;007",
        "File name\tTitle\tDate\na.tif\tCafé, rose\t1887\nb.tif\tWillow\t007\n",
        "Textile collection, 2024,,\n\nExported by,Ann,\n" + CLEAN,
        CLEAN.replace("\n", "\n,,\n\n"),
        'FILE NAME ,Title,Date,\n a.tif , "Cafe\u0301,\u00a0rose",1887,\nb.tif,Willow,007,\n',
    ],
)
def test_a_file_as_people_save_it_gives_the_same_records(join, content):
    assert join(content).table.to_pylist() == [
        {"path": "x/a.tif", "file_name": "a.tif", "title": "Café, rose", "date": "1887"},
        {"path": "b.tif", "file_name": "b.tif", "title": "Willow", "date": "007"},
    ]


def test_paths_match_under_another_machines_folder_and_never_by_name_alone(join):
    content = "Where,Title\nD:\\Scans\\x\\A.tif,One\nD:\\Scans\\y\\a.tif,Two\n"
    joined = join(content, ["x/a.tif", "y/a.tif", "z/a.tif"])
    assert titles(joined) == {"x/a.tif": "One", "y/a.tif": "Two"}
    assert joined.unmatched_images == ["z/a.tif"]


def test_a_name_may_lack_its_extension_and_exact_case_wins(join):
    joined = join("Image,Title\nA,Upper\na,Lower\nB,Only\n", ["A.tif", "a.tif", "a.jpg", "b.tif"])
    assert titles(joined) == {"A.tif": "Upper", "a.tif": "Lower", "a.jpg": "Lower", "b.tif": "Only"}


def test_a_pattern_finds_an_accession_number_that_images_share(join):
    content = "Title,Number\nRose,T.109-2004\nLily,T.10-2004\nIris,T.1-1999\nAgain,T.109-2004\nLost,\n"
    paths = ["T.109-2004_front.tif", "t_109_2004 back.tif", "T.10-2004/1.tif", "other.tif"]
    joined = join(content, paths, pattern=r"(?i)(T[._]\d+[-_]\d{4})")
    assert list(titles(joined).values()) == ["Rose", "Rose", "Lily"]
    assert joined.unmatched_images == ["other.tif"]
    assert joined.unmatched_rows == ["line 4: T.1-1999", "line 6: (empty)"]
    assert joined.duplicate_rows == ["line 5: T.109-2004"]


def test_the_key_is_found_when_the_sample_misses_the_few_images(join, monkeypatch):
    monkeypatch.setattr(joining, "KEY_SAMPLE_ROWS", 2)
    content = "Title,File\n" + "".join(f"Title {n},{n}.tif\n" for n in range(10))
    assert titles(join(content, ["1.tif"])) == {"1.tif": "Title 1"}


def test_headings_never_hide_a_column_of_the_catalogue_or_each_other(join):
    names = join(",Path,Width,Note,note,作者\n0,b.tif,3,x,y,z\n").table.column_names
    assert names == ["path", "column_1", "record_path", "record_width", "note", "note_5", "作者"]


def test_scales_are_read_and_doubtful_ones_reported(join):
    joined = join("File;PPI\na;300 dpi\nb;150,5\nc;1.200\nd;n/a\ne;\n", [f"{n}.tif" for n in "abcde"], "ppi")
    assert joined.scales == {"a.tif": 300, "b.tif": 150.5}
    assert [problem[:15] for problem in joined.bad_scales] == ["line 4: '1.200'", "line 5: 'n/a' i"]


@pytest.mark.parametrize(
    ("content", "settings", "message"),
    [
        (CLEAN.encode("cp1252"), {}, "CSV UTF-8"),
        (CLEAN.encode("utf-16"), {}, "CSV UTF-8"),
        ("", {}, "no rows"),
        ("File,Title\n", {}, "no rows"),
        ("a.tif,Rose\nb.tif,Lily\n", {}, "row of column names"),
        ('File,Title\na.tif,"Rose\nb.tif,Lily\n', {}, "line 2: a quote is opened"),
        ("File,Title\na.tif,Rose\nb.tif,Lily, white\n", {}, "line 3: 3 cells"),
        ("Number,Title\nT.1,Rose\n", {}, "metadata.pattern"),
        ("File,Pair\na.tif,b.tif\nb.tif,a.tif\n", {}, "Set metadata.key"),
        (CLEAN, {"key": "Number"}, "Its columns are: File name, Title, Date"),
    ],
)
def test_a_file_that_cannot_be_used_gets_a_message_with_the_cause(join, content, settings, message):
    with pytest.raises(MetadataError, match=message):
        join(content, **settings)
