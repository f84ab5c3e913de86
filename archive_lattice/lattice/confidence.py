"""How clearly the winning model beat the other answers, so that the doubtful few can be reviewed."""

import math
from collections.abc import Iterable

from archive_lattice.lattice.model import SAMPLES, Model

LARGER = 1.5  # times the winner's cell: a multiple, rather than another measurement of the same
MULTIPLE_LEAD = 0.3  # the lead over a multiple whose repeats are no more alike than the winner's
SOLID_SAVING = 0.25  # nats a sample, as a good photograph gives; a feeble winner is doubted for that alone
CLEAR_LEAD = 0.1  # a lead of this much gives a confidence of 1 − 1/e


def confidence(winner: Model, rivals: Iterable[Model]) -> float:
    """From 0, a tie with some rival, to 1. It ranks images; it is not a probability."""
    return confidence_of_lead(min((_lead(winner, rival) for rival in rivals), default=1.0))


def confidence_of_lead(lead: float) -> float:
    return -math.expm1(-max(0.0, lead) / CLEAR_LEAD)


def _lead(winner: Model, rival: Model) -> float:
    """The gap between their BICs, as a share of what was at stake."""
    if winner.family == rival.family == "lattice" and rival.cell_area > LARGER * winner.cell_area:
        # A multiple always trails closely, by the cost of its texel. The doubt is whether it fits better.
        return MULTIPLE_LEAD - (rival.likeness - winner.likeness) / (winner.likeness + 1e-9)
    if winner.family == "none":
        return (rival.bic - winner.bic) / rival.penalty
    return (rival.bic - winner.bic) / (SAMPLES * max(winner.saving, SOLID_SAVING))
