"""`mcm`, the default: curvature margins, joined by the vote of the same neighbourhood."""

import numpy as np

from afford_ros.arrays import Floats, Ints, unit
from afford_ros.config import McmSettings
from afford_ros.methods.base import (
    NO,
    REJECTED,
    UNCERTAIN,
    YES,
    Evidence,
    Examples,
    neighbourhood_grams,
)
from afford_ros.methods.calibration import Calibration
from afford_ros.methods.curvature import bures_angles
from afford_ros.methods.gate import Gate
from afford_ros.methods.neighbours import Groups
from afford_ros.methods.scan import Scan


class Mcm:
    def __init__(
        self, examples: Examples, calibration: Calibration, gate: Gate, settings: McmSettings
    ) -> None:
        self._settings = settings
        self._labels, self._calibration, self._gate = examples.labels, calibration, gate
        self._originals = unit(examples.features[calibration.voters]).astype(np.float16)
        self._points = calibration.project(examples.features[calibration.voters])
        self._truth = examples.truth[calibration.voters]
        self._everyone = Groups(np.ones((len(self._truth), 1), bool))
        self._with_and_without = Groups(np.hstack([self._truth == YES, self._truth == NO]))
        self._scan = Scan(self._points) if len(self._points) else None

    def weigh(self, queries: Floats) -> Evidence:
        labels, settings = self._labels, self._settings
        if self._scan is None:
            nothing = np.full((len(queries), len(labels)), REJECTED)
            return Evidence(labels, nothing, nothing * 0, np.full(len(queries), REJECTED))
        points = self._calibration.project(queries)
        closeness = self._scan.products(points)
        voters = self._everyone.nearest(closeness, min(settings.voters, len(self._points)))[:, 0]
        groups = self._with_and_without.nearest(closeness, settings.neighbours)
        angles, rival_angles = np.split(self._angles(points, groups), 2, axis=1)
        share, uncertain = self._vote(points, voters)
        logits = settings.margin_weight * (rival_angles - angles)
        logits += settings.vote_weight * np.log(share / (1 - share))
        ceiling = (settings.max_uncertain - uncertain) / (1 - settings.max_uncertain)
        logits = np.minimum(logits, ceiling)
        alike = self._originals[voters].astype(np.float32)
        return Evidence(labels, logits, angles, self._gate.familiarity(queries, alike))

    def following(self, registered: Examples) -> "Mcm":
        """A registration says nothing of the labels that it omits, so it casts no vote here."""
        return self

    def _angles(self, points: Floats, groups: Ints) -> Floats:
        """The angle to each group, (q, groups). Each weighs as much as the query, however few."""
        gram = neighbourhood_grams(points, self._points[groups])
        weights = np.exp(gram[..., 0, 1:] / self._settings.angle_temperature) * (groups >= 0)
        roots = np.ones(gram.shape[:3])
        roots[..., 1:] = np.sqrt(weights / (weights.sum(axis=2, keepdims=True) + 1e-30))
        return bures_angles(gram * roots[..., :, None] * roots[..., None, :])

    def _vote(self, queries: Floats, voters: Ints) -> tuple[Floats, Floats]:
        """Each label's share of the vote, and the share that is uncertain of it: (q, labels) each.

        Voters that are likely mislabelled count less.
        """
        settings, points, truth = self._settings, self._points[voters], self._truth[voters]
        among = points @ points.swapaxes(1, 2)
        np.einsum("qii->qi", among)[:] = settings.self_similarity
        disagreement = np.abs(_softmax(among / settings.peer_temperature) @ truth - truth)
        cosines = (points @ queries[..., None])[..., 0]
        cosines -= settings.disagreement_penalty * disagreement.max(axis=2)
        weights = _softmax(cosines / settings.vote_temperature)[:, None]
        share = np.clip(weights @ truth, settings.min_vote, 1 - settings.min_vote)
        return share[:, 0], (weights @ (truth == UNCERTAIN))[:, 0]


def _softmax(values: Floats) -> Floats:
    weights: Floats = np.exp(values - values.max(axis=-1, keepdims=True))
    return weights / weights.sum(axis=-1, keepdims=True)
