"""The thumbnail, crop and design that follow from a curator's answer."""

from archive_lattice.analysis import describe, describe_piece
from archive_lattice.catalogue.boxes import box_of
from archive_lattice.catalogue.parts import Row
from archive_lattice.catalogue.repeat import Repeat, repeat_columns
from archive_lattice.images.picture import Picture
from archive_lattice.relations.features import piece_features
from archive_lattice.settings import Settings


def redrawn(picture: Picture, row: Row, settings: Settings) -> Row:
    """The columns that change when all that curators have corrected in a row is drawn again."""
    if row["review"] != "pieces":
        return redrawn_cloth(picture, row, settings, is_piece=False)
    pieces = [
        piece | redrawn_cloth(picture, piece, settings, is_piece=True) | piece_features(picture, piece)
        if piece["corrected"]
        else piece
        for piece in row["pieces"]
    ]
    return {"pieces": pieces}


def redrawn_cloth(picture: Picture, cloth: Row, settings: Settings, *, is_piece: bool) -> Row:
    """The columns that change when an image or a piece is drawn with its kind, vectors and mesh."""
    repeat, box = Repeat.of(cloth), box_of("cloth", cloth)
    if is_piece:
        crop, design = describe_piece(picture, box, lattice=repeat.lattice, period=repeat.period)
    else:
        crop, design = describe(picture, lattice=repeat.lattice, period=repeat.period, cloth=box)
    columns = repeat_columns(
        picture, repeat, box_of("crop", cloth) if repeat.mesh else crop, design, settings.thumbnail
    )
    # A confirmed mesh keeps the design that was read from its flattened cloth.
    return {"thumbnail": columns["thumbnail"]} if repeat.mesh else columns
