"""Telling what has changed from what is only noise."""

from collections.abc import Sequence

import cv2
import numpy as np

from afford_ros.arrays import Bools, Box, Pixels
from afford_ros.config import MotionSettings
from afford_ros.pixels import resize
from afford_ros.scene.frame import Frame
from afford_ros.scene.region import Region


def thumbnail(rgb: Pixels, box: Box, settings: MotionSettings) -> Pixels:
    x, y, width, height = box
    side = settings.thumbnail_side
    return resize(rgb[y : y + height, x : x + width], side, side)


def thumbnail_mask(region: Region, settings: MotionSettings) -> Bools:
    """The cells of a region's thumbnail that are mostly object."""
    side = settings.thumbnail_side
    if region.mask is None:
        return np.ones((side, side), bool)
    return resize(region.mask.astype(np.uint8) * 255, side, side) > 127


def differences(a: Pixels, b: Pixels) -> Pixels:
    """The largest difference among the channels, for each cell."""
    red, green, blue = cv2.split(cv2.absdiff(a, b))
    return np.asarray(np.maximum(np.maximum(red, green), blue))


def changed_cells(a: Pixels, b: Pixels, settings: MotionSettings) -> Bools:
    """The cells that differ by more than noise or a shift of one cell explains."""
    around = np.ones((3, 3), np.uint8)
    excess = np.zeros_like(a)
    for one, other in (a, b), (b, a):
        above = cv2.subtract(one, cv2.dilate(other, around))
        below = cv2.subtract(cv2.erode(other, around), one)
        excess = np.maximum(excess, np.maximum(above, below))
    return differences(excess, np.zeros_like(excess)) > settings.change


def is_same_picture(a: Pixels, b: Pixels, settings: MotionSettings) -> bool:
    """Whether only noise tells two small pictures apart."""
    return bool(differences(a, b).max() < settings.noise)


def is_unchanged(before: Pixels, after: Pixels, region: Region, settings: MotionSettings) -> bool:
    """Compare an object's thumbnails. The thinner it is, the fewer cells may differ."""
    fill = settings.box_fill if region.mask is None else thumbnail_mask(region, settings).mean()
    allowed = settings.max_changed * max(fill, settings.min_fill)
    return bool(
        differences(before, after).mean() < settings.max_mean_change
        and changed_cells(before, after, settings).mean() <= allowed
    )


def is_same_depth(before: Frame, after: Frame, settings: MotionSettings) -> bool:
    """Whether geometry measured in one frame holds in the other, to within a sensor's noise."""
    if before.depth is None or after.depth is None:
        return True
    sampled = np.s_[:: settings.depth_stride, :: settings.depth_stride]
    old, new = before.depth[sampled], after.depth[sampled]
    changed = (abs(old - new) > settings.depth_change * old).mean()
    return before.camera == after.camera and bool(changed < settings.max_changed_depth)


def is_same_ignore(before: Frame, after: Frame, regions: Sequence[Region]) -> bool:
    """Whether the same pixels are left out, and none of the later frame's `regions` has any."""
    if before.ignore is None or after.ignore is None:
        return before.ignore is after.ignore
    return np.array_equal(before.ignore, after.ignore) and not any(
        after.ignore[region.window][region.pixels].any() for region in regions
    )
