import msgspec
import numpy as np
import pytest

from archive_lattice.errors import UsageError
from archive_lattice.pipeline.arranging import measure_ruler
from archive_lattice.settings import ScaleSettings
from tests.collection import (
    COLOURWAY,
    DETAIL,
    FRONT,
    HANGING,
    RECORDS,
    SETTINGS,
    WEB,
    floral,
    hanging,
    on_backdrop,
    snapshot,
)


def with_records(collection, text):
    (collection.root / "records.csv").write_text(text, "utf-8")
    return collection.index(metadata=collection.root / "records.csv")


def test_one_repeat_has_one_size_on_the_master_its_copy_and_a_detail(collection):
    rows = [collection.stored(path) for path in (FRONT, WEB, DETAIL, COLOURWAY)]
    assert [row["scale_source"] for row in rows] == ["record", "duplicate", "view", None]
    assert [row["repeat_width_cm"] for row in rows[:3]] == pytest.approx([1.2] * 3, rel=0.02)


def test_a_view_that_cannot_be_placed_has_no_scale_and_one_that_can_needs_no_repeat(changeable):
    changeable.add("T.131-1973_back.png", floral(seed=8))
    changeable.add(
        "T.9-1950_detail.png", snapshot(on_backdrop(hanging()), [(99, 99), (299, 99), (299, 299), (99, 299)])
    )
    changeable.index()
    scales = changeable.column("scale_ppi")
    assert scales["T.131-1973_back.png"] is None
    assert scales["T.9-1950_detail.png"] == pytest.approx(2 * scales[HANGING], rel=0.03)


def test_a_record_that_could_mean_either_of_two_pictures_scales_neither(changeable):
    changeable.add("T.131-1973.png", floral(seed=8))
    assert "several different pictures" in "".join(changeable.index().warnings)
    assert [path for path, scale in changeable.column("scale_ppi").items() if scale] == [HANGING]


def test_a_smaller_copy_cannot_have_the_scale_of_its_masters_folder(changeable):
    settings = msgspec.structs.replace(SETTINGS, scale=ScaleSettings(folders={".": 300}))
    changeable.index(settings)
    assert [changeable.column("scale_ppi")[path] for path in (FRONT, WEB)] == [300, 150]


def test_dimensions_give_a_scale_only_to_a_whole_object_of_their_shape(changeable):
    row = changeable.row(HANGING)
    assert (row["scale_source"], row["scale_ppi"]) == ("dimensions", pytest.approx(25.4, rel=0.03))
    cut = hanging()
    cut[:150, :200] = 20
    changeable.add("T.10-1950.png", np.rot90(hanging()))
    changeable.add("T.11-1950.png", on_backdrop(cut))
    with_records(
        changeable,
        RECORDS.replace("30 x 40 cm (11 13/16 x 15 3/4 in.)", "20 x 40 cm")
        + "T.10-1950,,,30 x 40 cm\nT.11-1950,,,30 x 40 cm\n",
    )
    assert [changeable.row(path)["scale_ppi"] for path in (HANGING, "T.10-1950.png", "T.11-1950.png")] == [
        None
    ] * 3


def test_a_ruler_overrules_the_record_on_every_copy_until_it_is_forgotten(changeable):
    out_folder, web = changeable.catalogue.out_folder, changeable.catalogue.identity(WEB)
    with pytest.raises(UsageError, match="pixels apart"):
        measure_ruler(out_folder, web, ((0, 0), (3, 4)), 10)
    measure_ruler(out_folder, web, ((0, 0), (60, 80)), 10)
    changeable.index()
    assert [changeable.row(path)["repeat_width_cm"] for path in (WEB, FRONT, DETAIL)] == pytest.approx(
        [6] * 3, rel=0.02
    )
    measure_ruler(out_folder, web, None, None)
    assert changeable.row(FRONT)["scale_ppi"] == 254
