"""Large and jointed things, which are easily taken for a robot or for the room."""

from itertools import pairwise

import numpy as np

from finder.render.geometry import QUARTER, Thing, X, Y, aim, heading, moved, pick, shift, turn
from finder.render.materials import Workshop
from finder.render.shapes import blob, box, cylinder, lathe, spline, tube


def desk_lamp(shop: Workshop) -> Thing:
    body = pick(shop.rng, [shop.casing, shop.plastic, shop.steel, shop.black])()
    rod = pick(shop.rng, [body, shop.steel()])
    elbow = heading(np.pi, shop.between(1.0, 1.6)) * shop.between(0.2, 0.36)
    head = elbow + heading(0, shop.between(-0.1, 0.8)) * shop.between(0.16, 0.34)
    thing = [cylinder(shop.between(0.06, 0.095), 0, shop.between(0.012, 0.04), body, 24)]
    if shop.chance(0.5):
        neck = spline([(0, 0, 0), elbow, (elbow + head) / 2 + (0, 0, 0.08), head], 16)
        thing.append(tube(neck, shop.between(0.005, 0.009), rod))
    else:
        for start, end in pairwise(np.array([np.zeros(3), elbow, head])):
            for offset in pick(shop.rng, [[0.0], [-0.011, 0.011]]):
                thing.append(tube(np.linspace(start, end, 3) + offset, 0.005, rod))
        thing.append(blob(shop.rng, (0.02, 0.012, 0.02), body, rows=6).at(*elbow))
    width, length = shop.between(0.05, 0.09), shop.between(0.09, 0.16)
    flare = [(0, 0), (0.025, 0), (0.028, 0.35 * length), (0.8 * width, 0.6 * length)]
    shade = [
        lathe([*flare, (width, length), (0.95 * width, length), (0, 0.45 * length)], body),
        blob(shop.rng, (0.025, 0.025, 0.035), shop.china(), rows=6).at(z=0.7 * length),
    ]
    if shop.chance(0.2):
        shade = [box((0.015, 0.05, 2 * length), body, 0.005)]
    return thing + moved(shade, aim(head, heading(0, shop.between(-1.5, -0.2)), Y))


def headphones(shop: Workshop) -> Thing:
    body, half, cup = shop.casing(), shop.between(0.05, 0.085), shop.between(0.03, 0.05)
    arch = [(-half, 0, 0), (-0.1, 0.1, 0), (0, 0.16, 0), (0.1, 0.1, 0), (half, 0, 0)]
    thing = [tube(spline(arch, 18), shop.between(0.005, 0.012), body, 8)]
    for side in -1, 1:
        thing.append(blob(shop.rng, (0.018, cup, cup), body).at(x=side * half))
        thing.append(blob(shop.rng, (0.014, cup, cup), shop.black()).at(x=side * (half - 0.02)))
    return moved(thing, turn(X, QUARTER)) if shop.chance(0.3) else thing


def drawers(shop: Workshop) -> Thing:
    width, length, pitch = shop.rng.uniform([0.2, 0.22, 0.07], [0.34, 0.36, 0.16])
    count, body, handle = int(shop.rng.integers(2, 5)), shop.casing(), shop.steel()
    thing = [box((width, length, count * pitch + 0.01), body, 0.003)]
    for level in np.arange(count) * pitch + 0.008:
        thing.append(box((width - 0.015, 0.012, pitch - 0.006), body).at(y=-length / 2, z=level))
        thing.append(box((0.08, 0.04, 0.012), handle).at(y=-length / 2, z=level + 0.6 * pitch))
    return thing


def printer(shop: Workshop) -> Thing:
    width, length, height = shop.rng.uniform([0.25, 0.2, 0.08], [0.42, 0.34, 0.22])
    body, trim = shop.casing(), shop.casing()
    leaning = shift((0, length / 2, height)) @ turn(X, -0.4)
    return [
        box((width, length, height), body, 0.015),
        box((width * 0.95, length * 0.9, 0.03), trim, 0.01).at(z=height),
        box((width * 0.6, 0.02, height * 0.3), shop.black()).at(y=-length / 2, z=height * 0.2),
        box((width * 0.55, 0.2, 0.006), trim).at(y=-length / 2, z=height * 0.2),
        box((0.21, 0.004, shop.between(0.03, 0.16)), shop.china()).moved(leaning),
    ]
