"""Looking ever more closely at a cloth, until the answer is clear."""

import math
from collections.abc import Sequence

import numpy as np

from archive_lattice.lattice import hypotheses
from archive_lattice.lattice.comparison import Comparison
from archive_lattice.lattice.geometry import Lattice
from archive_lattice.lattice.hypotheses import Proposal
from archive_lattice.lattice.patches import Patches
from archive_lattice.lattice.proposals import propose
from archive_lattice.lattice.view import View
from archive_lattice.lattice.views import Views, Zoom

# These show the whole cloth, and find repeats from a sliver of overlap to about thirty across.
GLANCE, WHOLE = Zoom(64, 64, 48, 6), Zoom(128, 128, 128, 10)
# These show its middle, and find repeats to about two hundred across.
CLOSE_UPS = (Zoom(256, 128, 64, 6), Zoom(512, 96, 32, 4), Zoom(1024, 80, 24, 4), Zoom(2048, 80, 24, 4))
# Enlarging places a copy more exactly, but no close-up enlarges the picture by more than this.
MOST_ENLARGED = 1.8
# A close-up that has blurred away less than this share of what it shows is the last, unless its leading
# proposals span fewer pixels than this.
NOTHING_FINER, CRAMPED = 0.25, 8
# Once a lattice leads clearly, a closer view need only check it. That takes at most this side, and this many
# patches.
CHECKED_SIDE, CHECKED_PATCHES = 96, 48

# An answer is settled if its log odds are this high, and its translations span this many pixels of the view.
# In fewer, copies that differ only in the colour of a detail look alike.
CLEAR_LEAD, WELL_SEEN = 3.0, 11
# No repeat is settled at these odds, since its rivals are many and each is unlikely.
CLEAR_LEAD_OF_NONE = 2.0
# A repeat must also hold on this share of the design. On less, it may be the border of a finer field. A
# border repeats one way, so a lattice may hold on less, unless it has been seen only at a glance.
CLEAR_FIT, CLEAR_FIT_OF_LATTICE = 0.82, 0.7
# The view may not have blurred away more than this many times what it shows, or it may show only a moiré.
MOST_LOST = 12
# A glance can settle only a lattice, and proposes nothing unless its patches have copies this exact.
EXACT_AT_A_GLANCE = 0.8
# This many of the leading models of each kind are compared in the end.
SHORTLIST, SHORTLIST_IF_SETTLED = 5, 4


def search(views: Views, hints: Sequence[Lattice] = ()) -> Comparison:
    """Propose translations from ever closer views, and compare the models that they make."""
    hinted = [Proposal(vector, 0) for hint in hints for vector in hint.reduced().basis]
    samples: list[Patches] = []
    proposals: list[Proposal] = []

    def look(zoom: Zoom, so_far: Comparison | None = None) -> View:
        samples.append(views.look(_lightened(zoom) if so_far and _is_likely_lattice(so_far) else zoom))
        view = samples[-1].view
        # A closer view places a translation more exactly, so its proposals come first.
        proposals[:0] = [
            Proposal(each, 1 / view.scale.max()) for each in propose(samples[-1], zoom.proposals)
        ]
        return view

    def compared() -> Comparison:
        return hypotheses.compared(tuple(samples), views.cloth, [*hinted, *proposals])

    glimpsed = None
    if hypotheses.exactness([views.look(GLANCE)]) > EXACT_AT_A_GLANCE:
        look(GLANCE)
        if clear := _settled(glimpsed := compared()):
            return hypotheses.shortlisted(clear, SHORTLIST_IF_SETTLED, hinted=len(hinted))
    else:
        samples.append(views.look(GLANCE))
    look(WHOLE, glimpsed)
    if clear := _settled(rough := compared()):
        return hypotheses.shortlisted(clear, SHORTLIST_IF_SETTLED, hinted=len(hinted))
    if close_ups := [zoom for zoom in CLOSE_UPS if zoom.side < MOST_ENLARGED * math.sqrt(views.cloth.area)]:
        proposals[:] = hypotheses.promising(rough)
        for zoom in close_ups:
            view = look(zoom, rough)
            is_cramped = any(
                np.hypot(*vector) < CRAMPED * pixel for vector, pixel in proposals[: zoom.proposals // 2]
            )
            if view.lost_energy < NOTHING_FINER * view.typical_energy and not is_cramped:
                break
        rough = compared()
    return hypotheses.shortlisted(hypotheses.with_relatives(rough), SHORTLIST, hinted=len(hinted))


def _is_likely_lattice(comparison: Comparison) -> bool:
    winner = comparison.winner
    is_lattice = len(comparison.basis(winner)) == 2
    return is_lattice and comparison.fit(winner) > CLEAR_FIT_OF_LATTICE and comparison.lead > CLEAR_LEAD


def _lightened(zoom: Zoom) -> Zoom:
    return zoom._replace(shown=min(zoom.shown, CHECKED_SIDE), patches=min(zoom.patches, CHECKED_PATCHES))


def _settled(rough: Comparison) -> Comparison | None:
    """The comparison with its leader's relatives, if the answer is clear both without them and with them."""
    if not _is_clear(rough):
        return None
    wider = hypotheses.with_relatives(rough) if len(rough.basis(rough.winner)) else rough
    return wider if _is_clear(wider) else None


def _is_clear(comparison: Comparison) -> bool:
    view, is_glance = comparison.samples[-1].view, len(comparison.samples) == 1
    lengths = np.hypot(*(comparison.translations(comparison.winner) * view.scale).T)
    is_lattice = len(lengths) == 2
    least_fit = CLEAR_FIT_OF_LATTICE if is_lattice and not is_glance else CLEAR_FIT
    return bool(
        view.lost_energy < MOST_LOST * (view.typical_energy + 1)
        and (is_lattice or not is_glance)
        and (lengths > WELL_SEEN).all()
        and comparison.fit(comparison.winner) > least_fit
        and comparison.lead > (CLEAR_LEAD if len(lengths) else CLEAR_LEAD_OF_NONE)
    )
