"""Han & McKenna's figures 7, 10 and 11, for these results."""

from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from evaluation.comparisons import can_classify
from evaluation.copies import NOISY, ORIGINAL
from evaluation.measures import error_rates
from evaluation.methods import AIC, DEFAULT, LIN, LIU, MIXTURE, PUBLISHED, RWDV, SWEPT_VARIANCES, gaussian
from evaluation.results import Results

PRIORS = np.arange(1, 10) / 10

_DICE_ERRORS = np.linspace(0, 1, 201)
_G_SCORES = np.geomspace(0.001, 1000, 201)
_DASHES = "-", "--", "-.", ":"
_STYLES = {
    DEFAULT: ("#b3261e", "-"),
    **{
        m: ("#1f4287", dash)
        for m, dash in zip((PUBLISHED, gaussian(264), MIXTURE, AIC), _DASHES, strict=True)
    },
    **{m: ("#4f7f52", dash) for m, dash in zip(LIU, _DASHES, strict=False)},
    LIN: ("#777777", "-"),
}


def write_plots(results: Results, folder: Path) -> None:
    """Write every plot that these results can fill."""
    folder.mkdir(parents=True, exist_ok=True)
    regular = results.with_lattice
    if regular:
        _geometry(regular).savefig(folder / "geometry.png")
    if can_classify(results):
        _classification(regular, results.irregular).savefig(folder / "classification.png")
    if all(map(results.has, NOISY)):
        _noise(regular).savefig(folder / "noise.png")


def _geometry(results: Results) -> Figure:
    figure = Figure((11, 4.2), layout="constrained")
    left, right = figure.subplots(1, 2)
    for method, (colour, dash) in _STYLES.items():
        left.plot(*_shares_within(1 - results.dice(method), _DICE_ERRORS), dash, c=colour, label=method)
        right.semilogx(*_shares_within(results.g_score(method), _G_SCORES), dash, c=colour)
    _label(left, "1 − Dice coefficient")
    _label(right, "g-score (pixels)")
    figure.legend(loc="outside right center", frameon=False)
    return figure


def _classification(regular: Results, irregular: Results) -> Figure:
    figure = Figure((8, 4.2), layout="constrained")
    axes = figure.subplots()
    for method in (DEFAULT, PUBLISHED):
        rates = error_rates(*regular.scores(method, irregular))
        axes.plot(*rates, c=_STYLES[method][0], label=f"{method}, by ratio")
    swept = [error_rates(*regular.scores(gaussian(v), irregular), [1]) for v in SWEPT_VARIANCES]
    axes.plot(*np.hstack(swept), "o", c=_STYLES[PUBLISHED][0], label="Han & McKenna, σ² from 100 to 256")
    rates = error_rates(*regular.scores(RWDV, irregular), np.log((1 - PRIORS) / PRIORS))
    axes.plot(*rates, "s-", c="#777777", label="RWDV, prior from 0.1 to 0.9")
    axes.plot([0, 1], [0, 1], ":", c="#bbbbbb")
    _label(axes, "False positive rate", "False negative rate")
    figure.legend(loc="outside right center", frameon=False)
    return figure


def _noise(results: Results) -> Figure:
    figure = Figure((11, 4.2), layout="constrained")
    for axes, method in zip(figure.subplots(1, 2), (DEFAULT, PUBLISHED), strict=True):
        for copy, dash in zip((ORIGINAL, *NOISY), _DASHES, strict=True):
            curve = _shares_within(1 - results.dice(method, copy), _DICE_ERRORS)
            axes.plot(*curve, dash, c=_STYLES[method][0], label=copy)
        _label(axes, "1 − Dice coefficient")
        axes.set_title(method)
        axes.legend(loc="lower right", frameon=False)
    return figure


def _shares_within(errors: np.ndarray, limits: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """An image with no lattice has the greatest error, and so is never counted."""
    return limits, (errors < limits[:, None]).mean(axis=1)


def _label(axes: Axes, across: str, up: str = "Share of images within that error") -> None:
    axes.set(xlabel=across, ylabel=up, ylim=(-0.02, 1.02))
    axes.margins(x=0.02)  # or a faultless curve would hide behind the axes
    axes.grid(color="#eeeeee")
    axes.spines[["top", "right"]].set_visible(False)
