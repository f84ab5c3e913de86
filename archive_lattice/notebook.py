"""Results as pictures, in Jupyter and any other notebook that shows HTML."""

import base64
import io
from dataclasses import dataclass
from html import escape

import pyarrow as pa

from archive_lattice.analysis import Analysis, Image, picture_from
from archive_lattice.catalogue.parts import Row
from archive_lattice.cli.figure import draw_figure
from archive_lattice.errors import UsageError
from archive_lattice.export.wording import WORDING_NEEDS, heading, repeat_line
from archive_lattice.query.database import Database, consult
from archive_lattice.query.reader import Catalogue
from archive_lattice.query.sql import identifier, listed, literal
from archive_lattice.settings import Settings

# A notebook holds its pictures within its own file, so by default it gets no more than these.
MOST_SHOWN = 48

_GRID = "display:flex;flex-wrap:wrap;gap:12px"
_CARD = "width:160px;margin:0;font-size:12px;line-height:1.3;overflow-wrap:anywhere"
_THUMBNAIL = "width:160px;height:160px;object-fit:contain"


@dataclass(frozen=True, repr=False)
class Shown:
    """What a notebook displays as the value of a cell. Its `html` holds its pictures too."""

    html: str
    text: str

    def _repr_html_(self) -> str:
        return self.html

    def __repr__(self) -> str:
        return self.text


def show(result: Analysis | pa.Table, source: "Image | Catalogue", *, limit: int = MOST_SHOWN) -> Shown:
    """Show an analysis, or rows of a catalogue, as pictures.

    Parameters
    ----------
    result
        An `Analysis`, or a table with the column `path`, as from `Catalogue.find`, `similar` or `query`.
    source
        The image that was analysed, or the catalogue that gave the rows.
    limit
        The most rows to show.

    Returns
    -------
    Shown
        A notebook displays it: the figure of `inspect`, or a captioned thumbnail for each row, in order.
    """
    if isinstance(result, Analysis) and not isinstance(source, Catalogue):
        return _figure(result, source)
    if isinstance(result, pa.Table) and isinstance(source, Catalogue) and "path" in result.column_names:
        return _grid(result, source, limit)
    raise UsageError("Give an Analysis with its image, or a table that has `path` with its Catalogue.")


def _figure(analysis: Analysis, image: Image) -> Shown:
    picture = picture_from(image, Settings())
    if (picture.width, picture.height) != (analysis.width, analysis.height):
        raise UsageError(
            f"That is not the image that was analysed, which is {analysis.width} × {analysis.height} px."
        )
    draw_figure(picture, analysis).save(content := io.BytesIO(), "JPEG", quality=90, subsampling=0)
    text = f"The analysis of an image whose kind is {analysis.kind}"
    return Shown(_picture(content.getvalue(), text, "max-width:100%"), text)


def _grid(table: pa.Table, catalogue: Catalogue, limit: int) -> Shown:
    named = [name for name in ("path", "piece", "match") if name in table.column_names]
    rows = table.select(named).slice(0, limit).to_pylist()
    held = consult(catalogue.out_folder, lambda database: _held(database, [row["path"] for row in rows]))
    cards = "".join(
        _card(held.get((row["path"], row.get("piece")), {}) | {"match": None} | row) for row in rows
    )
    text = f"{len(table):,} {'row' if len(table) == 1 else 'rows'}"
    if len(rows) < len(table):
        text = f"The first {len(rows):,} of {text}"
    return Shown(f'<div style="{_GRID}">{cards}</div><p>{text}</p>', text)


def _held(database: Database, paths: list[str]) -> dict[tuple[str, int | None], Row]:
    """What the cards show, by path and piece. Without a piece, a page has its largest."""
    title = identifier(database.columns.title) if database.columns.title else "NULL"
    names = ", ".join(literal(str(path)) for path in paths)
    rows = database.connection.sql(
        f"""SELECT path, piece, {title} AS title, thumbnail.bytes AS jpeg, {listed(WORDING_NEEDS)}
        FROM located_cloths WHERE path IN ({names or "NULL"})
        ORDER BY cloth_width::BIGINT * cloth_height"""
    ).to_arrow_table()
    return {(row["path"], piece): row for row in rows.to_pylist() for piece in (None, row["piece"])}


def _card(row: Row) -> str:
    name = f"{row['path']}, piece {row['piece']}" if row.get("piece") else str(row["path"])
    picture = _picture(row["jpeg"], name, _THUMBNAIL) if row.get("jpeg") else ""
    title = f"<b>{escape(str(row['title']))}</b><br>" if row.get("title") else ""
    lines = name, repeat_line(row) if picture else "No picture", row["match"] and heading(str(row["match"]))
    caption = "<br>".join(escape(line) for line in lines if line)
    # Without these classes, a notebook would typeset the text between two dollar signs as mathematics.
    opening = f'<figure class="tex2jax_ignore mathjax_ignore" style="{_CARD}">'
    return f"{opening}{picture}<figcaption>{title}{caption}</figcaption></figure>"


def _picture(jpeg: bytes, text: str, style: str) -> str:
    content = base64.b64encode(jpeg).decode()
    return f'<img src="data:image/jpeg;base64,{content}" alt="{escape(text)}" style="{style}">'
