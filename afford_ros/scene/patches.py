"""What the backbone's patch tokens say about objects."""

import math
from dataclasses import dataclass
from functools import cached_property

from afford_ros.arrays import Floats, Pixels, unit
from afford_ros.pixels import resize

PATCH = 14
PATCHES = 32 * 24
_MAX_ASPECT = 4


@dataclass(frozen=True, eq=False)
class Patches:
    coverage: Floats
    """(2 rows, 2 columns): roughly the share of each quarter of a patch that objects cover."""
    inward: Floats
    """(rows, columns, 2): x and y from a patch to its object's centre, in object sizes."""
    identity: Floats
    """(rows, columns, 64): unit vectors, alike within an object and unlike between objects."""

    @cached_property
    def objectness(self) -> Floats:
        """(rows, columns): the coverage of whole patches."""
        rows, columns = self.inward.shape[:2]
        return self.coverage.reshape(rows, 2, columns, 2).mean(axis=(1, 3))


def on_patch_grid(rgb: Pixels) -> Pixels:
    """Resize a frame to about `PATCHES` whole patches."""
    aspect = min(max(rgb.shape[1] / len(rgb), 1 / _MAX_ASPECT), _MAX_ASPECT)
    rows, columns = round(math.sqrt(PATCHES / aspect)), round(math.sqrt(PATCHES * aspect))
    return resize(rgb, columns * PATCH, rows * PATCH)


def read_patches(tokens: Floats, directions: Floats) -> Patches:
    """Project `tokens` (rows, columns, d) on `directions` (d + 1, 70), whose offsets are last."""
    rows, columns = tokens.shape[:2]
    readings = unit(tokens) @ directions[:-1] + directions[-1]
    quarters = readings[..., :4].reshape(rows, columns, 2, 2).swapaxes(1, 2)
    coverage = quarters.reshape(2 * rows, 2 * columns)
    return Patches(coverage, readings[..., 4:6], unit(readings[..., 6:]))
