"""How alike two crops are, as a margin that is 0 at the border."""

from dataclasses import dataclass

from afford_ros.arrays import Floats, Ints
from afford_ros.config import SimilaritySettings
from afford_ros.methods.space import FeatureSpace


@dataclass(frozen=True, eq=False)
class Appearances:
    directions: Floats
    """(n, d): centred unit features."""
    colours: Floats
    """(n, bins): unit colour histograms."""

    def __getitem__(self, rows: Ints | list[int]) -> "Appearances":
        return Appearances(self.directions[rows], self.colours[rows])


@dataclass(frozen=True, eq=False)
class Similarity:
    space: FeatureSpace
    settings: SimilaritySettings

    def appearances(self, features: Floats, colours: Floats) -> Appearances:
        """Prepare crops for comparison, from `features` (n, d) and `colours` (n, bins)."""
        return Appearances(self.space.centred(features), colours)

    def same_kind(self, a: Appearances, b: Appearances) -> Floats:
        """Say whether what works on one thing is expected to work on another.

        Returns margins, (len(a), len(b)). From 0 up, it is.
        """
        return _compare(a, b, self.settings.kind_colour_weight) - self.space.thresholds.same_kind

    def same_object(self, a: Appearances, b: Appearances) -> Floats:
        """Say whether two crops show one object.

        Returns margins, (len(a), len(b)). From 0 up, they do.
        """
        weight = self.settings.object_colour_weight
        return _compare(a, b, weight) - self.space.thresholds.same_object


def _compare(a: Appearances, b: Appearances, colour_weight: float) -> Floats:
    return a.directions @ b.directions.T - colour_weight * (1 - a.colours @ b.colours.T)
