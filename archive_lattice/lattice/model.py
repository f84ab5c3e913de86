"""The BIC of each way to explain a view."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from archive_lattice.lattice.matching import Match
from archive_lattice.lattice.proposals import reduced_pairs

N = 8192
UNIT = 0.5 * math.log(2 * math.pi * math.e)
FAINT = 0.005
ALIAS=.06
LIVE = 0.05
EPS = 0.05
TAU = 0.25
TAU1 = 0.7
TAUL = 0.
PATCHES = 32
OCC = 1.0
TEXW = 1.
BW=(1,1,1,1)
ABS=0.

@dataclass(frozen=True)
class Model:
    family: Literal["lattice", "border", "lines", "none"]
    matches: tuple[Match, ...]
    bic: float
    saving: float = 0


def compare(matches: list[Match], line: Match | None, area: float) -> list[Model]:
    """Every model that the matches allow, lowest BIC first."""
    models = [Model("none", (), _bic(0, ()))]
    everything = [*matches, line] if line else matches
    if not everything:
        return models
    energy = np.mean([match.energy for match in everything], axis=0)
    floor = FAINT * energy.mean() + ALIAS * energy.max(axis=0) + 1e-9
    shares = energy / (energy + LIVE * energy.mean() + 1e-9) * np.array(BW)[:,None]
    shares = (shares / (shares.sum() + 1e-9)).ravel()
    mismatch = np.array([np.minimum(1, (m.residual + floor) / (m.energy + floor)).ravel() for m in everything])
    mismatch = (mismatch + EPS) / (1 + EPS)
    logs = np.log(mismatch * (2 - mismatch))

    def savings(logs: np.ndarray, best: np.ndarray, tolerance: float) -> np.ndarray:
        return -0.5 * np.maximum(logs, np.minimum(0, best + tolerance)) @ shares

    if line:
        best = along = logs[-1]
        logs = logs[:-1]
    if matches:
        for match, saving in zip(matches, savings(logs, logs.min(axis=0), TAU1)):
            saving *= match.overlap
            models.append(Model("border", (match,), _bic(saving, (match,)), saving))
        pairs = reduced_pairs(np.array([match.vector for match in matches]))
        if len(pairs):
            weaker = logs[pairs].max(axis=1)
            best = np.minimum(weaker.min(axis=0), along) if line else weaker.min(axis=0)
            for (i, j), saving in zip(pairs, savings(weaker, best, TAU)):
                a, b = pair = matches[i], matches[j]
                cell = abs(a.vector[0] * b.vector[1] - a.vector[1] * b.vector[0])
                saving *= max(0, min(1 - OCC * cell / area, a.overlap + b.overlap+1-OCC))
                models.append(Model("lattice", pair, _bic(saving, pair), saving))
    if line:
        saving = savings(along - TAUL * -np.expm1(along), best, TAU)
        models.append(Model("lines", (line,), _bic(saving, (line,)), saving))
    return sorted(models, key=lambda model: model.bic)


def _bic(saving: float, matches: tuple[Match, ...]) -> float:
    parameters = 12 + (12 + 2 * len(matches) if matches else 0)
    slides = PATCHES * np.mean([math.log(1 + math.pi * match.slide_limit**2) for match in matches]) if matches else 0
    return float(N * (UNIT - saving) + parameters / 2 * math.log(N) + slides)
