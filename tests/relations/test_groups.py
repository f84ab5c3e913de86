import shutil

import pytest
import pyvips

from archive_lattice.catalogue.lock import locked
from archive_lattice.images.resize import fit
from archive_lattice.pipeline.arranging import regroup
from archive_lattice.relations import links
from archive_lattice.relations.objects import objects_of
from tests.collection import COLOURWAY, DETAIL, FRONT, HANGING, OTHER, WEB, floral, hanging
from tests.sampler import snapshot


def together(collection, column, path):
    values = collection.column(column)
    return {other for other in values if values[other] == values[path]}


def change(collection, kind, action, *paths):
    catalogue = collection.catalogue
    return regroup(catalogue.out_folder, kind, action, [catalogue.identity(path) for path in paths])


def test_copies_views_and_colourways_are_told_apart(collection):
    assert {path: best for path, best in collection.column("duplicate_of").items() if best} == {WEB: FRONT}
    assert together(collection, "object", FRONT) == {FRONT, WEB, DETAIL}
    assert together(collection, "family", FRONT) == {FRONT, WEB, DETAIL, COLOURWAY}
    assert len(set(collection.column("family").values())) == 4
    assert collection.column("object")[WEB] == "T.131-1973"
    assert [collection.column("view_order")[path] for path in (FRONT, DETAIL, WEB)] == [1, 2, 3]


def test_a_copy_that_has_lost_its_profile_is_still_a_copy(changeable):
    # The master's numbers are Display P3, for which libvips has a profile.
    master = pyvips.Image.new_from_array(floral(seed=3), interpretation="srgb").icc_transform(
        "p3", input_profile="srgb"
    )
    master.write_to_file(changeable.archive / "wide.tif")
    changeable.add("stripped.jpg", fit(master.numpy(), 300))
    changeable.index()
    assert changeable.row("stripped.jpg")["mean_rgb"] != pytest.approx(
        changeable.row("wide.tif")["mean_rgb"], abs=2
    )
    assert changeable.column("duplicate_of")["stripped.jpg"] == "wide.tif"


def test_a_copy_has_the_colours_of_its_master(collection):
    assert collection.stored(WEB)["colours"] != collection.stored(FRONT)["colours"]
    assert collection.row(WEB)["colours"] == collection.stored(FRONT)["colours"]


def test_the_command_lists_groups_and_the_space_that_copies_take(collection):
    listed, spare = (
        collection.command("groups", "--by", "duplicate"),
        (collection.archive / WEB).stat().st_size,
    )
    assert (
        WEB in listed.stdout
        and f"1 group, with 2 files. The lesser copies take {spare / 1000:.1f} kB" in listed.stderr
    )
    assert len(collection.catalogue.groups("family", text="blue")) == 4
    assert len(collection.catalogue.groups("family", text="other")) == 0


def test_a_family_keeps_its_id_as_members_come_go_and_move(changeable):
    family = changeable.column("family")[FRONT]
    changeable.add("forest.png", floral("forest"))
    (changeable.archive / COLOURWAY).rename(changeable.archive / "a.png")
    changeable.add(FRONT, floral(seed=7))
    (changeable.archive / DETAIL).rename(changeable.archive / "b.png")
    changeable.index()
    assert {path for path, id in changeable.column("family").items() if id == family} == {
        WEB,
        "a.png",
        "b.png",
        "forest.png",
    }


def test_a_cloth_with_no_repeat_joins_the_family_of_its_mounted_view(changeable):
    changeable.add("unmounted.png", hanging()[20:, 15:-10])
    changeable.index()
    assert together(changeable, "family", HANGING) == {HANGING, "unmounted.png"}


def test_only_a_new_picture_is_compared(changeable, monkeypatch):
    changeable.index()
    before = snapshot(changeable.out / "relations")
    changeable.index()
    assert snapshot(changeable.out / "relations") == before
    compared, are_copies = [], links.are_copies
    monkeypatch.setattr(
        links,
        "are_copies",
        lambda *pair: compared.append({each.row["path"] for each in pair}) or are_copies(*pair),
    )
    changeable.add("small.jpg", fit(floral("indigo"), 200))
    changeable.index()
    assert (
        compared == [{"small.jpg", COLOURWAY}] and changeable.column("duplicate_of")["small.jpg"] == COLOURWAY
    )


def test_the_next_run_makes_again_what_is_lost_or_damaged(changeable):
    before = changeable.column("(duplicate_of, object, family)::VARCHAR")
    shutil.rmtree(changeable.out / "relations/index")
    for name in "groups", "links":
        (changeable.out / f"relations/{name}.parquet").write_bytes(b"damaged")
    changeable.index()
    assert changeable.column("(duplicate_of, object, family)::VARCHAR") == before


def test_splits_and_joins_show_at_once_and_outlast_a_move(changeable):
    assert changeable.command("groups", "--split", COLOURWAY).stdout == "Done.\n"
    change(changeable, "family", "join", COLOURWAY, OTHER)
    change(changeable, "object", "join", HANGING, OTHER)
    change(changeable, "duplicate", "split", WEB)
    assert together(changeable, "family", OTHER) == {COLOURWAY, OTHER}
    (changeable.archive / OTHER).rename(changeable.archive / "moved.png")
    changeable.index()
    assert together(changeable, "family", COLOURWAY) == {COLOURWAY, "moved.png"}
    assert changeable.column("object")["moved.png"] == "T.9-1950"
    assert not any(changeable.column("duplicate_of").values())
    assert "duplicate" not in changeable.catalogue.similar(WEB)["match"].to_pylist()


def test_a_split_during_a_run_waits_for_the_next(changeable):
    with locked(changeable.catalogue.out_folder):
        assert not change(changeable, "object", "split", DETAIL)
    changeable.index()
    assert changeable.column("object")[DETAIL] == DETAIL


def test_a_correction_reaches_a_copy_that_comes_later_at_its_own_size(changeable):
    changeable.review(COLOURWAY, "redrawn", t1=(240, 0), t2=(0, 150))
    changeable.add("small.jpg", fit(floral("indigo"), 240))
    changeable.index()
    copy = changeable.row("small.jpg")
    assert (copy["review"], copy["t1_x"], copy["t2_y"], copy["repeat_width_px"]) == ("redrawn", 120, 75, 120)
    assert changeable.row(FRONT)["review"] is None


@pytest.mark.parametrize(
    ("paths", "expected"),
    [
        (
            ["a/1999.12.3.tif", "b/1999.12.3_back.jpg", "1999.12.3A.tif"],
            ["1999.12.3", "1999.12.3", "1999.12.3A"],
        ),
        (["a/rose.tif", "a/rose_back.tif", "b/rose_back.tif"], ["a/rose", "a/rose", None]),
        (["rose.tif", "rose.png", "a/IMG_0001.jpg", "b/IMG_0001.jpg"], [None] * 4),
        (["2019-03-04 scan.tif", "2019-03-04 shawl.tif", "a/1.2.tif", "b/1.2.tif"], [None] * 4),
    ],
)
def test_only_a_number_or_a_named_view_makes_files_one_object(paths, expected):
    assert objects_of(paths, {}, None)[0] == expected
