"""The methods compared, each answering in pixels of the picture it is shown."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from archive_lattice.analysis import analyse
from archive_lattice.images.picture import Picture
from archive_lattice.lattice.geometry import Lattice, Vector
from archive_lattice.lattice.paper import compare, grey_levels
from archive_lattice.lattice.paper.hypotheses import elect, hypotheses_from
from archive_lattice.lattice.paper.models import Clusters, criterion
from archive_lattice.lattice.paper.peaks import autocorrelate, ranked_peaks
from archive_lattice.lattice.verdict import Hypothesis
from archive_lattice.settings import PaperSettings
from evaluation.rwdv import wedge_variance


def gaussian(variance: int) -> str:
    return f"Han & McKenna, σ² = {variance}"


DEFAULT, PUBLISHED, RWDV, LIN = "Default", gaussian(100), "RWDV", "Lin et al."
MIXTURE, AIC = "Han & McKenna, mixture", "Han & McKenna, AIC"
SWEPT_VARIANCES = (100, 121, 144, 169, 196, 225, 256)  # the paper's figure 7
TABLED_VARIANCES = (100, 144, 196, 264)  # its table 1

VARIANTS = {gaussian(v): PaperSettings(variance=v) for v in (*SWEPT_VARIANCES, *TABLED_VARIANCES)} | {
    MIXTURE: PaperSettings(clusters="mixture"),
    AIC: PaperSettings(criterion="aic"),
}
LIU = {f"Liu et al., {peaks} peaks": peaks for peaks in (10, 40, 70)}
CLASSIFIERS = (DEFAULT, *map(gaussian, TABLED_VARIANCES), MIXTURE, AIC)
ESTIMATORS = (*CLASSIFIERS, *LIU, LIN)


@dataclass(frozen=True)
class Answer:
    """What one method said of one image. A method leaves out what it does not attempt."""

    kind: str | None = None
    lattice: Lattice | None = None
    score: float = 0.0
    """Higher is more regular: the ratio of the criteria, or RWDV's variance."""
    confidence: float | None = None
    texels: Sequence[Sequence[Vector]] = ()
    """The corners of each cell of a mesh."""

    @property
    def is_regular(self) -> bool:
        return self.kind in ("regular", "deformed")

    def transformed(self, matrix: np.ndarray) -> "Answer":
        return replace(self, lattice=self.lattice and Lattice.of(self.lattice.basis @ matrix).reduced())


def default_answer(picture: Picture) -> Answer:
    found = analyse(picture)
    texels = found.mesh.texels.tolist() if found.mesh else ()
    return Answer(found.kind, found.lattice, found.bic_ratio or 0.0, found.confidence, texels)


def published_answers(picture: Picture, *, with_rivals: bool) -> dict[str, Answer]:
    """The published method and, if wanted, its variants and rivals, which share its peaks and clusters."""
    grey = grey_levels(picture.pixels)
    peaks = ranked_peaks(autocorrelate(grey))
    variants = VARIANTS if with_rivals else {PUBLISHED: VARIANTS[PUBLISHED]}
    scored: dict[str, list[Hypothesis]] = {name: [] for name in variants}
    for lattice in hypotheses_from(peaks):
        clusters = Clusters.of(grey, lattice)
        for name, settings in variants.items():
            scored[name].append(Hypothesis(lattice, criterion(clusters, settings)))

    answers = {}
    for name, settings in variants.items():
        verdict = compare(scored[name], grey.shape, settings)
        answers[name] = Answer(verdict.kind, verdict.lattice, verdict.bic_ratio or 0.0)
    if with_rivals:
        answers |= {name: Answer(lattice=elect(peaks[:count])) for name, count in LIU.items()}
        answers |= {LIN: Answer(lattice=elect(peaks)), RWDV: Answer(score=wedge_variance(grey))}
    to_original = np.diag([picture.width / grey.shape[1], picture.height / grey.shape[0]])
    return {name: answer.transformed(to_original) for name, answer in answers.items()}
