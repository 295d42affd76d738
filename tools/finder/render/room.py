"""The background: a table, the furniture and walls around it, and loose cables."""

from dataclasses import replace

import numpy as np

from afford_ros.arrays import Floats, Pixels
from finder.render import textures
from finder.render.camera import Camera
from finder.render.geometry import (
    QUARTER,
    TURN,
    Material,
    Part,
    Thing,
    X,
    Z,
    heading,
    moved,
    pick,
    shift,
    stretch,
    turn,
)
from finder.render.materials import Workshop
from finder.render.shapes import blob, box, cylinder, lathe, panel, spline, tiled, tube

FLOOR = -0.72
CORNERS = np.array([(1, 1), (1, -1), (-1, 1), (-1, -1)])


def _paint(shop: Workshop) -> Material:
    return Material(textures.room_colour(shop.rng), gloss=shop.between(0, 0.6))


def _covering(shop: Workshop) -> Material:
    return Material(texture=textures.surface(shop.rng, shop.stock), gloss=shop.between(0, 0.6))


def cable(shop: Workshop, start: Floats, step: float) -> Part:
    """A cable that wanders over a level surface."""
    angles = np.cumsum(shop.rng.normal(0, 1.3, shop.rng.integers(4, 14))) + shop.between(0, TURN)
    knots = start + np.cumsum([heading(angle) * step for angle in angles], axis=0)
    material = pick(shop.rng, [shop.black, shop.black, shop.black, shop.china, shop.plastic])()
    return tube(spline(knots, 6 * len(knots)), shop.between(0.0015, 0.0035), material, 4)


def table(shop: Workshop, half: Floats, texture: Pixels) -> Thing:
    """A table whose top is at z = 0."""
    rng, thickness = shop.rng, shop.between(0.018, 0.05)
    top = Material(texture=np.rot90(texture, int(rng.integers(2))), gloss=shop.between(0, 0.85))
    tile = shop.between(0.45, 1.3)
    slab = box((*half * 2, thickness), top, 0.004).at(z=-thickness)
    if shop.chance(0.2):
        edge = [(1, -thickness), (1, 0), (0, 0)]
        slab = lathe(edge, top, 64, shop.between(5, 16)).moved(stretch((*half * 1.04, 1)))
    thing, frame = [tiled(slab, tile)], pick(rng, [shop.black(), shop.steel(), _paint(shop)])
    if shop.chance(0.3):
        thing.append(box((*half * 1.9, -FLOOR - thickness), _paint(shop)).at(z=FLOOR))
    leg = box((0.045, 0.045, -FLOOR - thickness), frame)
    thing += [leg.at(x, y, FLOOR) for x, y in CORNERS * (half - 0.08)]
    shade = replace(top, colour=[shop.between(0.3, 0.8)] * 3)
    if shop.chance(0.25):
        seam = panel(half[0] * 1.9, shop.between(0.0015, 0.005), shade)
        thing.append(seam.at(y=shop.between(-0.7, 0.7) * half[1], z=0.0002))
    if shop.chance(0.1):
        hole = lathe([(0, 0.0002), (shop.between(0.002, 0.005), 0.0002)], shade, 6)
        spots = np.stack(np.meshgrid(*(np.linspace(-0.9, 0.9, 7),) * 2), -1).reshape(-1, 2) * half
        thing += [hole.at(x, y) for x, y in spots]
    for _ in range(pick(rng, [0, 0, 0, 0, 0, 1, 1, 3])):
        lead = cable(shop, np.r_[rng.uniform(-half, half) * 0.8, 0.003], shop.between(0.06, 0.16))
        over = (np.abs(lead.points[:, :2]) - half).max(1).clip(0)
        thing.append(replace(lead, points=lead.points - np.outer(over * 3, Z)))
    return thing


def _chair(shop: Workshop) -> Thing:
    cover, frame = pick(shop.rng, [shop.black(), _paint(shop)]), shop.casing()
    thing = [box((0.45, 0.45, 0.06), cover, 0.03).at(z=0.42), cylinder(0.025, 0.05, 0.42, frame, 8)]
    thing.append(box((0.42, 0.05, 0.4), cover, 0.025).at(y=0.23, z=0.55))
    spoke = box((0.3, 0.035, 0.03), frame).at(x=0.15, z=0.05)
    return thing + [spoke.moved(turn(Z, angle)) for angle in np.arange(5) * TURN / 5]


