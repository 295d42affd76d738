"""Meshes, materials, and the poses that move them. Lengths are metres, and z is up."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

import cv2
import numpy as np

from afford_ros.arrays import Floats, Ints, Pixels, unit

Random = np.random.Generator
Vector = Floats | Sequence[float]
Option = TypeVar("Option")

X, Y, Z = np.eye(3)
TURN = 2 * np.pi
QUARTER = np.pi / 2


@dataclass(frozen=True, eq=False)
class Material:
    colour: Vector = (1.0, 1.0, 1.0)
    """sRGB from 0 to 1. It multiplies the texture."""
    texture: Pixels | None = None
    gloss: float = 0.3
    metal: float = 0.0
    opacity: float = 1.0
    glow: float = 0.0


@dataclass(frozen=True, eq=False)
class Part:
    """Triangles of one material."""

    points: Floats
    normals: Floats
    uv: Floats
    faces: Ints
    material: Material

    def moved(self, pose: Floats) -> "Part":
        """The part after a 4x4 transform, which may also stretch it."""
        normals = self.normals @ np.linalg.inv(pose[:3, :3])
        return replace(self, points=self.points @ pose[:3, :3].T + pose[:3, 3], normals=normals)

    def at(self, x: float = 0, y: float = 0, z: float = 0) -> "Part":
        return replace(self, points=self.points + np.array([x, y, z]))


Thing = list[Part]
"""Parts that share an id."""


def pick(rng: Random, options: Sequence[Option]) -> Option:
    return options[int(rng.integers(len(options)))]


def weighted(rng: Random, weights: dict[Option, float]) -> Option:
    shares = np.array(list(weights.values()), float)
    return list(weights)[rng.choice(len(shares), p=shares / shares.sum())]


def shift(offset: Vector) -> Floats:
    pose = np.eye(4)
    pose[:3, 3] = offset
    return pose


def turn(axis: Floats, angle: float) -> Floats:
    pose = np.eye(4)
    pose[:3, :3] = cv2.Rodrigues(np.asarray(axis * angle, float))[0]
    return pose


def stretch(factors: float | Vector) -> Floats:
    return np.diag([*np.broadcast_to(factors, 3), 1.0])


def aim(origin: Vector, z: Floats, y: Floats) -> Floats:
    """A frame whose z axis is `z`, and whose y axis is as near to `y` as it can be."""
    pose, z = shift(origin), unit(z)
    x = unit(np.cross(y, z))
    pose[:3, :3] = np.c_[x, np.cross(z, x), z]
    return pose


def heading(azimuth: float, elevation: float = 0) -> Floats:
    flat = np.cos(elevation)
    return np.array([np.cos(azimuth) * flat, np.sin(azimuth) * flat, np.sin(elevation)])


def moved(thing: Thing, pose: Floats) -> Thing:
    return [part.moved(pose) for part in thing]


def bounds(thing: Thing) -> tuple[Floats, Floats]:
    points = np.vstack([part.points for part in thing])
    return points.min(0), points.max(0)


def size_of(thing: Thing) -> Floats:
    low, high = bounds(thing)
    return high - low


def centred(thing: Thing) -> Thing:
    low, high = bounds(thing)
    return [part.at(*-(low + high) / 2) for part in thing]


def face_normals(points: Floats, faces: Ints) -> Floats:
    """Each as long as twice its face's area."""
    a, b, c = points[faces.T]
    return np.cross(b - a, c - a)


def point_normals(points: Floats, faces: Ints) -> Floats:
    corners = np.repeat(face_normals(points, faces), 3, axis=0)
    return unit(np.stack([np.bincount(faces.ravel(), c, len(points)) for c in corners.T], axis=1))


def surface_samples(rng: Random, points: Floats, faces: Ints, count: int) -> tuple[Ints, Floats]:
    """Evenly spread places on a mesh: their faces, and the weights of those faces' corners."""
    areas = np.cumsum(np.linalg.norm(face_normals(points, faces), axis=1))
    chosen = np.searchsorted(areas, (np.arange(count) + 0.5) / count * areas[-1])
    return chosen, rng.dirichlet(np.ones(3), count)
