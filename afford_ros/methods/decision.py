"""From a method's evidence to what is said about an object."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from afford_ros.arrays import Bools, Floats, sigmoid
from afford_ros.methods.base import Method
from afford_ros.methods.registrations import Registrations

ACCEPTED = 0.5
"""The score from which a label is accepted."""


@dataclass(frozen=True)
class Affordance:
    label: str
    score: float
    """0 to 1, accepted from 0.5."""
    angle: float
    """Radians."""
    confirmed: bool


@dataclass(frozen=True, eq=False)
class Decision:
    """Every label's standing for one object. A logit from 0 up accepts."""

    labels: tuple[str, ...]
    logits: Floats
    """(labels,)"""
    angles: Floats
    """(labels,), in radians."""
    confirmed: Bools
    """(labels,)"""
    familiarity: float
    """The logit of "is like a labelled example"."""

    @property
    def known(self) -> bool:
        return self.familiarity >= 0

    @property
    def scores(self) -> Floats:
        """(labels,), from 0 to 1. An unknown thing's are all below 0.5."""
        return sigmoid(self.logits if self.known else np.minimum(self.logits, self.familiarity))

    def ranked(self, min_score: float) -> list[Affordance]:
        """The labels from `min_score` up, best first. An unknown thing has none."""
        scores = self.scores
        return [
            Affordance(
                label=self.labels[column],
                score=float(scores[column]),
                angle=float(self.angles[column]),
                confirmed=bool(self.confirmed[column]),
            )
            for column in np.argsort(-self.logits, kind="stable")
            if self.known and scores[column] >= min_score
        ]


NO_LABELS = Decision((), np.empty(0), np.empty(0), np.empty(0, bool), familiarity=-np.inf)
"""What is decided on every robot and every person."""


class Decider:
    """A fitted method with the robot's registrations. It never changes, so threads can share it."""

    def __init__(self, method: Method, registrations: Registrations | None = None) -> None:
        self._method = method.following(registrations.examples) if registrations else method
        self._registrations = registrations

    def decide(
        self, features: Floats, colours: Floats, own: Sequence[Collection[int]] = ()
    ) -> list[Decision]:
        """Decide on every label for q crops.

        `features` is (q, d), unnormalised, and `colours` is (q, bins). `own` may hold, for each
        crop, the times of the registrations that were made on that very object.
        """
        evidence = self._method.weigh(features)
        confirmed = np.zeros(evidence.logits.shape, bool)
        if self._registrations:
            evidence, confirmed = self._registrations.amend(evidence, features, colours, own)
        return [
            Decision(
                labels=evidence.labels,
                logits=evidence.logits[row],
                angles=evidence.angles[row],
                confirmed=confirmed[row],
                familiarity=float(evidence.familiarity[row]),
            )
            for row in range(len(features))
        ]
