"""`archive-lattice tile`: a seamless tile from one image."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from archive_lattice.cli.filtering import MovedArchive
from archive_lattice.errors import UsageError
from archive_lattice.records.units import CM_PER_INCH

if TYPE_CHECKING:
    from archive_lattice.catalogue.parts import Row
    from archive_lattice.design.tile import Tile
    from archive_lattice.images.picture import Picture
    from archive_lattice.query.reader import Catalogue


def tile(
    image: Annotated[Path, typer.Argument(help="A scan or photograph of cloth, or a path in the catalogue.")],
    output: Annotated[
        Path, typer.Argument(metavar="TILE", help="The .png or .tif file to write.", dir_okay=False)
    ],
    out: Annotated[
        Path | None,
        typer.Option(
            "--catalogue",
            "--catalog",
            metavar="OUT",
            help="Take the repeat, as corrected, and the scale from here.",
        ),
    ] = None,
    piece: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Which piece of a page; by default the largest.")
    ] = None,
    ppi: Annotated[
        float | None, typer.Option(help="The image's true scale: pixels per inch of cloth.")
    ] = None,
    config: Annotated[Path | None, typer.Option(help="A TOML file of settings.")] = None,
    archive: MovedArchive = None,
) -> None:
    """Make a seamless tile: straightened, evenly lit, without stains or labels. A preview goes beside it."""
    from archive_lattice.atomic import replacing
    from archive_lattice.catalogue.boxes import box_of
    from archive_lattice.catalogue.masters import picture_of
    from archive_lattice.catalogue.repeat import Repeat
    from archive_lattice.cli.overwriting import check_target
    from archive_lattice.export import printing
    from archive_lattice.export.destination import refuse_forbidden
    from archive_lattice.export.tiling import make_tile
    from archive_lattice.query.reader import Catalogue
    from archive_lattice.records.scale import Scale, with_scale

    if ppi is not None and not 1 <= ppi <= 100_000:
        raise UsageError("--ppi must be from 1 to 100000")
    if (format := printing.FORMAT_OF_SUFFIX.get(output.suffix.lower())) is None:
        raise UsageError(f"the tile's name must end in .png or .tif: {output}")
    if (out and config) or (archive and not out):
        raise UsageError("--archive goes with --catalogue, and --config without it.")
    preview = output.with_name(f"{output.stem}-preview.png")
    for target in (output, preview):
        check_target(target, source=image, maker=printing.MAKER)

    if out:
        catalogue = Catalogue(out, archive=archive)
        refuse_forbidden(output.parent, catalogue.out_folder)
        row = _chosen(cloths := _catalogued(catalogue, image), piece, image)
        picture = picture_of(catalogue.out_folder, row)
    else:
        picture, cloths = _analysed(image, config)
        row = _chosen(cloths, piece, image)
    if ppi:
        row = with_scale(row, Scale(ppi, "ruler"))
    made = make_tile(picture, Repeat.of(row), box_of("cloth", row))
    with replacing(output) as file:
        file.write(printing.tile_file(made, row, format))
    with replacing(preview) as file:
        file.write(printing.preview_file(made))
    if row["piece"]:
        print(f"Piece:  {row['piece']} of {len(cloths)} (--piece chooses another)")
    print(*_summary(made, row), f"Wrote {output}, and {preview} to show it laid edge to edge.", sep="\n")


def _catalogued(catalogue: "Catalogue", image: Path) -> "list[Row]":
    """The rows of the image's cloth or pieces. It is named by its path in the catalogue, or as a file."""
    from archive_lattice.archive.location import Archive
    from archive_lattice.archive.paths import as_typed, escape_path
    from archive_lattice.query.sql import literal

    config, file, typed = catalogue.out_folder.recall(), image.parent.resolve() / image.name, image
    folder = config and Archive(config.archive).folder
    if folder and file.is_file() and file.is_relative_to(folder.resolve()):
        typed = file.relative_to(folder.resolve())
    path = escape_path(typed.as_posix())
    for named in f"path = {literal(path)}", f"nfc_normalize(path) = {literal(as_typed(path))}":
        if rows := catalogue.query(f"FROM cloths WHERE {named} AND kind IS NOT NULL").to_pylist():
            return rows
    raise UsageError(f"The catalogue holds no image at {image}. Paths are relative to the archive.")


def _analysed(image: Path, config: Path | None) -> "tuple[Picture, list[Row]]":
    """The picture in a file, and the rows that `index` would give its cloth or pieces."""
    from archive_lattice.analysis import analyse
    from archive_lattice.catalogue.columns import image_columns
    from archive_lattice.images.reading import read_picture
    from archive_lattice.records.scale import Scales, with_scale
    from archive_lattice.settings import Settings

    if not image.is_file():
        raise UsageError(f"{image} is not a file. For a path in a catalogue, give --catalogue OUT.")
    settings = Settings.load(config) if config else Settings()
    picture = read_picture(image, max_pixels=settings.files.max_pixels)
    row = image_columns(picture, analyse(picture, settings), settings)
    scale = Scales(settings.scale, {}).of(image.as_posix(), picture.dpi)
    return picture, [with_scale(cloth, scale) for cloth in row["pieces"] or [row | {"piece": None}]]


def _chosen(cloths: "list[Row]", piece: int | None, image: Path) -> "Row":
    if piece is None:
        return max(cloths, key=lambda row: row["cloth_width"] * row["cloth_height"])
    for row in cloths:
        if row["piece"] == piece:
            return row
    has = f"has pieces 1 to {len(cloths)}" if cloths[0]["piece"] else "is one cloth"
    raise UsageError(f"{image} {has}, so there is no piece {piece}.")


def _summary(made: "Tile", row: "Row") -> list[str]:
    from archive_lattice.export.wording import layout_name

    ppi, layout, (height, width, _) = row["scale_ppi"], made.layout, made.pixels.shape

    def size(*lengths: float | None) -> str:
        sides = [length for length in lengths if length]
        pixels = " × ".join(f"{side:.0f}" for side in sides) + " px"
        cm = " × ".join(f"{side / ppi * CM_PER_INCH:.1f}" for side in sides if ppi)
        return f"{pixels} ({cm} cm)" if cm else pixels

    laying = (
        f"a border, which repeats one way only: {made.only}"
        if made.only
        else "to be laid in straight rows and columns"
    )
    name, block = f"{layout_name(row)}".lower(), size(layout.width, layout.height)
    return [
        f"Layout: {name}, repeat {block}, straightened by {abs(layout.skew):.1f}°",
        f"Tile:   {size(width, height)}, {laying}",
        f"Scale:  {ppi:g} px per inch of cloth" if ppi else "Scale:  not known (give --ppi for centimetres)",
    ]
