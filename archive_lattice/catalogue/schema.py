"""The catalogue's columns. Lengths are pixels of the upright original, x right, y down; times are UTC."""

import json
from typing import Literal, NamedTuple

import pyarrow as pa

from archive_lattice.catalogue.folder import FORMAT_VERSION

VERSION_KEY = b"archive_lattice.format_version"

VECTOR_COLUMNS = ("t1_x", "t1_y", "t2_x", "t2_y")
BOX_COLUMNS = ("cloth_x", "cloth_y", "cloth_width", "cloth_height")

TIME = pa.timestamp("us", "UTC")
TEXT, FLAG, WHOLE, REAL = pa.string(), pa.bool_(), pa.int32(), pa.float64()
JPEG = pa.struct([("bytes", pa.binary()), ("path", TEXT)])
CELL = pa.struct([(name, REAL) for name in VECTOR_COLUMNS])
NODE = pa.struct([("part", WHOLE), ("i", WHOLE), ("j", WHOLE), ("x", pa.float32()), ("y", pa.float32())])
COLOUR = pa.struct([("hex", TEXT), ("share", REAL)])


class Column(NamedTuple):
    name: str
    type: pa.DataType
    meaning: str


FILE_COLUMNS = (
    Column("path", TEXT, "The file, relative to the archive, with `/`. Unique"),
    Column("status", TEXT, "`ok`, `failed` or `missing`"),
    Column("error", TEXT, "Why the file failed, in plain words"),
    Column("will_retry", FLAG, "Whether the failure may pass, so that a later run tries the file again"),
    Column("crashes", WHOLE, "How many tries in a row have ended the worker or run out of time"),
    Column("retry_after", TIME, "After three such tries, when the next is due"),
    Column("missing_since", TIME, "When a run first found the file gone"),
    Column(
        "loss_accepted", FLAG, "For a missing file: false while `prune` spares it, as part of a larger loss"
    ),
    Column("size_bytes", pa.int64(), "The file's size when it was last seen"),
    Column("modified", TIME, "The file's modification time when it was last seen, if it is a real date"),
    Column("damaged_sha256", TEXT, "Hash of what the file holds now, if a sound master has been damaged"),
)

IMAGE_COLUMNS = (
    Column("sha256", TEXT, "Hash of the file; of its last sound content if it has since been damaged"),
    Column("indexed_at", TIME, "When the image was analysed"),
    Column("fingerprint", TEXT, "Identifies the method and the settings that made the row"),
    Column("image_hash", TEXT, "Hash of the decoded pixels, which an edit to a caption leaves alone"),
    Column("width", WHOLE, "Width of the upright image"),
    Column("height", WHOLE, "Height of the upright image"),
    Column("dpi", REAL, "Resolution as the file records it, if it does"),
    Column("mean_rgb", pa.list_(REAL), "Mean sRGB colour, 0 to 255, of the whole image on white"),
    Column("features", pa.binary(), "Corners of the design, by which `similar` recognises a part of it"),
)

LATTICE_COLUMNS = (
    Column("kind", TEXT, "`regular`, `deformed` (draped), `one_way` (stripes, borders) or `irregular`"),
    Column("is_regular", FLAG, "True for `regular` and `deformed`: `bic_ratio > 1`, unless corrected"),
    Column("bic_regular", REAL, "Code length under the best two-way lattice"),
    Column("bic_irregular", REAL, "Code length under the best model without one"),
    Column("bic_ratio", REAL, "`bic_irregular / bic_regular`: the higher, the more exact the repeat"),
    Column("confidence", REAL, "The probability that the answer is right, even if it is no repeat"),
    Column(
        "fit",
        REAL,
        "From 0 to 1: the share of the design on which the repeat holds, or else the best lattice",
    ),
    Column("t1_x", REAL, "x of the repeat vector nearer horizontal, or of a `one_way` image's only one"),
    Column("t1_y", REAL, "y of that vector"),
    Column("t2_x", REAL, "x of the other repeat vector, which points down"),
    Column("t2_y", REAL, "y of that vector"),
    Column("runner_up", CELL, "The best lattice that is not the answer"),
    Column("cloth_x", WHOLE, "Left edge of the cloth, as against mount, ruler or colour bar"),
    Column("cloth_y", WHOLE, "Top edge of the cloth"),
    Column("cloth_width", WHOLE, "Width of the cloth"),
    Column("cloth_height", WHOLE, "Height of the cloth"),
    Column("mesh", pa.list_(NODE), "For `deformed`: node (i, j) of each piece of cloth lies at (x, y)"),
    Column("mesh_coverage", REAL, "From 0 to 1: how much of the image the mesh covers"),
    Column("mesh_distortion", REAL, "How far the mesh departs from a flat lattice; 0 is flat"),
)

PICTURE_COLUMNS = (
    Column("crop_x", WHOLE, "Left edge of what the thumbnail shows"),
    Column("crop_y", WHOLE, "Top edge of what the thumbnail shows"),
    Column("crop_width", WHOLE, "Width of what the thumbnail shows"),
    Column("crop_height", WHOLE, "Height of what the thumbnail shows"),
    Column("iiif_region", TEXT, "The crop as an IIIF `pct:` region"),
    Column("thumbnail", JPEG, "JPEG of one and a half repeats, or of the whole of an irregular image"),
    Column("preview", JPEG, "Small JPEG of the whole image"),
)

