"""The figure of `inspect`: the repeat over the image, the autocorrelation, and any flattened cloth."""

from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont, PngImagePlugin

from archive_lattice.analysis import Analysis
from archive_lattice.cli.overwriting import check_target
from archive_lattice.cli.panels import Panel
from archive_lattice.deformed.flattening import flatten
from archive_lattice.deformed.mesh import Mesh
from archive_lattice.design.layout import square_on
from archive_lattice.errors import UsageError
from archive_lattice.images.picture import Picture
from archive_lattice.lattice.geometry import Box
from archive_lattice.lattice.paper import grey_levels
from archive_lattice.lattice.paper.hypotheses import MOST_PEAKS
from archive_lattice.lattice.paper.peaks import autocorrelate, ranked_peaks

_LINE, _VECTOR, _CLOTH, _PAGE, _TEXT = (255, 255, 255), (255, 196, 0), (0, 200, 255), (250, 249, 246), "#222"
_MARGIN, _CAPTION_HEIGHT, _FONT_SIZE = 16, 30, 17
_MAKER = "archive-lattice inspect"


def draw_figure(picture: Picture, analysis: Analysis) -> Image.Image:
    if analysis.pieces:
        return _side_by_side(_page_panels(picture, analysis))
    if analysis.mesh:
        return _side_by_side(_deformed_panels(picture, analysis, analysis.mesh))
    return _side_by_side(_flat_panels(picture, analysis))


def save_figure(figure: Image.Image, target: Path, *, source: Path) -> None:
    if target.suffix.lower() != ".png":
        raise UsageError(f"the picture is a PNG, so its name must end in .png: {target}")
    check_target(target, source=source, maker=_MAKER)
    details = PngImagePlugin.PngInfo()
    details.add_text("Software", _MAKER)
    target.parent.mkdir(parents=True, exist_ok=True)
    figure.save(target, pnginfo=details, compress_level=3)


def _flat_panels(picture: Picture, analysis: Analysis) -> list[Panel]:
    image, scale = _image_panel(picture, analysis), 1 / picture.factor
    _draw_repeat(image, analysis)
    cloth = picture.pixels[analysis.cloth.scaled(scale, scale).slices]
    return [image, _autocorrelation_panel(cloth, _vectors_of(analysis) * scale)]


def _page_panels(picture: Picture, analysis: Analysis) -> list[Panel]:
    page = Panel(picture.pixels, f"{len(analysis.pieces)} pieces", Box(0, 0, picture.width, picture.height))
    for number, piece in enumerate(analysis.pieces, 1):
        _draw_repeat(page, piece)
        page.label(str(number), piece.cloth[:2], _CLOTH)
    largest = Panel(
        picture.part(*analysis.cloth).pixels, f"The largest: {_caption(analysis)}", analysis.cloth
    )
    _draw_repeat(largest, analysis)
    return [page, largest]


def _draw_repeat(panel: Panel, analysis: Analysis) -> None:
    vectors, cloth = _vectors_of(analysis), analysis.cloth
    origin = analysis.crop.centre - vectors.sum(axis=0) / 2
    if analysis.mesh:
        panel.lines(analysis.mesh.texels, _LINE, closed=True)
    elif analysis.period:
        panel.rule(square_on(analysis.period), origin, cloth, _LINE)
    elif analysis.lattice:
        panel.grid(analysis.lattice, origin, cloth, _LINE)
    if cloth != panel.extent:
        panel.box(cloth, _CLOTH)
    panel.arrows(origin, vectors, _VECTOR)


def _vectors_of(analysis: Analysis) -> np.ndarray:
    return analysis.lattice.basis if analysis.lattice else np.reshape(analysis.period or (), (-1, 2))


def _deformed_panels(picture: Picture, analysis: Analysis, mesh: Mesh) -> list[Panel]:
    image = _image_panel(picture, analysis)
    image.lines(mesh.texels, _LINE, closed=True)
    flat = flatten(picture.pixels, mesh.scaled(1 / picture.factor, 1 / picture.factor))
    on_cloth = flat.mask[..., None]
    flattened = Panel(np.where(on_cloth, flat.pixels, np.array(_PAGE, np.uint8)), "Flattened by the mesh")
    flattened.arrows(np.array(flattened.extent.centre), flat.lattice.basis, _VECTOR)
    # What lies off the cloth gets the mean colour, which adds nothing to the autocorrelation.
    padded = np.where(on_cloth, flat.pixels, flat.pixels[flat.mask].mean(axis=0).astype(np.uint8))
    return [image, flattened, _autocorrelation_panel(padded, flat.lattice.basis)]


def _image_panel(picture: Picture, analysis: Analysis) -> Panel:
    return Panel(picture.pixels, _caption(analysis).capitalize(), Box(0, 0, picture.width, picture.height))


def _caption(analysis: Analysis) -> str:
    ratio = "" if analysis.bic_ratio is None else f", ratio {analysis.bic_ratio:.3f}"
    return analysis.kind.replace("_", "-") + ratio


def _autocorrelation_panel(pixels: np.ndarray, vectors: np.ndarray) -> Panel:
    autocorrelation = autocorrelate(grey_levels(pixels))
    values, (reach_x, reach_y) = autocorrelation.values, autocorrelation.reach
    low, high = np.percentile(values, (0.5, 99.95))
    levels = np.clip((values - low) * 255 / max(high - low, 1e-6), 0, 255).astype(np.uint8)
    colours = cv2.cvtColor(cv2.applyColorMap(levels, cv2.COLORMAP_VIRIDIS), cv2.COLOR_BGR2RGB)
    extent = Box(-reach_x, -reach_y, *values.shape[::-1])
    panel = Panel(colours, "Autocorrelation and its dominant peaks", extent)
    peaks = ranked_peaks(autocorrelation)[:MOST_PEAKS]
    panel.rings(np.vstack([peaks, -peaks]), _LINE, radius=6)
    panel.arrows(np.zeros(2), vectors, _VECTOR)
    return panel


def _side_by_side(panels: list[Panel]) -> Image.Image:
    font = ImageFont.load_default(_FONT_SIZE)
    widths = [max(panel.pixels.shape[1], round(font.getlength(panel.caption))) + _MARGIN for panel in panels]
    height = max(len(panel.pixels) for panel in panels) + _CAPTION_HEIGHT + 2 * _MARGIN
    page = Image.new("RGB", (sum(widths) + _MARGIN, height), _PAGE)
    left = _MARGIN
    for panel, width in zip(panels, widths, strict=True):
        ImageDraw.Draw(page).text((left, _MARGIN), panel.caption, _TEXT, font)
        page.paste(Image.fromarray(panel.pixels), (left, _MARGIN + _CAPTION_HEIGHT))
        left += width
    return page
