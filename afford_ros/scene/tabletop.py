"""What stands on the support, according to depth."""

from dataclasses import dataclass

import cv2
import numpy as np

from afford_ros.arrays import Bools, Floats, Ints, Pixels
from afford_ros.config import GeometrySettings
from afford_ros.scene.cloud import Cloud, tolerance
from afford_ros.scene.grouping import Group
from afford_ros.scene.selection import CLEAR
from afford_ros.scene.support import Support

_OFF = 2
"""Points this many tolerances from the plane are off it."""
_RAISED = 4
"""Points this many tolerances above the plane are an object even if colour shows none."""
_MIN_AREA = 0.003
"""The share of the frame that something must fill to be found by depth alone."""
_OVERHANG = 0.06
"""Metres by which an object's middle may lie beyond the visible support."""


@dataclass(frozen=True, eq=False)
class Tabletop:
    cloud: Cloud
    support: Support
    rise: Floats
    """(rows, columns): height above the support in tolerances, 0 in holes."""
    extent: Bools
    """(rows, columns): the convex outline of the support in the image."""
    rim: Floats
    """(n, 2): the same outline in metres along the support."""

    @classmethod
    def from_cloud(cls, cloud: Cloud, support: Support, settings: GeometrySettings) -> "Tabletop":
        valid = cloud.depth > 0
        heights = cloud.depth * (cloud.rays @ support.up.astype(np.float32)) + support.camera_height
        rise = valid * heights / tolerance(cloud.depth, settings)
        corners = _outline(valid & (np.abs(rise) < _OFF))
        extent = cv2.fillConvexPoly(np.zeros(rise.shape, np.uint8), corners, (1,)) > 0
        rim = support.footprints(support.intersect(cloud.rays[corners[:, 1], corners[:, 0]]))
        return cls(cloud, support, rise, extent, rim.astype(np.float32))

    def evidence(self) -> Floats:
        """The log odds that depth adds for an object at each pixel, (rows, columns)."""
        return (self.rise > _OFF) - np.float32(4) * (self.rise < -_OFF)

    def is_support(self, group: Group) -> bool:
        """Whether a doubtful group of patches is the support itself, as a table in full view is."""
        if group.score >= CLEAR:
            return False
        level = (self.extent & (np.abs(self.rise) < _OFF)).astype(np.float32)
        shares = cv2.resize(level, group.cells.shape[::-1])
        return bool(shares[group.cells].sum() > 0.4 * shares.sum())

    def keep_supported(self, labels: Ints) -> Ints:
        """Clear the numbered objects that are beyond or beneath the support."""
        kept = [self._holds(labels == label) for label in range(1, labels.max() + 1)]
        return labels * np.array([False, *kept])[labels]

    def add_raised(self, labels: Ints) -> Ints:
        """Number what rises from the support and has no number yet, such as an arm."""
        # Depth cameras fatten objects, so a margin around each belongs to it.
        explained = cv2.dilate((labels > 0).view(np.uint8), _square(labels, 0.03)) > 0
        count, pieces = cv2.connectedComponents(_solid((self.rise > _RAISED) & ~explained, 0.02))
        areas = np.bincount(pieces[pieces > 0], minlength=count)
        labels = labels.copy()
        for index in np.flatnonzero(areas >= _MIN_AREA * labels.size):
            piece = pieces == index
            if self.extent[piece].mean() > 0.5:
                labels[piece] = labels.max() + 1
        return labels

    def _holds(self, mask: Bools) -> bool:
        """Whether an object is mostly in front of the support, or has its middle over it."""
        pixels = np.flatnonzero(mask)
        rise, depth = self.rise.take(pixels), self.cloud.depth.take(pixels)
        if 2 * np.count_nonzero(self.extent.take(pixels) & (rise > -_OFF)) > len(pixels):
            return True
        above = rise > _OFF
        if 2 * np.count_nonzero(above) <= np.count_nonzero(depth):
            return False
        points = self.cloud.rays.reshape(-1, 3)[pixels[above]] * depth[above, None]
        middle = np.median(self.support.footprints(points), axis=0)
        return cv2.pointPolygonTest(self.rim, middle.tolist(), True) > -_OVERHANG


def _outline(level: Bools) -> Ints:
    """The (n, 2) corners, as x and y, of the convex hull of the large level areas."""
    # The narrow bands in which the plane cuts through walls and furniture are not part of it.
    solid = _solid(level, 0.03)
    source = solid if solid.any() else level.view(np.uint8)
    pieces = cv2.findContours(source, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    areas = np.array([cv2.contourArea(piece) for piece in pieces])
    large = [pieces[int(index)] for index in np.flatnonzero(areas >= 0.2 * areas.max())]
    return cv2.convexHull(np.vstack(large)).reshape(-1, 2).astype(np.int32)


def _solid(mask: Bools, width: float) -> Pixels:
    """The mask without pinholes, and without parts narrower than a share of the frame."""
    filled = cv2.morphologyEx(mask.view(np.uint8), cv2.MORPH_CLOSE, np.ones((3, 3), np.uint8))
    return np.asarray(cv2.morphologyEx(filled, cv2.MORPH_OPEN, _square(mask, width)))


def _square(grid: Ints | Bools, share: float) -> Pixels:
    """A structuring element whose side is about `share` of the grid's."""
    side = int(share * grid.size**0.5) | 1
    return np.ones((side, side), np.uint8)
