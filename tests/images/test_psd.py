import struct

import numpy as np
import pytest

from archive_lattice.images.errors import UnreadableImage
from tests.images.files import difference, noise, psd, read, scene


@pytest.mark.parametrize("coding", range(4))
@pytest.mark.parametrize(("mode", "colours"), [(1, 1), (3, 3), (4, 4), (9, 3)])
def test_further_channels_change_nothing(mode, colours, coding):
    samples = np.dstack([scene(), noise()])
    plain = read(psd(samples[..., :colours], mode=mode))
    assert difference(read(psd(samples, mode=mode, coding=coding)).pixels, plain.pixels) == 0


def test_the_composite_is_not_laid_on_white_a_second_time():
    alpha = noise()[..., :1]
    on_white = (255 - (255 - scene()) * (alpha / 255)).round().astype(np.uint8)
    assert difference(read(psd(np.dstack([on_white, alpha]), layers=-1)).pixels, on_white) == 0


def test_a_set_bit_is_black():
    ink = noise(21, 9)[..., :1] > 128
    assert difference(read(psd(ink, mode=0, bits=1, coding=1)).pixels[..., :1], ~ink * 255) == 0


@pytest.mark.parametrize("transparent", [7, 0xFFFF])
def test_a_palette_with_a_transparent_colour_or_none(transparent):
    colours, indices = noise(256, 1)[0], noise()[..., :1]
    data = psd(indices, mode=2, palette=colours.T.tobytes(), resources={1047: transparent.to_bytes(2)})
    assert difference(read(data).pixels, np.where(indices == transparent, 255, colours[indices[..., 0]])) == 0


def test_a_placeholder_is_not_taken_for_the_composite():
    def saved(has_composite):
        return psd(scene(), layers=1, resources={1057: struct.pack(">IBIII", 1, has_composite, 0, 0, 1)})

    assert difference(read(saved(True)).pixels, scene()) == 0
    with pytest.raises(UnreadableImage, match="no composite"):
        read(saved(False))


@pytest.mark.parametrize(
    ("data", "kind"),
    [(psd(scene(), mode=7), "multichannel"), (psd(scene() / np.float32(255)), "32-bit")],
    ids=["inks", "deep"],
)
def test_other_kinds_are_named(data, kind):
    with pytest.raises(UnreadableImage, match=f"{kind}.*not supported"):
        read(data)
