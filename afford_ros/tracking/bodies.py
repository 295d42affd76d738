"""Ids for robots and people. They change shape, so they are told apart by place alone."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from afford_ros.config import TrackingSettings
from afford_ros.scene.boxes import iou, match
from afford_ros.scene.region import Region


def continued_bodies(
    bodies: Sequence[Region],
    before: Mapping[int, Region],
    ids: Iterator[int],
    settings: TrackingSettings,
) -> dict[int, Region]:
    """Give each body, in order, the id of the one that was there before, or else the next."""
    numbers, earlier = list(before), before.values()
    overlap = iou([body.box for body in bodies], [old.box for old in earlier])
    same_kind = np.array([body.kind == old.kind for body in bodies for old in earlier])
    matched = dict(match(overlap * same_kind.reshape(overlap.shape), settings.body_overlap))
    return {
        numbers[matched[row]] if row in matched else next(ids): body
        for row, body in enumerate(bodies)
    }
