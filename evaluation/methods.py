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
from evaluation.judging import TWO_WAY_KINDS, is_right, truth_of
from evaluation.labels import DEFAULT_TOLERANCE
from evaluation.rwdv import wedge_variance


def gaussian(variance: int) -> str:
    """The name in the tables of the published method with that variance."""
    return f"Han & McKenna, σ² = {variance}"


DEFAULT, PUBLISHED, RWDV, LIN = "Default", gaussian(100), "RWDV", "Lin et al."
MIXTURE, AIC = "Han & McKenna, mixture", "Han & McKenna, AIC"
SWEPT_VARIANCES = (100, 121, 144, 169, 196, 225, 256)  # These are those of the paper's figure 7.
TABLED_VARIANCES = (100, 144, 196, 264)  # These are those of its table 1.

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
    period: Vector | None = None

    @property
    def vectors(self) -> np.ndarray:
        """The translations that the kind claims, as rows (x, y): two, one or none."""
        if self.kind in TWO_WAY_KINDS and self.lattice:
            return self.lattice.basis
        return np.array([self.period]) if self.kind == "one_way" else np.empty((0, 2))

    def agrees_with(self, other: "Answer") -> bool:
        """Whether this answer would be right if `other` were the truth."""
        return is_right(truth_of(other.vectors, DEFAULT_TOLERANCE), self.kind, self.vectors)

    def transformed(self, matrix: np.ndarray) -> "Answer":
        """The same answer with each vector (x, y) multiplied by a 2×2 matrix."""
        lattice = self.lattice and Lattice.of(self.lattice.basis @ matrix).reduced()
        return replace(self, lattice=lattice, period=self.period and tuple((self.period @ matrix).tolist()))


def default_answer(picture: Picture) -> Answer:
    """What `analyse` says with its default settings."""
    found = analyse(picture)
    texels = found.mesh.texels.tolist() if found.mesh else ()
    return Answer(found.kind, found.lattice, found.bic_ratio or 0.0, found.confidence, texels, found.period)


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
