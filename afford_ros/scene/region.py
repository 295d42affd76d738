"""The part of a frame that one object fills."""

from dataclasses import dataclass

from afford_ros.arrays import Bools, Box, Pixels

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


def cut_out(rgb: Pixels, box: Box, margin: float) -> Pixels:
    """The pixels in a box and around it, by the share `margin` of its longer side."""
    x, y, width, height = box
    pad = round(margin * max(width, height))
    return rgb[max(y - pad, 0) : y + height + pad, max(x - pad, 0) : x + width + pad]
