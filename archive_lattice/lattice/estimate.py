"""The default method: propose translations, measure them, and let BIC choose."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from archive_lattice.lattice.cloth import find_cloth
from archive_lattice.lattice.geometry import Box, Lattice, oriented
from archive_lattice.lattice.matching import Match, Matcher
from archive_lattice.lattice import model as M
from archive_lattice.lattice.model import Model
from archive_lattice.lattice.proposals import Peaks
from archive_lattice.lattice import view as V
from archive_lattice.lattice.view import View
from archive_lattice.lattice.verdict import Hypothesis, Verdict

LEVELS = (0,1,2)
MOST_ACROSS = 75
FINEST = 5
ZOOM_CELL=14
ZOOM_REPEATS=8
LINE_SHARE=.5
PLAUSIBLE=.6
KEEP=2.5

@dataclass
class Search:
    view: View
    matches: list[Match]
    line: Match | None
    across: list[Match]

    def models(self) -> list[Model]:
        area = math.prod(self.view.size) if self.view.mask is None else self.view.mask.sum() + 1
        return M.compare(self.matches, self.line, area)


def search(view: View, hints: Sequence[Lattice]) -> Search:
    matcher = Matcher(view)
    found = Search(view, matcher.matches, None, [])
    if min(view.size) < 16:
        return found
    for hint in hints:
        for vector in hint.reduced().basis * view.scale:
            matcher.match(vector)
    detail, levels = view.detail, []
    for level in range(max(LEVELS)+1):
        if level in LEVELS and min(detail.shape[:2]) >= 8:
            levels.append((2**level, Peaks.of(detail)))
        detail = cv2.pyrDown(detail)
    for step, peaks in levels:
        for vector in peaks.lattice_vectors():
            matcher.match(step * vector)
    step, peaks = levels[0]
    line = peaks.line_vector()
    normal = np.array([-line[1], line[0]]) / np.hypot(*line)
    found.line = matcher.match(step * line, keep=False, axis=normal)
    models = found.models()
    best = next((m for m in models if m.family == "lattice"), None)
    if best and best.saving > 0.01:
        t1, t2 = (match.vector for match in best.matches)
        for vector in (t1 + t2, t1 - t2, 2 * t1, 2 * t2, 3 * t1, 3 * t2):
            matcher.match(vector)
    lines = next((m for m in models if m.family == "lines"), None)
    if lines and lines.saving > LINE_SHARE * max(m.saving for m in models):
        found.across = [match for s, p in levels[:2] for vector in p.steps_across(line) if (match := matcher.match(s * vector, axis=normal))]
    return found


def gather(pixels, mask=None, hints=()):
    cloth = find_cloth(pixels) if mask is None else Box(*cv2.boundingRect(mask.astype(np.uint8)))
    if not cloth.width:
        cloth = Box(0, 0, *pixels.shape[1::-1])
    found = search(View.of(pixels, cloth, mask), hints)
    models = found.models()
    best = models[0]
    plausible = [np.array([x.vector for x in m.matches]) for m in models if m.family == "lattice" and m.saving > max(.02, PLAUSIBLE * best.saving)]
    if plausible and best.family != "lines" and max(found.view.scale) < 0.8:
        basis = min(plausible, key=lambda b: abs(np.linalg.det(b)))
        if abs(np.linalg.det(basis)) < ZOOM_CELL**2 or np.hypot(*basis.T).min() < 8:
            extent = np.maximum(ZOOM_REPEATS * abs(basis).max(axis=0), KEEP * abs(plausible[0]).max(axis=0)) / found.view.scale
            extent *= max(1, V.SIDE / math.sqrt(extent.prod()))
            width, height = np.minimum(extent, cloth[2:]).astype(int).tolist()
            window = Box(cloth.x + (cloth.width - width) // 2, cloth.y + (cloth.height - height) // 2, width, height)
            closer = search(View.of(pixels, window, mask), [Lattice.of(basis / found.view.scale)])
            if closer.models()[0].family == "lattice":
                found = closer
    return cloth, found


def estimate(pixels: np.ndarray, *, mask: np.ndarray | None = None, hints: Sequence[Lattice] = ()) -> Verdict:
    return decide(*gather(pixels, mask, hints))


def decide(cloth, found) -> Verdict:
    models = found.models()
    scale = found.view.scale
    finest = max(FINEST, math.sqrt(cloth.width * cloth.height) / MOST_ACROSS)
    def is_weave(m): return all(np.hypot(*(x.vector / scale)) < finest for x in m.matches)
    lattices = [m for m in models if m.family == "lattice" and not is_weave(m)]
    others = [m for m in models if m.family != "lattice" or is_weave(m)]
    hypotheses = []
    for m in lattices:
        lattice = Lattice.of([x.vector / scale for x in m.matches]).reduced()
        if len(hypotheses) < 6 and not any(lattice.matches(h.lattice) for h in hypotheses):
            hypotheses.append(Hypothesis(lattice, m.bic))
    common = dict(hypotheses=tuple(hypotheses), bic_irregular=others[0].bic, cloth=cloth, confidence=1.0, fit=min(x.holds for x in lattices[0].matches) if lattices else 0.0)
    if lattices and lattices[0].bic < others[0].bic:
        return Verdict(kind="regular", lattice=hypotheses[0].lattice, **common)
    none = next(m for m in models if m.family == "none")
    period = None
    if others[0].family in ("border", "lines"):
        period = next((m for m in models if m.family == "border" and m.bic < none.bic and any(m.matches[0] is a for a in found.across)), None)
        if period is None and others[0].family == "border":
            period = others[0]
    if period and not is_weave(period):
        return Verdict(kind="one_way", lattice=None, period=oriented(tuple((period.matches[0].vector / scale).tolist())), **common)
    return Verdict(kind="irregular", lattice=None, **common)
