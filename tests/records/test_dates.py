import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from archive_lattice.records.dates import Years, years_in
from archive_lattice.records.dating import Dating
from archive_lattice.records.sheet import MetadataError

READINGS = {
    (
        1937,
        1937,
    ): "1937| 1937 |1937.0|[1937]|1937?|dated 1937|1937 (made)|AD 1937|１９３７|Spring/Summer 1937|"
    "12/03/1937|03/25/1937|25.3.1937|25. 3. 1937|25.III.1937|1937-03-25|1937/03/25|19370325|1937-03|03/1937|"
    "1937-03-25 00:00:00|1937-03-25T10:00:00Z|3/25/1937 12:00:00 AM|13599|25 March 1937|March 25th, 1937|"
    "25-Mar-1937|12-15 March 1937|March 1937|1er mai 1937|25. März 1937|"
    "Thursday, 25 March 1937|1937, 25 March|"
    "1937, pattern no. 1234",
    (
        1930,
        1940,
    ): "c. 1935|c1935|C.1935|ca 1935|circa 1935|about 1935|~1935|1935~|1935 (circa)|vers 1935|um 1935",
    (
        1930,
        1939,
    ): "1930s|1930's|1930’s|the 1930s|c. 1930s|193-|[193-?]|193?|193X|1930er Jahre|années 1930|1930-39|"
    "1930–1939|1930 - 1939|1930/39|1930/1939|1930-9|1930 to 1939|between 1930 and 1939|from 1930 to 1939|"
    "1930-01-01/1939-12-31|1/1/1930 - 31/12/1939|1930; 1939|designed 1930, printed 1935–39|1930..1939|"
    "after 1929, before 1940|after 1929 - before 1940|May 1930 - June 1939|1930 or 1939",
    (1745, 1765): "ca. 1750–60|c.1750-c.1760",
    (1920, 1939): "1920s-1930s|1920s–30s|1920-30s|1920s/30s",
    (1890, 1909): "1890s-1900s",
    (1895, 1905): "1895–05|1895/05",
    (1901, 1905): "1901-05",
    (1930, 1932): "early 1930s",
    (1933, 1936): "mid-1930s",
    (1926, 1932): "late 1920s - early 1930s",
    (2000, 2009): "2000s",
    (
        1800,
        1899,
    ): "19th century|19th-century|19th Century?|19th c.|19thC|19c|C19|C19th|19th cent.|19th|1800s|18--|"
    "18XX|nineteenth century|XIXe siècle|XIXème s.|19. Jh.|19de eeuw|siglo XIX|XIX secolo|sec. XIX|"
    "probably 19th century|19ᵗʰ century|c. 19th century",
    (1800, 1832): "early 19th century|Early C19th|beginning of the 19th century|19th century, early|"
    "first third of the 19th century|Anfang 19. Jh.|early 1800s",
    (1833, 1866): "mid-19th century|mid 19th c|middle of the nineteenth century",
    (1866, 1899): "late 19th century|fin du XIXe siècle",
    (1800, 1866): "early to mid 19th century|early-mid 19th century",
    (1850, 1899): "second half of the 19th century|2nd half 19th century|2. Hälfte 19. Jahrhundert|"
    "19th century (second half)|seconda metà del XIX secolo",
    (1850, 1874): "third quarter of the 19th century|3rd quarter 19th c.",
    (1875, 1899): "last quarter of the 19th century",
    (1825, 1874): "second-third quarter of the 19th century",
    (1700, 1899): "18th-19th century|18th or 19th century|18th/19th centuries|18-19th century|C18-C19",
    (1766, 1832): "late 18th–early 19th century|late 18th century - early 19th century",
    (2000, 2099): "21st century|twenty-first century",
    (1615, 1868): "Edo period (1615–1868)",
    (950, 950): "950|AD 950|950 C.E.|A.D.950",
    (300, 499): "4th–5th century AD|300-499|A.D. 300–499",
    (-300, -300): "300 BC|300 B.C.E.|300BC|-300|300 v. Chr.",
    (-300, -50): "300-50 BC|300 BC - 50 BC",
    (-100, 50): "100 BC - AD 50|100 BCE–50 CE",
    (-300, -201): "3rd century BC|third century B.C.",
    (-400, -201): "4th-3rd century BC",
    (-2000, -1001): "2nd millennium BC",
    (1834, 1835): "AH 1250|1250 A.H.|dated A.H. 1250/A.D. 1834–35",
    (None, 1899): "before 1900|before the 20th century|"
    "pre-1900|prior to 1900|<1900|not after 1899|by 1899|1899 or earlier|../1899",
    (
        1851,
        None,
    ): "after 1850|post 1850|not before 1851|1851 or later|1851-|1851-present|1851 onwards|1851/..",
    (1883, None): "designed 1883, printed after 1917",
    (None, None): "|n.d.|N/A|undated|Date unknown|?|-|s.d.",
}
NOT_UNDERSTOOD = (
    "Victorian|Edo period|12/03/37|Mar-37|37|30s|0|9999|1939-1930|1930-21|T.131-1973|Showa 10|18th Dynasty|"
    "4000 BP|B.E. 2500|not 1930|turn of the 20th century|lot 131|45/45/1937|99999|the|江戸時代|1930 x 40"
)


