"""The joins that release 0.1.0 stored are shown until the next run, which judges them again."""

import pyarrow.parquet as pq

from archive_lattice import Catalogue, index


def test_a_stored_join_that_is_now_in_doubt_is_taken_back(format_1, client):
    file = format_1.out / "metadata.parquet"
    stored = pq.read_table(file)
    doubted, *others = stored["path"].to_pylist()

    def titled():
        return set(
            Catalogue(format_1.out)
            .query("SELECT path FROM images WHERE title IS NOT NULL")["path"]
            .to_pylist()
        )

    assert titled() == {doubted, *others}
    with (format_1.out.parent / "records.csv").open("a") as records:
        records.write(f"{doubted},Another object\n")
    report = index(None, format_1.out, client=client)
    assert (report.exit_code, report.metadata.doubtful_images) == (3, 1)
    assert titled() == set(others)
