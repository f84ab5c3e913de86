import msgspec
import numpy as np
import pyarrow.parquet as pq
import pytest

from archive_lattice import Catalogue
from archive_lattice.catalogue.folder import CatalogueError
from archive_lattice.catalogue.parts import as_table, write_catalogue
from archive_lattice.catalogue.schema import VERSION_KEY
from archive_lattice.errors import ArchiveLatticeError
from archive_lattice.query.database import consult
from archive_lattice.query.sql import QueryError
from archive_lattice.settings import StoreSettings
from tests.sampler import ROSE, SETTINGS, handmade, rose, snapshot


def test_sql_sees_the_records_and_filters_narrow_it(sampler):
    sql = "SELECT title FROM images WHERE maker = 'Morris' ORDER BY date LIMIT 2"
    assert sampler.catalogue.query(sql)["title"].to_pylist() == ["Ticking", "Églantine"]
    assert sampler.catalogue.query(sql, folder="florals")["title"].to_pylist() == ["Églantine", "=1+1"]


def test_sql_alone_sees_missing_files_in_a_folder_of_any_name(tmp_path):
    catalogue = handmade(tmp_path / "it's [a]*" / "kind=x", [{"path": "a", "status": "missing"}])
    assert catalogue.query("SELECT path, kind FROM images").to_pylist() == [{"path": "a", "kind": None}]
    assert len(catalogue.find()) == 0


@pytest.mark.parametrize(
    ("sql", "message"),
    [
        ("SELECT knd FROM images", "^There is no column 'knd'. Did you mean kind\\?$"),
        ('FROM images WHERE kind = "regular"', "single quotes"),
        ("SELECT i.knd FROM images i", "Did you mean kind"),
        ("FROM pictures", "The tables are images"),
        ("SELEC 1", 'syntax error at or near "SELEC"'),
    ],
)
def test_a_mistake_in_sql_gets_a_short_message(sampler, sql, message):
    with pytest.raises(QueryError, match=message):
        sampler.catalogue.query(sql)


def test_a_folder_with_no_catalogue_and_a_damaged_part_are_named(tmp_path):
    with pytest.raises(CatalogueError, match="holds no catalogue"):
        Catalogue(tmp_path)
    catalogue = handmade(tmp_path, [{"path": "a"}])
    catalogue.out_folder.parts()[0].write_bytes(b"damaged")
    with pytest.raises(CatalogueError, match=r"part-000000\.parquet"):
        catalogue.find()


def test_a_query_is_put_again_when_a_run_takes_a_part_away(tmp_path):
    out_folder = handmade(tmp_path, [{"path": "a"}]).out_folder
    write_catalogue(out_folder, as_table([{"path": "b"}]), first_part=1)
    doomed = out_folder.parts()[1]

    def count(database):
        doomed.unlink(missing_ok=True)
        return database.connection.sql("SELECT max(path) FROM located_cloths").fetchall()

    assert consult(out_folder, count) == [("a",)]


def test_columns_that_the_parts_lack_are_null(tmp_path):
    catalogue = handmade(tmp_path, [{"path": "a"}])
    (part,) = catalogue.out_folder.parts()
    pq.write_table(pq.read_table(part).drop_columns(["wallpaper_group"]), part)
    assert catalogue.find(columns=["path", "wallpaper_group"]).to_pylist() == [
        {"path": "a", "wallpaper_group": None}
    ]


def test_pixels_come_from_the_master_without_writing_anything(sampler):
    before = snapshot(sampler.root)
    np.testing.assert_array_equal(sampler.catalogue.pixels(ROSE).compute(), rose("madder"))
    assert snapshot(sampler.root) == before
    for path, message in ("broken.jpg", "has no pixels"), ("../records.csv", "not in the catalogue"):
        with pytest.raises(ArchiveLatticeError, match=message):
            sampler.catalogue.pixels(path)


def test_pixels_come_from_the_store_without_the_master(scratch):
    scratch.add("new.png", rose("plum"))
    scratch.index(msgspec.structs.replace(SETTINGS, store=StoreSettings(keep="all")))
    (scratch.archive / "new.png").unlink()
    np.testing.assert_array_equal(scratch.catalogue.pixels("new.png").compute(), rose("plum"))


def test_a_newer_releases_part_is_refused(tmp_path):
    (part,) = handmade(tmp_path, [{"path": "a"}]).out_folder.parts()
    pq.write_table(pq.read_table(part).replace_schema_metadata({VERSION_KEY: "99"}), part)
    with pytest.raises(CatalogueError, match="Upgrade"):
        Catalogue(tmp_path)