def _cabinet(shop: Workshop) -> Thing:
    width, height = shop.between(0.4, 1.0), shop.between(0.55, 1.5)
    front, grip, rows = _paint(shop), shop.casing(), shop.rng.integers(1, 5)
    thing = [box((width, 0.4, height), front)]
    for z in np.arange(rows) * height / rows:
        thing.append(box((width - 0.02, 0.02, height / rows - 0.012), front).at(y=-0.21, z=z))
        thing.append(box((0.14, 0.02, 0.014), grip).at(y=-0.24, z=z + 0.75 * height / rows))
    return thing


def _rack(shop: Workshop) -> Thing:
    """Posts and shelves, like a stand, a trolley or another table."""
    half, height = shop.rng.uniform(0.12, 0.35, 2), shop.between(0.5, 1.6)
    post, shelf = box((0.03, 0.03, height), shop.casing()), box((*half * 2, 0.02), _paint(shop))
    thing = [post.at(x, y) for x, y in CORNERS * half]
    return thing + [shelf.at(z=z) for z in np.linspace(height, 0.1, shop.rng.integers(1, 4))]


def _junk(shop: Workshop) -> Thing:
    """Large dark shapes and cables on the floor."""
    radii = shop.rng.uniform(0.12, 0.3, 3)
    lump = blob(shop.rng, radii, shop.black(), 0.2, 14).at(z=radii[2] * 0.7)
    return [lump, *(cable(shop, Z * 0.005, 0.25) for _ in range(3))]


def _wall(shop: Workshop) -> Thing:
    """A wall in the xz plane that faces -y."""
    material = _covering(shop) if shop.chance(0.5) else _paint(shop)
    thing = [panel(9, 5, material, shop.between(0.6, 2)).moved(turn(X, QUARTER))]
    if shop.chance(0.15):
        folds = lathe([(0.05, FLOOR), (0.05, 1.8)], replace(material, texture=None, gloss=0), 8)
        thing += [folds.at(x, 0.02) for x in np.cumsum(shop.rng.uniform(0.04, 0.1, 36)) - 1.3]
    for _ in range(shop.rng.integers(4)):
        size = pick(shop.rng, [(6, 0.03, 0.07), (0.04, 0.04, 3), (0.7, 0.02, 1.6)])
        place = shop.between(-1.2, 1.2), 0, shop.between(FLOOR, 0.3 if size[0] > 1 else -0.4)
        thing.append(box(size, _paint(shop)).at(*place))
    return thing


def surroundings(shop: Workshop, half: Floats, camera: Camera, enclosed: bool) -> Thing:
    """Furniture and walls. Unless they are `enclosed`, a photo shows between them."""
    rng, thing = shop.rng, []
    for _ in range(rng.integers(2, 9) if enclosed else rng.integers(2)):
        way = heading(camera.azimuth + np.pi + rng.uniform(-1.7, 1.7))
        out = ((half + 0.42) / np.abs(way[:2])).min() + rng.exponential(0.35)
        pose = shift(way * out + Z * FLOOR) @ turn(Z, rng.normal(0, 0.8))
        thing += moved(pick(rng, [_chair, _chair, _cabinet, _rack, _junk])(shop), pose)
    for side in range(4):
        way = heading(side * QUARTER)
        gap = pick(rng, [0.03, 0.15, 0.8, 1.5, 2.5]) if enclosed else 0.03
        if camera.position @ way < half[side % 2] - 0.1 and shop.chance(0.9 if enclosed else 0.1):
            pose = shift(way * (half[side % 2] + gap)) @ turn(Z, (side - 1) * QUARTER)
            thing += moved(_wall(shop), pose)
    if enclosed:
        floor = replace(_covering(shop), colour=[shop.between(0.45, 1)] * 3)
        thing.append(panel(20, 20, floor, shop.between(0.7, 2)).at(z=FLOOR))
    return thing
