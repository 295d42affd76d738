"""Things dropped one by one on a height map, in place of physics."""

import cv2
import numpy as np

from afford_ros.arrays import Floats, Ints
from finder.render.geometry import (
    TURN,
    Random,
    Thing,
    Vector,
    Z,
    face_normals,
    heading,
    moved,
    shift,
    surface_samples,
    turn,
)

CELL, CELLS = 0.006, 400
SAMPLES_PER_AREA = 1.5 / CELL**2
TRIAL_SAMPLES = 400
TILT_TRIALS = 22
HIGHEST_REST = 0.12
"""A thing that may tilt and would rest higher than this falls off, and is left out."""
CLEAR = 0.001
"""A thing that comes to rest lower than this is on the table itself."""


class Heap:
    def __init__(self, rng: Random) -> None:
        self.rng = rng
        self.things: list[Thing] = []
        self.places: list[Floats] = []
        """The centre of each thing."""
        self._heights = np.zeros((CELLS, CELLS), np.float32)

    def height(self, spot: Floats, radius: float) -> float:
        """The highest point near a spot."""
        (x0, x1), (y0, y1) = _cells(np.array([spot[:2] - radius, spot[:2] + radius]))
        return float(self._heights[x0 : x1 + 1, y0 : y1 + 1].max())

    def add_obstacle(self, thing: Thing) -> None:
        self._raise(self._samples(thing))

    def put_beside(self, thing: Thing, spots: Floats, yaw: float) -> bool:
        """Put a centred thing at the first spot where the table is free, if there is one."""
        samples = self._samples(thing)
        turned = samples @ turn(Z, yaw)[:3, :3].T
        for spot in spots:
            if self._heights[tuple(_cells(turned[:, :2] + spot))].max() < CLEAR:
                self._settle(thing, samples, shift((*spot, 0)) @ turn(Z, yaw))
                return True
        return False

    def drop(self, thing: Thing, spot: Vector, yaw: float, tilts: bool = True) -> None:
        """Drop a centred thing. If it `tilts`, it leans so that its centre lies lowest."""
        samples = self._samples(thing)
        pose = shift((spot[0], spot[1], 0)) @ turn(Z, yaw)
        few = samples[:: len(samples) // TRIAL_SAMPLES + 1]
        lowest = self._lift(few, pose)
        if tilts and lowest + few[:, 2].min() > CLEAR:
            for angle in np.geomspace(0.55, 0.06, TILT_TRIALS):
                trial = shift((*self.rng.normal(0, angle / 80, 2), 0)) @ pose
                tilt = turn(heading(self.rng.uniform(0, TURN)), angle)
                trial[:3, :3] = tilt[:3, :3] @ pose[:3, :3]
                if (lift := self._lift(few, trial)) < lowest:
                    pose, lowest = trial, lift
        if not tilts or lowest + few[:, 2].min() < HIGHEST_REST:
            self._settle(thing, samples, pose)

    def _samples(self, thing: Thing) -> Floats:
        starts = np.cumsum([0, *(len(part.points) for part in thing[:-1])])
        points = np.vstack([part.points for part in thing])
        faces = np.vstack([part.faces + start for part, start in zip(thing, starts, strict=True)])
        area = np.linalg.norm(face_normals(points, faces), axis=1).sum() / 2
        count = int(np.clip(area * SAMPLES_PER_AREA, 200, 12_000))
        chosen, weights = surface_samples(self.rng, points, faces, count)
        return np.einsum("nc,ncd->nd", weights, points[faces[chosen]])

    def _lift(self, samples: Floats, pose: Floats) -> float:
        points = samples @ pose[:3, :3].T + pose[:3, 3]
        return float((self._heights[tuple(_cells(points))] - points[:, 2]).max())

    def _settle(self, thing: Thing, samples: Floats, pose: Floats) -> None:
        pose = shift(Z * (self._lift(samples, pose) + CLEAR / 2)) @ pose
        self._raise(samples @ pose[:3, :3].T + pose[:3, 3])
        self.things.append(moved(thing, pose))
        self.places.append(pose[:3, 3])

    def _raise(self, points: Floats) -> None:
        added = np.zeros_like(self._heights)
        np.maximum.at(added, tuple(_cells(points)), points[:, 2].astype(np.float32))
        closed = cv2.morphologyEx(added, cv2.MORPH_CLOSE, np.ones((3, 3), np.uint8))
        np.maximum(self._heights, closed, out=self._heights)


def _cells(points: Floats) -> Ints:
    return (points[:, :2].T / CELL + CELLS / 2).astype(int).clip(0, CELLS - 1)
