"""Mean-shift belief propagation on the lattice's Markov random field (Park et al., sections 2 and 3.2).

A node's state is its offset from where the spline predicts it, in samples of the unwarped image. There the
lattice is regular, so the error of an edge (equations 4 and 5) is the difference of its nodes' offsets.
"""

import numpy as np

ALPHA = 10.0
"""Weight of appearance in equation 3. Twice the paper's, so that mean shift sees a peak in 3×3 samples."""

BETA = 5.0
"""Weight of geometry in equations 4 and 5."""

WINDOW = np.arange(-1, 2)
"""The rows and columns about its estimate at which mean shift samples a node's belief."""

MAX_SHIFTS = 3
SETTLED = 0.75
"""Samples. A mode this near the centre of its window would not move with another shift."""


def joint_compatibility(correlation: np.ndarray) -> np.ndarray:
    """φ of equation 3."""
    return np.exp(-ALPHA * (1 - correlation))


def pairwise_compatibility(difference: np.ndarray, step: float) -> np.ndarray:
    """ψ of equations 4 and 5 along one axis, for nodes `step` apart. ψ is the product over x and y."""
    return np.exp(-BETA * (difference / step) ** 2).astype(np.float32)


def propagate(
    evidence: np.ndarray, states: np.ndarray, edges: np.ndarray, step: float, *, sweeps: int
) -> np.ndarray:
    """Sum-product belief propagation: the marginals (node, y, x) over each node's own window of states.

    `evidence` is (node, y, x), `states` (node, 2, n) holds the x and the y of each window's columns and
    rows, and `edges` (edge, 2) lists each pair of neighbours once.
    """
    senders, receivers = np.concatenate([edges, edges[:, ::-1]]).T
    kernels = pairwise_compatibility(states[receivers, :, :, None] - states[senders, :, None, :], step)
    across, down = kernels[:, 0].transpose(0, 2, 1), kernels[:, 1]
    inbox = _inboxes(receivers, len(evidence))
    replies = np.roll(np.arange(len(senders)), len(edges))
    # The last message is never written: it pads the inboxes of nodes with fewer neighbours.
    messages = np.ones((len(senders) + 1, *evidence.shape[1:]), np.float32)
    beliefs = evidence
    for _ in range(sweeps):
        sent = down @ (beliefs[senders] / messages[replies]) @ across
        messages[:-1] = sent / sent.sum(axis=(1, 2), keepdims=True) + 1e-8
        beliefs = evidence * messages[inbox].prod(axis=0)
        beliefs /= beliefs.sum(axis=(1, 2), keepdims=True)
    return beliefs


def most_probable_offsets(
    correlations: np.ndarray, edges: np.ndarray, anchors: np.ndarray, step: float
) -> np.ndarray:
    """The mode (x, y) of each node's belief, given its correlation (node, y, x) at offsets about zero.

    `anchors` counts each node's settled neighbours, which hold it towards zero.
    """
    count, size, _ = correlations.shape
    reach = size // 2
    offsets = np.arange(-reach, reach + 1)
    pull = pairwise_compatibility(offsets, step) ** anchors[:, None].astype(np.float32)
    evidence = joint_compatibility(correlations) * pull[:, :, None] * pull[:, None, :]
    # Mean shift climbs the nearest hill, and a fine pattern has many: one coarse look picks the hill.
    beliefs = propagate(evidence, np.broadcast_to(offsets, (count, 2, size)), edges, step, sweeps=2)
    rows, columns = np.divmod(beliefs.reshape(count, -1).argmax(axis=1), size)
    modes = np.column_stack([columns, rows]) - reach
    nodes = np.arange(count)[:, None, None]
    for _ in range(MAX_SHIFTS):
        centres = modes.round().astype(int)
        states = np.clip(centres, 1 - reach, reach - 1)[:, :, None] + WINDOW
        samples = evidence[nodes, states[:, 1, :, None] + reach, states[:, 0, None, :] + reach]
        beliefs = propagate(samples, states, edges, step, sweeps=1)
        modes = (np.stack([beliefs.sum(axis=1), beliefs.sum(axis=2)], axis=1) * states).sum(axis=2)
        if (np.abs(modes - centres) < SETTLED).all():
            break
    return modes


def _inboxes(receivers: np.ndarray, count: int) -> np.ndarray:
    """[k, node]: the index of the node's kth incoming message, or -1."""
    order = np.argsort(receivers)
    slots = np.arange(len(order)) - np.searchsorted(receivers[order], receivers[order])
    inboxes = np.full((slots.max(initial=0) + 1, count), -1)
    inboxes[slots, receivers[order]] = order
    return inboxes
