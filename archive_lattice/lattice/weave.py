"""Threads and halftone screens repeat too, but are no design."""

import math

import numpy as np

from archive_lattice.lattice.geometry import Box
from archive_lattice.lattice.model import Model
from archive_lattice.lattice.view import View

FINEST_DESIGN = 5  # pixels of the image; nothing can be drawn in fewer
FEWEST_THREADS = 40  # across the cloth; anything coarser is a design, whatever it looks like
MOST_REPEATS = 66  # designs are promised up to sixty across
FEW_PIXELS = 12
FEEBLE = 0.08  # nats a sample; a screen or a JPEG grid explains little of the picture that it carries
# A weave only shades its colour: by less than this share of it, and within this angle of its hue.
DEEPEST_SHADING, SHADING_DEGREES = 0.2, 8


def is_weave(model: Model, view: View, cloth: Box) -> bool:
    """Whether a repeat shows two of a weave's three signs: very many, very small, and no picture."""
    length = float(np.hypot(*(model.vectors / view.scale).T).max())
    across = math.sqrt(cloth.width * cloth.height) / length
    if length < FINEST_DESIGN:
        return True
    if across < FEWEST_THREADS:
        return False
    draws_nothing = model.saving < FEEBLE or _is_only_shading(view)
    return sum([across > MOST_REPEATS, length < FEW_PIXELS, draws_nothing]) >= 2


def _is_only_shading(view: View) -> bool:
    ground, contrast = np.linalg.norm(view.ground), np.linalg.norm(view.contrast)
    keeps_hue = (
        abs(view.ground @ view.contrast) >= math.cos(math.radians(SHADING_DEGREES)) * ground * contrast
    )
    return bool(keeps_hue and contrast < DEEPEST_SHADING * ground)
