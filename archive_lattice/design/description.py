"""Everything that the catalogue says of a design, and the columns that hold it."""

from dataclasses import dataclass

from archive_lattice.design.colours import Colour
from archive_lattice.design.layout import Layout


@dataclass(frozen=True, kw_only=True)
class Design:
    """A pattern in the trade's terms. What needs a repeat is None where there is none."""

    layout: Layout | None = None
    repeats_across: float | None = None
    repeats_down: float | None = None
    lattice_class: str | None = None
    wallpaper_group: str | None = None
    is_mirror_repeat: bool | None = None
    colours: tuple[Colour, ...]
    """Largest share first."""
    ground_colour: str
    signature: bytes
    """Compared by `design.distances.signature_distances`."""

    def columns(self) -> dict[str, object]:
        """The catalogue's columns, but for those in centimetres, which need a scale."""
        layout = self.layout
        return {
            "repeat_layout": layout and layout.name,
            "repeat_width_px": layout and layout.width,
            "repeat_height_px": layout and layout.height,
            "repeat_drop": layout and layout.drop,
            "skew_degrees": layout and layout.skew,
            "repeats_across": self.repeats_across,
            "repeats_down": self.repeats_down,
            "lattice_class": self.lattice_class,
            "wallpaper_group": self.wallpaper_group,
            "is_mirror_repeat": self.is_mirror_repeat,
            "colours": [colour._asdict() for colour in self.colours],
            "ground_colour": self.ground_colour,
            "signature": self.signature,
        }
