"""What a bank holds, in memory."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from afford_ros.arrays import Floats
from afford_ros.backbones import Identity
from afford_ros.methods.base import Examples, truth_table


@dataclass(frozen=True)
class Annotation:
    """A picture's labels, taken as complete: it lacks any label that is in neither list."""

    source: str
    affordances: tuple[str, ...]
    uncertain: tuple[str, ...] = ()
    category: str = ""
    instance: str = ""
    credit: str = ""


@dataclass(frozen=True, eq=False)
class Registration:
    """What worked and what failed on one object. It says nothing about the labels that it omits."""

    time_ns: int
    labels: tuple[str, ...]
    refuted: tuple[str, ...]
    source: str
    embedded_by: str
    features: Floats
    colours: Floats


@dataclass(frozen=True, eq=False)
class Bank:
    """The examples of a bank. Its registrations are read apart, as they change while it is used."""

    identity: Identity
    annotations: Sequence[Annotation]
    features: Floats
    """(len(annotations), identity.width)"""
    calibration: dict[str, np.ndarray] = field(default_factory=dict)
    ids: Sequence[int] = ()

    def examples(self) -> Examples:
        labels = tuple(sorted({label for row in self.annotations for label in row.affordances}))
        return Examples(self.features, labels, truth_of(self.annotations, labels))


def truth_of(annotations: Sequence[Annotation], labels: Sequence[str]) -> Floats:
    return truth_table(labels, [(row.affordances, row.uncertain) for row in annotations])