def test_each_way_of_writing_a_date_gives_its_years():
    wanted = {text: Years(*years) for years, texts in READINGS.items() for text in texts.split("|")}
    wanted |= dict.fromkeys(NOT_UNDERSTOOD.split("|"))
    assert {text: years_in(text) for text in wanted if years_in(text) != wanted[text]} == {}


WORDS = sorted({word for texts in READINGS.values() for word in texts.replace("|", " ").split()})


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(WORDS) | st.text(max_size=3), max_size=5).map(" ".join))
def test_any_text_is_refused_or_gives_years_in_order(text):
    first, last = years_in(text) or Years()
    assert first is None or last is None or first <= last


@pytest.mark.parametrize(
    ("names", "columns"),
    [
        ("title acquisition_date date_photographed artist_begin_date record_created update", ""),
        ("accession_year period production_date date", "date period"),
        ("date_created production_date", "production_date"),
        ("datestart dateend datedisplay", "datestart dateend datedisplay"),
        ("object_date object_end_date object_begin_date", "object_begin_date object_end_date object_date"),
        ("record_year_from record_year_to", "record_year_from record_year_to"),
        ("designer_dates datierung", "datierung"),
    ],
)
def test_only_dates_of_making_are_used(names, columns):
    assert Dating.of(names.split()).columns == tuple(columns.split())


@pytest.mark.parametrize(
    ("cells", "years"),
    [
        (["1925", "1945", "c. 1935"], (1925, 1945)),
        (["0", "0", "1930s"], (1930, 1939)),
        (["1935", None, None], (1935, 1935)),
        ([None, None, "n.d."], (None, None)),
        ([None, None, "Edo"], None),
    ],
)
def test_the_museums_own_years_come_before_its_words(cells, years):
    assert Dating.of(["date", "earliest_year", "latest_year"]).years(cells) == years


def test_small_numbers_are_days_only_among_a_spreadsheets_day_numbers(join):
    def years(*dates):
        rows = "".join(f"{place}.tif,{date}\n" for place, date in enumerate(dates))
        paths = [f"{place}.tif" for place in range(len(dates))]
        return join(f"File,Date\n{rows}", paths).join.years["year_to"].to_pylist()

    assert years(13599, 672, 5000, 1935) == [1937, 1901, 1913, 1935]
    assert years(672, 5000) == [672, None]


def test_the_settings_may_name_the_column_of_dates(join):
    records = "File,Date,Woven in (about)\na.tif,2004,1930s\n"
    assert join(records, date="Woven in (about)").join.years["year_to"].to_pylist() == [1939]
    with pytest.raises(MetadataError, match=r"metadata\.date"):
        join(records, date="Made")
