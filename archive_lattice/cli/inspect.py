"""`archive-lattice inspect`."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from archive_lattice.errors import ArchiveLatticeError

if TYPE_CHECKING:
    from archive_lattice.analysis import Analysis
    from archive_lattice.design.layout import Layout
    from archive_lattice.lattice.geometry import Box

_CATALOGUE_ONLY = "indexed_at", "image_hash", "thumbnail", "preview", "signature", "features"
_MEANINGS = {
    "regular": "repeats two ways",
    "deformed": "repeats two ways, on cloth that does not lie flat",
    "one_way": "repeats one way, as a stripe or border does",
    "irregular": "no repeat in view",
}


def inspect(
    image: Annotated[Path, typer.Argument(metavar="IMAGE", help="The image file.")],
    figure: Annotated[
        Path | None,
        typer.Option(metavar="FILE.png", help="Draw the lattice over the image, beside its autocorrelation."),
    ] = None,
    config: Annotated[Path | None, typer.Option(metavar="FILE", help="Settings, as TOML.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
) -> None:
    """Analyse one image, and show the verdict and the lattices that were compared."""
    from archive_lattice.analysis import analyse
    from archive_lattice.cli.summary import print_json, print_lines
    from archive_lattice.images.errors import UnreadableImage
    from archive_lattice.images.reading import read_picture
    from archive_lattice.settings import Settings

    settings = Settings.load(config) if config else Settings()
    name = typer.format_filename(image)
    try:
        picture = read_picture(image, max_pixels=settings.files.max_pixels)
    except UnreadableImage as error:
        raise ArchiveLatticeError(f"{name}: {error}") from error
    except OSError as error:
        raise ArchiveLatticeError(f"{name}: {error.strerror or error}") from error
    analysis = analyse(picture, settings)
    if figure:
        from archive_lattice.cli.figure import draw_figure, save_figure

        save_figure(draw_figure(picture, analysis), figure, source=image)
    if as_json:
        from archive_lattice.catalogue.columns import image_columns

        columns = image_columns(picture, analysis, settings)
        print_json({"path": name, **_record(columns, analysis)})
    else:
        is_aic = settings.analysis.method == "paper" and settings.paper.criterion == "aic"
        print_lines([name, *_report(analysis, "AIC" if is_aic else "BIC")])


def _record(columns: dict[str, Any], analysis: "Analysis") -> dict[str, Any]:
    """What the image's row in a catalogue would say of it, and the hypotheses."""
    from archive_lattice.catalogue.repeat import cell_columns

    hypotheses = [cell_columns(each.lattice) | {"bic": each.bic} for each in analysis.hypotheses]
    kept = {name: value for name, value in columns.items() if name not in _CATALOGUE_ONLY}
    if analysis.pieces:
        kept["pieces"] = list(map(_record, columns["pieces"], analysis.pieces))
    return kept | {"hypotheses": hypotheses}


def _report(analysis: "Analysis", criterion: str) -> Iterator[str]:
    if analysis.pieces:
        yield from (
            f"  {f'Piece {number}':<12}{_summary(piece)}" for number, piece in enumerate(analysis.pieces, 1)
        )
        yield from ("", "  The largest piece:")
    yield from (f"  {label:<12}{text}" for label, text in _facts(analysis, criterion))
    yield ""
    yield f"  {'rank':>4}  {'t1':>19}  {'t2':>19}  {'angle':>6}  {criterion:>15}"
    for rank, hypothesis in enumerate(analysis.hypotheses, 1):
        cell = hypothesis.lattice
        geometry = f"{_pair(cell.t1):>19}  {_pair(cell.t2):>19}  {cell.angle:5.1f}°"
        yield f"  {rank:4}  {geometry}  {hypothesis.bic:15,.1f}"
    yield f"  {'best model with no two-way lattice':>54}  {analysis.bic_irregular:15,.1f}"


def _facts(analysis: "Analysis", criterion: str) -> Iterator[tuple[str, str]]:
    width, height, design = analysis.width, analysis.height, analysis.design
    yield "Verdict", f"{analysis.kind}: {_MEANINGS[analysis.kind]}"
    if analysis.bic_ratio is not None:
        yield f"{criterion} ratio", f"{analysis.bic_ratio:.4f} (a two-way repeat needs more than 1)"
    if analysis.confidence is not None:
        yield "Confidence", f"{analysis.confidence:.2f}"
    if analysis.period:
        yield "Period", f"{_pair(analysis.period)} px"
    elif analysis.lattice:
        label = "Median cell" if analysis.mesh else "Cell"
        yield label, f"t1 = {_pair(analysis.lattice.t1)}, t2 = {_pair(analysis.lattice.t2)} px"
    if mesh := analysis.mesh:
        extent = f"{len(mesh.texels)} cells over {mesh.coverage(width, height):.0%} of the image"
        yield "Mesh", f"{extent}, distortion {mesh.distortion:.2f}"
    if layout := design.layout:
        yield "Repeat", _repeat(layout)
    if design.wallpaper_group:
        yield "Symmetry", f"{design.wallpaper_group}, {design.lattice_class} lattice"
    yield "Image", f"{width} × {height} px"
    if (cloth := analysis.cloth) != (0, 0, width, height):
        yield "Cloth", _place(cloth)


def _summary(piece: "Analysis") -> str:
    layout = piece.design.layout
    return f"{_place(piece.cloth)}: {_repeat(layout) if layout else _MEANINGS[piece.kind]}"


def _repeat(layout: "Layout") -> str:
    size = " × ".join(f"{side:.1f}" for side in (layout.width, layout.height) if side)
    return f"{layout.name.replace('_', '-')}, {size} px"


def _place(box: "Box") -> str:
    return f"{box.width} × {box.height} px at ({box.x}, {box.y})"


def _pair(vector: tuple[float, float]) -> str:
    return f"({vector[0]:z.1f}, {vector[1]:z.1f})"
