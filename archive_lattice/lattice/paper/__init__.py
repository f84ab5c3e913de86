"""Han & McKenna's method as published: propose lattices, score each as a model, keep the best."""

from archive_lattice.lattice.paper.comparison import compare, estimate, grey_levels
from archive_lattice.lattice.paper.hypotheses import propose

__all__ = ["compare", "estimate", "grey_levels", "propose"]
