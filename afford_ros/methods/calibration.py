"""What the default method learns from a bank, in closed form, before it sees a query."""

from dataclasses import dataclass

import numpy as np

from afford_ros.arrays import Floats, Ints, unit
from afford_ros.config import Cosine, McmSettings
from afford_ros.methods.base import Examples

_BLOCK = 1024


@dataclass(frozen=True, eq=False)
class Calibration:
    voters: Ints
    """Rows of the labelled examples, less their near-duplicates."""
    centre: Floats
    """(d,)"""
    whitening: Floats
    """(d, d)"""

    def project(self, features: Floats) -> Floats:
        """Move features into the space in which neighbourhoods are found.

        `features` is (n, d). Returns unit vectors of the same shape.
        """
        return unit((unit(features) - self.centre) @ self.whitening)


def calibrate(
    examples: Examples, origin: Floats, duplicate: Cosine, settings: McmSettings
) -> Calibration:
    """Find a bank's centre, its whitening and its distinct examples.

    `origin` (d,) and `duplicate` are those of the backbone's feature space.
    """
    width = examples.features.shape[1]
    label_sets, set_of = np.unique(examples.truth, axis=0, return_inverse=True)
    voters, means = [np.empty(0, int)], [origin] * settings.origin_weight
    scatter = np.zeros((width, width))
    for index in np.flatnonzero(label_sets.any(axis=1)):
        rows = np.flatnonzero(set_of.ravel() == index)
        points = unit(examples.features[rows])
        distinct = _distinct(unit(points - origin), duplicate)
        voters.append(rows[distinct])
        means.append(points[distinct].mean(axis=0))
        spread = points[distinct] - means[-1]
        scatter += spread.T @ spread
    kept = np.sort(np.concatenate(voters))
    # Few examples say little about the scatter, so they whiten less.
    share = settings.whitening * min(1, (len(kept) - len(means) + settings.origin_weight) / width)
    variances, axes = np.linalg.eigh(scatter)
    whitening = axes / np.sqrt(share * variances / (variances.mean() or 1) + 1 - share)
    return Calibration(
        kept, np.mean(means, axis=0).astype(np.float32), whitening.astype(np.float32)
    )


def _distinct(points: Floats, duplicate: Cosine) -> Ints:
    """Rows of unit `points` that no earlier kept row duplicates."""
    kept = np.empty(0, int)
    for start in range(0, len(points), _BLOCK):
        block = points[start : start + _BLOCK]
        new = (block @ points[kept].T).max(axis=1, initial=-1) < duplicate
        twins = np.triu(block @ block.T >= duplicate, k=1)
        for row in np.flatnonzero(twins.any(axis=1)):
            if new[row]:
                new &= ~twins[row]
        kept = np.append(kept, start + np.flatnonzero(new))
    return kept
