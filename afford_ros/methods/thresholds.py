"""The paper's thresholds: the point of a ROC curve that is nearest to its corner."""

import numpy as np

from afford_ros.arrays import Floats
from afford_ros.methods.base import REJECTED, Evidence


def corner_threshold(positives: Floats, negatives: Floats) -> float:
    """Find the angle that minimises equation 7, halfway between two of the examples' angles.

    `positives` and `negatives` are the angles of the examples with a label and without it.
    Returns NaN without positives.
    """
    from sklearn.metrics import roc_curve  # slow to import, and the default method doesn't need it

    if not len(positives):
        return np.nan
    angles = np.concatenate([positives, negatives])
    if len(negatives):
        has_label = np.arange(len(angles)) < len(positives)
        false, true, scores = roc_curve(has_label, -angles, drop_intermediate=False)
        largest = -scores[1 + np.hypot(1 - true, false)[1:].argmin()]  # the first accepts nothing
    else:
        largest = positives.max()
    beyond = angles[angles > largest]
    return float((largest + beyond.min()) / 2 if len(beyond) else largest)


def thresholded(labels: tuple[str, ...], angles: Floats, thresholds: Floats) -> Evidence:
    """Accept each label up to its threshold, with the score threshold / (threshold + angle).

    `angles` is (q, labels) and `thresholds` (labels,).
    """
    logits = np.nan_to_num(np.log((thresholds + 1e-12) / (angles + 1e-12)), nan=REJECTED)
    return Evidence(labels, logits, angles, logits.max(axis=1, initial=REJECTED))
