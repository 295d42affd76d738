"""Regions from vision_msgs."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from afford_ros.scene.region import Region


def decode_detections(message: Any, frame_shape: Sequence[int]) -> list[Region]:
    """The boxes of a Detection2DArray, upright and cut to the frame. Any outside are dropped."""
    regions = []
    for detection in message.detections:
        centre = detection.bbox.center
        size = np.array([detection.bbox.size_x, detection.bbox.size_y])
        middle = np.array([centre.position.x, centre.position.y])
        if not np.isfinite([*middle, *size, centre.theta]).all():
            continue
        half = (abs(math.cos(centre.theta)) * size + abs(math.sin(centre.theta)) * size[::-1]) / 2
        corners = np.clip([middle - half, middle + half], 0, frame_shape[1::-1])
        (left, top), (right, bottom) = corners.round().astype(int).tolist()
        if right > left and bottom > top:
            hypotheses = [result.hypothesis for result in detection.results]
            class_id = max(hypotheses, key=lambda one: one.score).class_id if hypotheses else ""
            regions.append(Region((left, top, right - left, bottom - top), class_id=class_id))
    return regions
