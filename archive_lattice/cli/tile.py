"""`archive-lattice tile`: a seamless tile from one image."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from archive_lattice.errors import UsageError

if TYPE_CHECKING:
    from archive_lattice.design.tile import Tile


def tile(
    image: Annotated[
        Path, typer.Argument(help="A scan or photograph of cloth.", exists=True, dir_okay=False)
    ],
    output: Annotated[
        Path, typer.Argument(metavar="TILE.png", help="Where to write the tile.", dir_okay=False)
    ],
    ppi: Annotated[
        float | None, typer.Option(help="The image's true scale: pixels per inch of cloth.")
    ] = None,
    config: Annotated[Path | None, typer.Option(help="A TOML file of settings.")] = None,
) -> None:
    """Make a seamless tile: straightened, evenly lit, without stains or labels. A preview goes beside it."""
    from archive_lattice import analysis
    from archive_lattice.cli.overwriting import check_png_target
    from archive_lattice.design.tile import MAKER
    from archive_lattice.images.reading import read_picture
    from archive_lattice.records.scale import Scales
    from archive_lattice.settings import Settings

    if ppi is not None and not 1 <= ppi <= 100_000:
        raise UsageError("--ppi must be from 1 to 100000")
    preview = output.with_stem(f"{output.stem}-preview")
    for target in (output, preview):
        check_png_target(target, source=image, maker=MAKER)

    settings = Settings.load(config) if config else Settings()
    picture = read_picture(image, max_pixels=settings.files.max_pixels)
    found = analysis.analyse(picture, settings)
    made = analysis.tile(
        picture, lattice=found.lattice, period=found.period, mesh=found.mesh, cloth=found.cloth
    )

    if not ppi and (stated := Scales(settings.scale, {}).of(image.as_posix(), picture.dpi)):
        ppi = stated.ppi
    output.parent.mkdir(parents=True, exist_ok=True)
    output.write_bytes(made.png(ppi))
    preview.write_bytes(made.preview_png())
    print(*_summary(made, ppi), f"Wrote {output}, and {preview} to show it laid 3 × 3.", sep="\n")


def _summary(made: "Tile", ppi: float | None) -> list[str]:
    from archive_lattice.records.scale import CM_PER_INCH

    def size(lengths: list[float], per_inch: float | None) -> str:
        pixels = " × ".join(f"{length:.0f}" for length in lengths) + " px"
        if per_inch is None:
            return pixels
        return f"{pixels} ({' × '.join(f'{length / per_inch * CM_PER_INCH:.1f}' for length in lengths)} cm)"

    layout, (height, width, _) = made.layout, made.pixels.shape
    name = f"drop of {layout.drop:.2f}" if layout.name == "drop" else layout.name.replace("_", "-")
    block = [length for length in (layout.width, layout.height) if length]
    lines = [
        f"Layout: {name}, repeat {size(block, ppi)}, straightened by {abs(layout.skew):.1f}°",
        f"Tile:   {size([width, height], ppi and ppi * made.scale)}, to be laid in straight rows and columns",
        f"Scale:  {ppi:g} px per inch of cloth" if ppi else "Scale:  not known (give --ppi for centimetres)",
    ]
    if made.scale < 1:
        lines.append(
            f"The repeat is very large, so the tile is at {made.scale:.0%} of the image's resolution."
        )
    return lines
