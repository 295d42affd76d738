"""Where the camera is, and what it sees."""

from dataclasses import dataclass

import numpy as np

from afford_ros.arrays import Floats
from finder.render.geometry import QUARTER, Random, Z, aim, heading, pick, turn

SIZES = {(448, 336): 0.7, (518, 294): 0.2, (392, 392): 0.1}
NEAR, FAR = 0.02, 12.0
USUAL_SLOPE = np.tan(np.radians(24))
"""Half the height of the view at a distance of 1, for which the layouts give their distances."""


@dataclass(frozen=True, eq=False)
class Camera:
    pose: Floats
    """x is right, y is up, and z is backward."""
    slope: float
    size: tuple[int, int]
    azimuth: float
    """The direction from the table to the camera."""

    @property
    def position(self) -> Floats:
        return self.pose[:3, 3]

    def matrix(self) -> Floats:
        """From the world to OpenGL's clip space."""
        lens = np.diag([self.size[1] / self.size[0] / self.slope, 1 / self.slope, 0, 0])
        lens[2, 2:] = -(FAR + NEAR) / (FAR - NEAR), -2 * FAR * NEAR / (FAR - NEAR)
        lens[3, 2] = -1
        return lens @ np.linalg.inv(self.pose)


def random_camera(
    rng: Random,
    size: tuple[int, int],
    target: Floats,
    distance: tuple[float, float],
    elevation: tuple[float, float],
) -> Camera:
    slope = np.tan(np.radians(rng.uniform(19, 33)))
    azimuth = -QUARTER + rng.normal(0, pick(rng, [0.08, 0.5, 1.5]))
    back = heading(azimuth, np.radians(rng.uniform(*elevation)))
    far = rng.uniform(*distance) * (USUAL_SLOPE / slope) ** 0.7
    pose = aim(target + rng.normal(0, 0.045 * far, 3) * (1, 1, 0.3) + back * far, back, Z)
    return Camera(pose @ turn(Z, rng.normal(0, pick(rng, [0.02, 0.12]))), slope, size, azimuth)
