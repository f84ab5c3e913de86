"""The constants of the likelihood. `python -m evaluation.fit` writes them: do not edit them by hand.

docs/method.md gives the formulae in which they stand.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class LinkConstants:
    """How likely a link is under a translation, and how much it counts."""

    sharpness: float = 10.33
    """The nats that a unit of likeness is worth."""
    chance_factor: float = 1.34
    """How many times its chance level a patch's likeness is measured against."""
    shortfall: float = 3.48
    """The nats lost per unit by which a copy is less alike than the patch's best match anywhere."""
    excess_by_exactness: float = 1.68
    """The power of excess mismatch per unit of exactness. On a machine print, any difference is design."""
    length_by_exactness: float = -0.09
    """The slope in exactness of the power of length by which a ratio grows."""
    offset: float = 4.46
    """The logarithm of the constant that normalises the likelihood ratio."""
    offset_by_zoom: float = -1.14
    """Its change with the logarithm of the view's magnification."""
    offset_by_cornerness: float = -1.52
    """Its change with the logarithm of cornerness: a line's peak is a ridge, which holds more probability."""
    log_stretch: float = -3.54
    """Of the spread of copies along a translation, as a share of its length."""
    log_bend: float = -1.91
    """Of the spread across it. Edgings curve and weft wanders more than cloth stretches."""
    inlier_logit: float = -0.46
    """Of the probability that a patch has a copy at all. The rest are outliers, such as stains."""
    unseen_cost: float = 11.65
    """The nats lost on a patch that shows detail where a repeat too fine to see predicts none."""

    weight_by_zoom: float = 0.75
    """The power of its view's magnification by which a link is weighted."""
    weight_by_prominence: float = 2.12
    """The slope of a weight's logit in the logarithm of contrast, against the cloth's boldest view."""
    weight_by_change: float = 4.15
    """Its slope in the logarithm of the change along the translation. A line says nothing along itself."""
    weight_by_resolution: float = 2.01
    """Its slope in the logarithm of length, where a translation is so short that the view aliases it."""
    first_weight: float = 3.76
    """The logit of a typical link's weight, for a model's first translation."""
    first_weight_by_contrast: float = -0.35
    """Its slope in the logarithm of contrast."""
    first_weight_by_edge: float = -2.29
    """Its slope in the squared distance from the centre line. What runs along an edge is only a frame."""
    second_weight: float = -0.57
    """The same logit for a lattice's second translation."""
    second_weight_by_cornerness: float = 6.00
    """Its slope in the logarithm of cornerness. Any two steps on stripes would otherwise make a lattice."""
    second_weight_by_edge: float = -9.49
    """Its slope in the squared distance from the cloth's centre. A field lies inside its border."""

    log_most_links: float = 4.12
    """Links share their errors, so no number of them counts for more than this many."""
    log_independence: float = -2.28
    """Patches overlap and views repeat each other, so a link counts for this share of an observation."""


@dataclass(frozen=True)
class ModelConstants:
    """How much each of a model's translations counts, and the nats that it costs to state them."""

    double_share: float = 0.12
    """The weight of the saving at twice the first translation, whose links are largely implied by it."""
    triple_share: float = 0.32
    """The same at three times."""
    short_diagonal_share: float = 0.61
    """The same along the shorter diagonal of a lattice's cell."""
    long_diagonal_share: float = 0.54
    """The same along the longer one."""
    first_share: float = -0.86
    """The change in the first translation's weight in a lattice, whose second uses the same patches."""
    second_share: float = 0.23
    """The weight of what the second translation saves when its links are weighted as the first's are."""
    disagreement_cost: float = 13.88
    """What a lattice would pay if all the design had a copy by one translation, and none by the other."""
    faintness_worth: float = 0.99
    """The nats allowed for each unit that log prominence falls, since faint copies match less well."""

    first_cost: float = 5.77
    """What a first translation of typical length costs, beyond its two parameters."""
    first_cost_by_length: float = -3.10
    """Its slope in the logarithm of length."""
    first_cost_by_narrowness: float = -0.99
    """Its slope in the narrowness of the cloth."""
    fineness_cost: float = 7.43
    """Its further slope among very short translations, most of which are weave or net."""
    fineness_cost_by_exactness: float = -8.59
    """The change of that slope with exactness. Weave, net and halftone vary, and a fine print does not."""
    sliver_cost: float = 0.75
    """Its slope as the logarithm of the overlap falls. Some sliver of a picture always matches by chance."""
    second_cost: float = -4.05
    """What a second translation of typical length costs, beyond its two parameters."""
    second_cost_by_length: float = -0.63
    """Its slope in the logarithm of length."""
    second_cost_by_narrowness: float = 1.13
    """Its slope in the narrowness of the cloth."""
    second_upright_cost: float = 0.96
    """What it costs more along the picture's axes, where threads, rows and frames match without a repeat."""
    elongation_cost: float = 4.13
    """Its slope in the logarithm of the ratio of the two lengths. Most cells are compact."""


@dataclass(frozen=True)
class Calibration:
    """From the posterior probability of an answer to the probability that it is right, in logits."""

    slope: float = 0.93
    intercept: float = -0.36
    by_fit: float = -0.11
    """The slope in the share of the design on which a repeat holds."""
    no_repeat: float = 1.09
    """This is added instead when the answer is that nothing repeats."""
    ceiling: float = 3.78
    """The logit of the highest confidence. However clear the evidence, some answers are wrong."""


LINKS, MODELS, CALIBRATION = LinkConstants(), ModelConstants(), Calibration()