DESIGN_COLUMNS = (
    Column("repeat_layout", TEXT, "`straight`, `half_drop`, `brick`, `drop` or `stripe`"),
    Column("repeat_drop", REAL, "The share of a repeat by which each column or row is shifted"),
    Column("repeat_width_px", REAL, "Width of the repeat as a maker would quote it"),
    Column("repeat_height_px", REAL, "Height of the repeat as a maker would quote it"),
    Column("scale_ppi", REAL, "Pixels per inch of cloth, where that is known"),
    Column("scale_source", TEXT, "`ruler`, `record`, `folder`, `dpi`, `duplicate`, `view` or `dimensions`"),
    Column("repeat_width_cm", REAL, "Width of the repeat in centimetres, where the scale is known"),
    Column("repeat_height_cm", REAL, "Height of the repeat in centimetres, where the scale is known"),
    Column("lattice_class", TEXT, "`oblique`, `rectangular`, `centred`, `square` or `hexagonal`"),
    Column("skew_degrees", REAL, "How far the cloth lies askew"),
    Column("repeats_across", REAL, "Repeats in view from left to right"),
    Column("repeats_down", REAL, "Repeats in view from top to bottom"),
    Column("wallpaper_group", TEXT, "Which of the 17 plane symmetry groups the design has"),
    Column("is_mirror_repeat", FLAG, "Whether the design is built by mirroring"),
    Column("colours", pa.list_(COLOUR), "The main colours and their shares, largest first"),
    Column("ground_colour", TEXT, "The colour of the ground, as `#rrggbb`"),
    Column("signature", pa.binary(), "Compact description of the design, which `similar` compares"),
)

CORRECTION_COLUMNS = (
    Column(
        "review",
        TEXT,
        "What a curator did: `confirmed`, `runner_up`, `redrawn`, `irregular`, "
        "`box` (drew or moved a piece's), `one_cloth` or, on a page, `pieces`",
    ),
    Column("corrected", FLAG, "Whether a curator's answer has replaced the model's"),
    Column("model_kind", TEXT, "In a corrected row, the model's `kind`"),
    Column("model_is_regular", FLAG, "In a corrected row, the model's `is_regular`"),
    Column("model_t1_x", REAL, "In a corrected row, the model's `t1_x`"),
    Column("model_t1_y", REAL, "In a corrected row, the model's `t1_y`"),
    Column("model_t2_x", REAL, "In a corrected row, the model's `t2_x`"),
    Column("model_t2_y", REAL, "In a corrected row, the model's `t2_y`"),
)

PIECE_COLUMNS = (
    Column("piece", WHOLE, "The piece's number on its page, from 1, in reading order"),
    *(column for column in IMAGE_COLUMNS if column.name in ("mean_rgb", "features")),
    *LATTICE_COLUMNS,
    *PICTURE_COLUMNS,
    *DESIGN_COLUMNS,
    *CORRECTION_COLUMNS,
)
"""The fields of a piece. Its `mean_rgb`, `features` and `preview` are of its own cloth alone."""
PIECE = pa.struct([(column.name, column.type) for column in PIECE_COLUMNS])

COLUMNS = (
    *FILE_COLUMNS,
    *IMAGE_COLUMNS,
    *LATTICE_COLUMNS,
    *PICTURE_COLUMNS,
    *DESIGN_COLUMNS,
    *CORRECTION_COLUMNS,
    Column("pieces", pa.list_(PIECE), "The swatches of a page, or null for one cloth"),
)

GroupKind = Literal["duplicate", "object", "family"]
"""The kinds of group."""
GROUP_COLUMNS = (
    Column("duplicate_of", TEXT, "The `path` of the best copy of the same picture; null for that copy"),
    Column("object", TEXT, "The same for all views of one object: its number, or else a path"),
    Column("view_order", WHOLE, "From 1, for the image that best stands for its object, such as the front"),
    Column("family", TEXT, "The same for all colourways and objects of one design. A piece has its own"),
)
"""These depend on other rows, so they are kept beside the parts, and join into the table `images`."""
SHARED_COLUMNS = ("colours", "ground_colour")
"""In that table, a lesser copy has these of the best copy, in which the motifs are best resolved."""

_IMAGE_FEATURES = {column.name: {"_type": "Image"} for column in COLUMNS if column.type == JPEG}

SCHEMA = pa.schema(
    [(column.name, column.type) for column in COLUMNS],
    metadata={
        VERSION_KEY: str(FORMAT_VERSION),
        "huggingface": json.dumps({"info": {"features": _IMAGE_FEATURES}}),
    },
)


def conform(table: pa.Table, schema: pa.Schema = SCHEMA) -> pa.Table:
    """The table with exactly the schema's columns; those that it lacks are null."""
    present = set(table.column_names)
    columns = [table[f.name] if f.name in present else pa.nulls(len(table), f.type) for f in schema]
    return pa.Table.from_arrays(columns, schema=schema)
