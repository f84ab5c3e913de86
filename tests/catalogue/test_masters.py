import shutil

import numpy as np
import pytest
from PIL import PngImagePlugin

from archive_lattice.catalogue.folder import OutFolder
from archive_lattice.catalogue.masters import ChangedMaster, picture_of
from archive_lattice.images import picture
from archive_lattice.images.reading import read_picture
from archive_lattice.images.store import PixelStore
from tests.sampler import ROSE, rose


def test_a_new_caption_or_a_new_decoder_is_no_change_but_another_cloth_is(scratch):
    out_folder, row = OutFolder(scratch.out), scratch.stored(ROSE)
    assert picture_of(out_folder, row | {"image_hash": "an older decoder's"}).width == 240
    caption = PngImagePlugin.PngInfo()
    caption.add_text("Description", "Briar rose")
    scratch.add(ROSE, rose("madder"), pnginfo=caption)
    assert np.array_equal(picture_of(out_folder, row).pixels, rose("madder"))
    scratch.add(ROSE, rose("plum"))
    with pytest.raises(ChangedMaster):
        picture_of(out_folder, row)


def test_a_working_copy_takes_no_detail_from_a_master_that_has_been_replaced(scratch, monkeypatch):
    monkeypatch.setattr(picture, "WORKING_PIXELS", 100 * 100)
    out_folder, row = OutFolder(scratch.out), scratch.stored(ROSE)
    shutil.rmtree(out_folder.pixels, ignore_errors=True)
    PixelStore(out_folder.pixels).save(row["sha256"], read_picture(scratch.archive / ROSE))
    assert np.array_equal(picture_of(out_folder, row).region(0, 0, 50, 50, size=50), rose("madder")[:50, :50])
    scratch.add(ROSE, rose("plum"))
    with pytest.raises(ChangedMaster):
        picture_of(out_folder, row).region(0, 0, 50, 50, size=50)
