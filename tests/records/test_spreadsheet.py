"""CSV files as people and collection systems write them."""

import pytest

from archive_lattice.records.sheet import BATCH_ROWS, MetadataError

CLEAN = 'File name,Title,Date\na.tif,"Café, rose",1887\nb.tif,Willow,007\n'
RECORDS = [
    {"path": "x/a.tif", "file_name": "a.tif", "title": "Café, rose", "date": "1887"},
    {"path": "b.tif", "file_name": "b.tif", "title": "Willow", "date": "007"},
]


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        '\ufeff"File name","Title","Date"\n"a.tif","Café, rose","1887"\n"b.tif","Willow","007"\n\x1a',
        CLEAN.replace("\n", "\r"),
        "sep=;\nFile name;Title;Date\na.tif;Café, rose;1887\nb.tif;Willow;007",
        "File name\tTitle\tDate\na.tif\tCafé, rose\t1887\nb.tif\tWillow\t007\n",
        "Textile collection, 2024,,\n\nExported by,Ann,\n" + CLEAN,
        CLEAN.replace("\n", "\n,,\n \n"),
        CLEAN.replace("File name,Title,Date", "Exported:,3 May,Ann\nFile name:,Title:,Date:"),
        'FILE NAME ,Title,Date,\n a.tif , "Cafe\u0301,\u00a0rose" ,1887,\nb.tif,Willow,007,\n',
        CLEAN.replace("Willow", "\x1b[31mWillow\x1b[0m\0"),
    ],
)
def test_a_file_as_people_save_it_gives_the_same_records(join, content):
    assert join(content).records == RECORDS


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "mac_roman"])
def test_another_encoding_is_read_when_named_and_never_guessed(join, encoding):
    assert join(CLEAN.encode(encoding), encoding=encoding).records == RECORDS
    with pytest.raises(MetadataError, match=r"is not UTF-8 text.*metadata\.encoding"):
        join(CLEAN.encode(encoding))


@pytest.mark.parametrize("gap", ["\x0b", "\x1d", "\x1e", "\x1f", "\x0c", "\r\n", "\u2028"])
def test_a_break_inside_a_cell_still_parts_its_words(join, gap):
    assert join(f'File,Title\nb.tif,"silk{gap}cotton"\n').titles == {"b.tif": "silk\ncotton"}


@pytest.mark.parametrize("separator", "\t|")
@pytest.mark.parametrize(
    "titles", [('"Rose" chintz', '"Tulip', 'width 36"'), ("Rose", '"Tulip', 'width 36"'), ("A", "B", '"C')]
)
def test_quotes_are_text_in_a_file_that_quotes_nothing(join, separator, titles):
    expected = dict(zip(["a.tif", "b.tif", "c.tif"], titles, strict=True))
    rows = [("File", "Title", "N"), *((path, title, "1") for path, title in expected.items())]
    assert join("\n".join(map(separator.join, rows)), list(expected)).titles == expected


def test_quotes_enclose_cells_in_a_tab_separated_file_from_excel(join):
    content = 'File\tTitle\tN\na.tif\t"""Rose""\nand\tlily"\t1\nb.tif\tIris\t2\n'
    assert join(content).titles == {"x/a.tif": '"Rose"\nand\tlily', "b.tif": "Iris"}


def test_line_numbers_stay_true_in_a_long_file(join):
    filler = "".join(f"{n}.tif,Other\n\n" for n in range(BATCH_ROWS))
    joined = join(f'File,Title\nb.tif,"Two\nlines"\n{filler}b.tif,\n')
    assert joined.examples["duplicate_rows"] == [f"line {2 * BATCH_ROWS + 4}: b.tif"]


@pytest.mark.parametrize(
    ("content", "settings", "message"),
    [
        (CLEAN, {"encoding": "ansi text"}, "not the name of an encoding"),
        ("", {}, "no rows"),
        ("File,Title\n", {}, "no rows"),
        ("a.tif,Rose\nb.tif,Lily\n", {}, "row of column names"),
        ("lost.tif,Rose\nb.tif,Lily\n", {}, "row of column names"),
        ('File,Title\na.tif,"Rose\nb.tif,Lily\n', {}, "line 2: a quote is opened"),
        ('File,Title\na.tif,"Rose\nb.tif,"Lily, white"\n', {}, "line 2: a quote is opened"),
        ('File,Title\na.tif,Iris\nb.tif,"Rose" chintz\n', {}, "line 3: a quote is opened"),
        ("File,Title\na.tif,Rose\nb.tif,Lily, white\n", {}, "line 3: 3 cells"),
        ("Number,Title\nT.1,Rose\n", {}, "metadata.pattern"),
        (CLEAN, {"key": "Number"}, "Its columns are: File name, Title, Date"),
    ],
)
def test_a_file_that_cannot_be_used_gets_a_message_with_the_cause(join, content, settings, message):
    with pytest.raises(MetadataError, match=message):
        join(content, **settings)
