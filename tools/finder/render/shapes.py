"""The few kinds of surface from which everything procedural is built."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from afford_ros.arrays import Floats, Ints, unit
from finder.render.geometry import (
    QUARTER,
    TURN,
    Material,
    Part,
    Random,
    Vector,
    Y,
    point_normals,
    stretch,
    turn,
)

ATLAS_COLUMNS, ATLAS_ROWS = 3, 2
"""An atlas shows a thing along x, y and z, with the positive sides in its first row."""
ATLAS_AXES = np.array([(1, 2), (0, 2), (0, 1)])
"""The axes that run across and up each column's pictures."""
CREASE = 0.6
"""The cosine of the angle from which a profile's corner is sharp."""


@cache
def _grid_layout(rows: int, columns: int) -> tuple[Floats, Ints]:
    corner = np.arange(rows * columns).reshape(rows, columns)[:-1, :-1].reshape(-1, 1)
    faces = (corner + np.array([0, 1, columns + 1, 0, columns + 1, columns])).reshape(-1, 3)
    uv = np.stack(np.meshgrid(np.linspace(0, 1, columns), np.linspace(1, 0, rows)), axis=-1)
    return uv.reshape(-1, 2), faces


def grid(points: Floats, material: Material, closed: bool = False) -> Part:
    """A surface through (rows, columns, 3) points. If `closed`, the outer columns coincide."""
    uv, faces = _grid_layout(*points.shape[:2])
    normals = point_normals(points.reshape(-1, 3), faces).reshape(points.shape)
    if closed:
        normals[:, 0] = normals[:, -1] = normals[:, 0] + normals[:, -1]
    return Part(points.reshape(-1, 3), normals.reshape(-1, 3), uv, faces, material)


def panel(width: float, length: float, material: Material, tile: float | None = None) -> Part:
    """A level rectangle. Its texture repeats every `tile` metres, or else fills it."""
    x, y = np.meshgrid([-width / 2, width / 2], [-length / 2, length / 2])
    part = grid(np.dstack([x, y, 0 * x]), material)
    return part if tile is None else tiled(part, tile)


def tiled(part: Part, tile: float) -> Part:
    """The part with its texture projected along the axes, repeating every `tile` metres."""
    axes = ATLAS_AXES[np.abs(part.normals).argmax(1)]
    return replace(part, uv=np.take_along_axis(part.points, axes, 1) / tile)


