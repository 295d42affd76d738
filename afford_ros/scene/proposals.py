"""From the masks that the head's patches propose to one kernel for each object."""

from dataclasses import dataclass

import numpy as np

from afford_ros.arrays import Floats, sigmoid
from afford_ros.config import SegmentationSettings


@dataclass(frozen=True, eq=False)
class HeadOutputs:
    """For a grid of r by c patches."""

    objectness: Floats
    """(r c,): the logit that a patch lies on an object."""
    quality: Floats
    """(r c,): the logit of the IoU that its mask is expected to have."""
    kernels: Floats
    """(r c, n + m): the factors of `field` and of `detail` that give that mask's logits."""
    field: Floats
    """(n, 4 r, 4 c)"""
    detail: Floats
    """(m, 8 r, 8 c)"""
    kinds: Floats
    """(4, 8 r, 8 c): logits of background, object, robot and person."""


def vote(outputs: HeadOutputs, settings: SegmentationSettings) -> Floats:
    """Let the patches that propose the same mask agree on it, the surest first.

    Returns a kernel for each object, (objects, n + m).
    """
    objectness, quality = sigmoid(outputs.objectness), sigmoid(outputs.quality)
    seeds = np.flatnonzero(objectness > settings.min_objectness)
    scores, kernels = (objectness * quality)[seeds], outputs.kernels[seeds]
    odds = np.exp(outputs.objectness[seeds].clip(max=20))
    masks = (kernels @ _samples(outputs, settings) > 0).astype(np.float32)
    areas = masks.sum(axis=1)
    waiting, taken, agreed = areas > 0, np.zeros(masks.shape[1], np.float32), []
    while (waiting := waiting & (scores > settings.min_score)).any():
        best = np.argmax(scores * waiting)
        shared = masks @ masks[best]
        alike = shared > settings.same_mask * (areas + areas[best] - shared)
        if odds @ alike < settings.min_odds:  # as on a shadow or a table's foot
            waiting &= ~alike
            continue
        weights = scores * alike
        weights /= weights.sum()
        agreed.append(weights @ kernels)
        taken = np.maximum(taken, weights @ masks > 0.5)
        waiting &= ~alike & (masks @ taken < settings.max_taken * areas)
    return np.reshape(agreed, (-1, kernels.shape[1])).astype(np.float32)


def _samples(outputs: HeadOutputs, settings: SegmentationSettings) -> Floats:
    """The field and the detail at points that may lie on an object, (n + m, points)."""
    kinds = outputs.kinds[:, ::2, ::2]
    rows, columns = np.nonzero(kinds[1] > kinds.max(axis=0) + settings.sampled_from)
    step = len(rows) // settings.samples + 1
    rows, columns = rows[::step], columns[::step]
    return np.vstack([outputs.field[:, rows, columns], outputs.detail[:, 2 * rows, 2 * columns]])
