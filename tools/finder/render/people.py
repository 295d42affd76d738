"""A person at the table, who reaches for things or holds one."""

from dataclasses import replace

import numpy as np

from afford_ros.arrays import Floats, unit
from finder.render import textures, things
from finder.render.geometry import (
    Material,
    Part,
    Thing,
    Y,
    Z,
    aim,
    heading,
    moved,
    pick,
    shift,
    size_of,
    stretch,
    turn,
)
from finder.render.hands import load_hand
from finder.render.heap import Heap
from finder.render.materials import Workshop
from finder.render.robots import HELD, Actor
from finder.render.room import FLOOR
from finder.render.shapes import blob, grid, lathe, spline, tube, waves

DARKEST_SKIN, LIGHTEST_SKIN = np.array([0.3, 0.19, 0.14]), np.array([0.93, 0.76, 0.67])
ARM_RADII = (0.024, 0.027, 0.037, 0.041, 0.039, 0.045, 0.05, 0.052)
"""From the wrist to the shoulder."""
RINGS = 26
REACH = 0.56
GLOVES, HOLDING = 0.12, 0.5


def _wrinkled(shop: Workshop, part: Part, rows: int) -> Part:
    folds = waves(shop.rng, part.points, shop.between(0.05, 0.12))[:, None] * 0.004
    points = part.points + unit(part.normals) * folds
    return grid(points.reshape(rows, -1, 3), part.material, closed=True)


def _arm(
    shop: Workshop,
    shoulder: Floats,
    wrist: Floats,
    outward: Floats,
    looks: list[Material],
    bare: int,
) -> tuple[Thing, Floats]:
    """An arm whose first `bare` rings have no sleeve, and the pose of its hand."""
    skin, shirt, glove = looks
    slack = np.sqrt(max(0.001, 0.3**2 - np.sum((shoulder - wrist) ** 2) / 4))
    elbow = (shoulder + wrist) / 2 + unit(outward * 0.6 - Z) * slack
    elbow[2] = max(elbow[2], 0.06)
    back = unit(elbow - wrist)
    path = spline(
        [wrist - back * 0.005, (wrist + elbow) / 2, elbow, (elbow + shoulder) / 2, shoulder], RINGS
    )
    radii = np.interp(np.linspace(0, 7, RINGS), np.arange(8), ARM_RADII)
    sleeve = tube(path[bare:], radii[bare:] + 0.009, shirt, 12)
    pose = aim(wrist, back + shop.rng.normal(0, 0.12, 3), Z + outward * shop.between(-0.3, 1.5))
    hand = load_hand(pick(shop.rng, shop.stock.hands)).posed(
        shop.rng, shop.between(0.05, 0.75), glove
    )
    return [
        tube(path[: bare + 3], radii[: bare + 3], skin, 10),
        _wrinkled(shop, sleeve, RINGS - bare + 2),
        hand.moved(pose),
    ], pose


def person(shop: Workshop, heap: Heap, half: Floats, table_half: Floats, side: float) -> Actor:
    """Someone who stands or sits at the table's edge, in the direction `side`."""
    rng, way = shop.rng, heading(side)
    tone = DARKEST_SKIN + (LIGHTEST_SKIN - DARKEST_SKIN) * rng.random() ** 0.7
    mottle = 0.95 + textures.noise(rng, 12, 12, (64, 64))[..., None] * np.array([0.015, 0.03, 0.03])
    skin = Material(tone + rng.normal(0, 0.012, 3), textures.pixels(mottle), gloss=0.25)
    shirt = shop.cloth() if shop.chance(0.4) else replace(shop.plastic(), gloss=0)
    looks = [skin, shirt, shop.plastic() if shop.chance(GLOVES) else skin]
    hips = way * (((table_half + 0.13) / np.abs(way[:2])).min()) + Z * shop.between(-0.15, 0.22)
    frame = aim(hips, Z - way * shop.between(0, 0.45), way)
    outline = spline([(0.18, -0.02), (0.16, 0.15), (0.2, 0.4), (0.2, 0.5), (0.04, 0.54)], 16)
    torso = lathe(outline, shirt, 24).moved(stretch((1, 0.62, 1)))
    trunk = [
        _wrinkled(shop, torso, len(torso.points) // 25),
        blob(rng, (0.05, 0.05, 0.08), skin).at(z=0.55),
    ]
    trunk.append(blob(rng, (0.075, 0.09, 0.11), skin).at(z=0.67))
    trunk.append(blob(rng, (0.083, 0.09, 0.095), shop.black(), 0.05).at(y=0.02, z=0.71))
    body = moved(trunk, frame)
    held: Thing = []
    trousers = Material(textures.muted(rng) * shop.between(0.25, 0.9), gloss=0)
    bare = pick(rng, [1, 1, 2, 9, 19, 19])
    for number, sign in enumerate(rng.permutation([1, -1])):
        outward = frame[:3, 0] * sign
        top = hips + outward * 0.07 + Z * 0.03
        body.append(
            tube(
                spline([top, top * (1, 1, 0) + Z * FLOOR], 4),
                np.linspace(0.09, 0.06, 4),
                trousers,
                10,
            )
        )
        shoulder = frame[:3, 3] + frame[:3, 2] * 0.45 + outward * 0.18
        wrist = shoulder + outward * 0.06 - Z * 0.54 + way * 0.05
        if reaches := number == 0 or shop.chance(0.4):
            wrist = np.r_[rng.uniform(-half, half) * 0.6, 0] + way * 0.1 + outward * 0.08
            wrist[2] = heap.height(wrist - way * 0.08, 0.08) + shop.between(0.07, 0.2)
            wrist += (shoulder - wrist) * max(0, 1 - 1.4 * REACH / np.linalg.norm(shoulder - wrist))
        arm, pose = _arm(shop, shoulder, wrist, outward, looks, bare)
        body += [*arm, blob(rng, [0.064] * 3, shirt).at(*shoulder)]
        if reaches and not held and shop.chance(HOLDING):
            held = things.make(shop, HELD)
            held = moved(held, stretch(min(1, 0.16 / size_of(held).max())))
            palm = (pose @ shift(-0.11 * Z - (0.025 + size_of(held).min() / 2) * Y))[:3, 3]
            held = moved(held, shift(palm) @ turn(Z, side + rng.normal(1.5, 0.5)))
    return Actor(body, held, [])