def atlas_uv(fractions: Floats, sides: Ints) -> Floats:
    """Where points of the unit cube lie in an atlas. Sides 0 to 2 are positive, 3 to 5 negative."""
    across, up = np.take_along_axis(fractions, ATLAS_AXES[sides % 3], 1).T * 0.98 + 0.01
    across = np.where(sides % 2 == 1, 1 - across, across)
    return np.c_[(sides % 3 + across) / ATLAS_COLUMNS, (sides // 3 + 1 - up) / ATLAS_ROWS]


@cache
def _cube(steps: tuple[float, ...]) -> tuple[Floats, Ints, Ints]:
    plane = np.stack(np.meshgrid(steps, steps), axis=-1).reshape(-1, 2)
    points = np.zeros((6, len(plane), 3))
    for side in range(6):
        points[side][:, ATLAS_AXES[side % 3]] = plane
        points[side][:, side % 3] = 1 if side < 3 else -1
    faces = _grid_layout(len(steps), len(steps))[1]
    faces = np.vstack([faces + side * len(plane) for side in range(6)])
    return points.reshape(-1, 3), faces, np.repeat(np.arange(6), len(plane))


def box(size: Vector, material: Material, rounding: float = 0) -> Part:
    """A box that stands on the origin. Its texture is an atlas."""
    half = np.asarray(size) / 2
    if rounding:
        cube, faces, sides = _cube((-1, -0.5, 0.5, 1))
        rounding = min(rounding, half.min())
        normals = unit(np.trunc(cube))
        points = np.sign(cube) * (half - rounding) + normals * rounding
    else:
        cube, faces, sides = _cube((-1, 1))
        normals, points = np.vstack([np.eye(3), -np.eye(3)])[sides], cube * half
    uv = atlas_uv(points / half / 2 + 0.5, sides)
    return Part(points, normals, uv, faces, material).at(z=half[2])


def lathe(
    profile: Sequence[tuple[float, float]] | Floats,
    material: Material,
    sides: int = 24,
    squareness: float = 2,
) -> Part:
    """A profile of (radius, z) swept around z, along a superellipse of the power `squareness`."""
    rings = np.asarray(profile, float)
    steps = unit(np.diff(rings, axis=0))
    sharp = np.r_[False, (steps[1:] * steps[:-1]).sum(1) < CREASE, False]
    rings = np.repeat(rings, 1 + sharp, axis=0)
    angles = np.linspace(0, TURN, sides + 1)
    outline = np.c_[np.cos(angles), np.sin(angles)]
    outline /= np.linalg.norm(outline, squareness, axis=1, keepdims=True)
    across = np.maximum(rings[:, 0], 1e-5)[:, None, None] * outline
    part = grid(np.dstack([across, np.repeat(rings[:, 1:], sides + 1, 1)]), material, closed=True)
    along = np.r_[0, np.cumsum(np.linalg.norm(np.diff(rings, axis=0), axis=1))]
    return replace(part, uv=np.c_[part.uv[:, 0], np.repeat(1 - along / along[-1], sides + 1)])


def cylinder(radius: float, low: float, high: float, material: Material, sides: int = 16) -> Part:
    return lathe([(0, low), (radius, low), (radius, high), (0, high)], material, sides)


def laid(part: Part) -> Part:
    """The part with its z axis along x."""
    return part.moved(turn(Y, QUARTER))


def spline(knots: Sequence[Vector] | Floats, count: int) -> Floats:
    """A smooth curve from the first knot to the last, which cuts the corners between."""
    curve = np.asarray(knots, float)
    for _ in range(3):
        cuts = np.stack([3 * curve[:-1] + curve[1:], curve[:-1] + 3 * curve[1:]], axis=1) / 4
        curve = np.vstack([curve[0], cuts.reshape(-1, curve.shape[1]), curve[-1]])
    places = np.linspace(0, len(curve) - 1, count)
    return np.stack([np.interp(places, np.arange(len(curve)), c) for c in curve.T], axis=1)


def tube(path: Floats, radii: float | Floats, material: Material, sides: int = 6) -> Part:
    """A closed tube. Its radii are one number, one per point, or one per point and side."""
    tangents = unit(np.gradient(path, axis=0))
    flattest = np.linalg.eigh(tangents.T @ tangents)[1][:, 0]
    first = unit(np.cross(tangents, flattest))
    angles = np.linspace(0, TURN, sides + 1)[:, None]
    rings = np.cos(angles) * first[:, None] + np.sin(angles) * np.cross(tangents, first)[:, None]
    radii = np.asarray(radii)
    points = path[:, None] + rings * radii.reshape(*radii.shape, *[1] * (3 - radii.ndim))
    ends = np.repeat(path[[0, -1], None], sides + 1, axis=1)
    return grid(np.concatenate([ends[:1], points, ends[1:]]), material, closed=True)


def strip(
    stations: Sequence[tuple[float, float, float]], thickness: float, material: Material
) -> Part:
    """A flat bar along x, through stations of (x, half its width, z)."""
    x, half, z = spline(stations, 14).T
    angles = np.linspace(0, TURN, 9)
    points = np.dstack(
        [
            np.repeat(x[:, None], len(angles), 1),
            half[:, None] * np.cos(angles),
            z[:, None] + np.minimum(thickness / 2, half[:, None]) * np.sin(angles),
        ]
    )
    ends = np.repeat(np.c_[x, 0 * x, z][[0, -1], None], len(angles), axis=1)
    return grid(np.concatenate([ends[:1], points, ends[1:]]), material, closed=True)


def waves(rng: Random, points: Floats, wavelength: float, count: int = 6) -> Floats:
    """A smooth random function of position, mostly between -1 and 1."""
    directions = rng.normal(0, TURN / wavelength / 1.5, (points.shape[-1], count))
    return np.sin(points @ directions + rng.uniform(0, TURN, count)).sum(-1) / np.sqrt(2 * count)


def blob(rng: Random, radii: Vector, material: Material, lumps: float = 0, rows: int = 10) -> Part:
    """An ellipsoid around the origin, with lumps of about that share of its radius."""
    up, around = np.meshgrid(
        np.linspace(-1.57, 1.57, rows), np.linspace(0, TURN, rows * 3 // 2), indexing="ij"
    )
    points = np.dstack([np.cos(around) * np.cos(up), np.sin(around) * np.cos(up), np.sin(up)])
    if lumps:
        points *= 1 + lumps * waves(rng, points, rng.uniform(1, 3))[..., None]
    return grid(points, material, closed=True).moved(stretch(radii))
