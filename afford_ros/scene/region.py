"""The part of a frame that one object, robot or person fills."""

from dataclasses import dataclass

import cv2
import numpy as np

from afford_ros.arrays import Bools, Box
from afford_ros.kinds import OBJECT

Vector = tuple[float, float, float]


@dataclass(frozen=True)
class Geometry:
    """An oriented box standing on the support, in metres in the camera's optical frame."""

    centre: Vector
    orientation: tuple[float, float, float, float]
    """x, y, z, w: z points up from the support, and x along the longer horizontal side."""
    size: Vector
    centroid: Vector
    """The mean of the visible surface."""


@dataclass(frozen=True, eq=False)
class Region:
    box: Box
    mask: Bools | None = None
    """(box height, box width). None means the whole box."""
    class_id: str = ""
    geometry: Geometry | None = None
    kind: str = OBJECT

    @property
    def window(self) -> tuple[slice, slice]:
        """The box's rows and columns."""
        x, y, width, height = self.box
        return slice(y, y + height), slice(x, x + width)

    @property
    def pixels(self) -> Bools:
        """The mask, or the whole box where there is none."""
        return np.ones(self.box[:1:-1], bool) if self.mask is None else self.mask


def tight_region(mask: Bools, x: int = 0, y: int = 0, kind: str = OBJECT) -> Region | None:
    """Put the smallest box around a mask whose corner is at `x`, `y`. None if it is empty."""
    left, top, width, height = cv2.boundingRect(mask.astype(np.uint8))
    inside = mask[top : top + height, left : left + width]
    return Region((x + left, y + top, width, height), inside.copy(), kind=kind) if width else None
