"""What the paper's two methods share: a cluster of raw features and a threshold for each label."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Iterable

import numpy as np

from afford_ros.arrays import Floats, Ints
from afford_ros.methods.base import NO, YES, Evidence, Examples
from afford_ros.methods.thresholds import corner_threshold, thresholded


class ClusterMethod(ABC):
    """`threshold` is an angle for all labels; None finds one for each label by equation 7."""

    def __init__(self, examples: Examples, threshold: float | None) -> None:
        self.features = examples.features
        self.members: dict[str, Ints] = {
            label: np.flatnonzero(column == YES)
            for label, column in zip(examples.labels, examples.truth.T, strict=True)
        }
        self._prepare(self.members)
        self._fixed = np.nan if threshold is None else threshold
        self.thresholds: dict[str, float] = {}
        if threshold is None:
            for label, column in zip(examples.labels, examples.truth.T, strict=True):
                self.thresholds[label] = corner_threshold(
                    self._own_angles(label, self.members[label]),
                    self._own_angles(label, np.flatnonzero(column == NO)),
                )

    def weigh(self, queries: Floats) -> Evidence:
        thresholds = np.array([self.thresholds.get(label, self._fixed) for label in self.members])
        return thresholded(tuple(self.members), self.angles(queries), thresholds)

    def following(self, registered: Examples) -> "ClusterMethod":
        """Registered examples join their labels' clusters. The thresholds stay."""
        if not registered.truth.any():
            return self
        grown = copy.copy(self)
        grown.features = np.vstack([self.features, registered.features])
        grown.members = dict(self.members)
        for label, column in zip(registered.labels, registered.truth.T, strict=True):
            new = len(self.features) + np.flatnonzero(column == YES)
            grown.members[label] = np.append(self.members.get(label, new[:0]), new)
        grown._prepare(registered.labels)
        return grown

    @abstractmethod
    def angles(self, queries: Floats) -> Floats:
        """Measure the angle from each of `queries` (q, d) to each cluster. Returns (q, labels)."""

    @abstractmethod
    def _prepare(self, changed: Iterable[str]) -> None:
        """Bring what is derived from the clusters up to date, without changing it in place."""

    @abstractmethod
    def _own_angles(self, label: str, rows: Ints) -> Floats:
        """Angles from the bank's own `rows` to one cluster, to find its threshold."""
