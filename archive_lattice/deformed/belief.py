"""Mean-shift belief propagation on the lattice's Markov random field (Park et al., sections 2 and 3.2).

A node's state is its offset from where the spline predicts it, in samples of the unwarped image. There the
lattice is regular, so the error of an edge (equations 4 and 5) is the difference of its nodes' offsets.
"""

from dataclasses import dataclass

import numpy as np

# These weigh appearance in equation 3, and geometry in equations 4 and 5. They are equal, as in the paper,
# but four times as large, so that a belief is peaked enough to place a node between samples.
ALPHA = BETA = 20.0
# Each node is sampled at these rows and columns about its estimate, times the spacing.
WINDOW = np.arange(-2, 3, dtype=np.float32)
# Mean shift starts with a wide kernel, to find the right hill, and climbs it with a narrow one.
SPACINGS = (2.0, 0.8)
# It moves on when no estimate shifts by this share of the spacing, or after this many shifts.
SETTLED, MOST_SHIFTS = 0.4, 3
# Messages cross this many edges between one shift and the next.
SWEEPS = 2


@dataclass(frozen=True, eq=False)
class Field:
    """Nodes that are sought together."""

    correlations: np.ndarray
    """(node, y, x): each node's likeness to the template, at whole offsets centred on zero."""
    edges: np.ndarray
    """(edge, 2): each pair of neighbours, once."""
    anchors: np.ndarray
    """How many settled neighbours hold each node towards zero."""
    step: float
    """The length of an edge, in samples."""

    def modes(self) -> np.ndarray:
        """The offset (x, y) at which each node's belief peaks.

        No whole belief is ever computed. Messages pass between small grids of samples, and each grid then
        moves to the mean of its samples, weighted by their beliefs.
        """
        modes = np.zeros((len(self.correlations), 2), np.float32)
        for spacing in SPACINGS:
            for _ in range(MOST_SHIFTS):
                beliefs = self.beliefs(modes[:, :, None] + spacing * WINDOW, sweeps=SWEEPS)
                shifts = np.stack([beliefs.sum(axis=1), beliefs.sum(axis=2)], axis=1) @ WINDOW
                modes += spacing * shifts
                if np.abs(shifts).max() < SETTLED:
                    break
        return modes

    def beliefs(self, states: np.ndarray, *, sweeps: int) -> np.ndarray:
        """Sum-product belief propagation: the marginals (node, y, x) over each node's own grid of samples.

        `states` (node, 2, n) holds the x of each grid's columns and the y of its rows.
        """
        senders, receivers = np.concatenate([self.edges, self.edges[:, ::-1]]).T
        kernels = np.exp(self._log_compatibility(states[receivers, :, :, None] - states[senders, :, None, :]))
        across, down = kernels[:, 0].transpose(0, 2, 1), kernels[:, 1]
        pull = self.anchors[:, None, None].astype(np.float32) * self._log_compatibility(states)
        evidence = _normalised(ALPHA * self.likeness_at(states) + pull[:, 0, None, :] + pull[:, 1, :, None])
        inboxes = _inboxes(receivers, len(evidence))
        replies = np.roll(np.arange(len(senders)), len(self.edges))
        # The last message is never written: it pads the inboxes of nodes with fewer neighbours.
        messages = np.ones((len(senders) + 1, *evidence.shape[1:]), np.float32)
        beliefs = evidence
        for _ in range(sweeps):
            sent = down @ (beliefs[senders] / messages[replies]) @ across + 1e-30
            messages[:-1] = sent / sent.sum(axis=(1, 2), keepdims=True) + 1e-6
            beliefs = evidence * messages[inboxes].prod(axis=0)
            beliefs /= beliefs.sum(axis=(1, 2), keepdims=True)
        return beliefs

    def likeness_at(self, states: np.ndarray) -> np.ndarray:
        """The correlations (node, y, x) on such grids of samples. They fade to zero beyond those given."""
        size = self.correlations.shape[1]
        shares = np.maximum(0, 1 - np.abs(states[..., None] - np.arange(size, dtype=np.float32) + size // 2))
        return shares[:, 1] @ self.correlations @ shares[:, 0].transpose(0, 2, 1)

    def _log_compatibility(self, difference: np.ndarray) -> np.ndarray:
        """ln ψ along one axis. ψ is the product over x and y, so a message is two small matrix products."""
        return np.maximum(-BETA / self.step**2 * difference**2, -30)


def _normalised(logarithms: np.ndarray) -> np.ndarray:
    values = np.exp(np.maximum(logarithms - logarithms.max(axis=(1, 2), keepdims=True), -30))
    return values / values.sum(axis=(1, 2), keepdims=True)


def _inboxes(receivers: np.ndarray, count: int) -> np.ndarray:
    """[k, node]: the index of the node's kth incoming message, or -1."""
    order = np.argsort(receivers)
    slots = np.arange(len(order)) - np.searchsorted(receivers[order], receivers[order])
    inboxes = np.full((slots.max(initial=0) + 1, count), -1)
    inboxes[slots, receivers[order]] = order
    return inboxes
