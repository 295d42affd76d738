"""Thin things. Each lies along x."""

import numpy as np

from finder.render.geometry import TURN, Material, Thing, Z, moved, pick, stretch, turn
from finder.render.materials import Workshop
from finder.render.shapes import blob, box, cylinder, laid, lathe, spline, strip, tube

MIRROR = stretch((1, -1, 1))


def pen(shop: Workshop) -> Thing:
    r, length = (
        pick(shop.rng, [0.0045, 0.006, 0.009]) * shop.between(0.9, 1.2),
        shop.between(0.11, 0.16),
    )
    barrel = pick(shop.rng, [shop.plastic, shop.plastic, shop.china, shop.black, shop.label])()
    cap, split = shop.plastic(), length * shop.between(0.6, 0.8)
    thing = [
        lathe([(0, -0.012), (r, 0), (r, 0.008)], pick(shop.rng, [cap, shop.steel()]), 8),
        lathe([(r, 0.008), (r, split)], barrel, 8),
        cylinder(r * 1.15, split, length, cap, 8),
        box((0.003, 0.003, length - split), cap).at(y=r * 1.4, z=split),
    ]
    return [laid(part) for part in thing]


def _cutlery(shop: Workshop, head: Thing, material: Material) -> Thing:
    """A head that starts at the origin, with a handle behind it."""
    length, half = shop.between(0.09, 0.14), shop.between(0.006, 0.01)
    stations = [(-length, half / 2, 0), (-length + 0.006, half * 1.2, 0), (-0.03, 0.004, 0.01)]
    thing = [*head, strip([*stations, (0.006, 0.004, 0.002)], 0.004, material)]
    if shop.chance(0.4):
        grip = [(-length, half, 0), (-length / 2, half * 1.25, 0.005), (-0.025, half * 0.8, 0.008)]
        thing.append(strip(grip, 0.013, pick(shop.rng, [shop.plastic, shop.black])()))
    return moved(thing, stretch(pick(shop.rng, [0.8, 1, 1, 1.1, 1.4])))


def _blade(shop: Workshop) -> Material:
    return shop.steel() if shop.chance(0.55) else shop.plastic()


def spoon(shop: Workshop) -> Thing:
    material, half = _blade(shop), shop.between(0.022, 0.034)
    dish = lathe([(0, -0.006), (0.5, -0.004), (0.85, 0), (1, 0.003)], material, 14)
    return _cutlery(shop, [dish.moved(stretch((half, half * 0.68, 1))).at(x=half)], material)


def fork(shop: Workshop) -> Thing:
    material = _blade(shop)
    root = strip([(0, 0.004, 0.002), (0.012, 0.013, 0), (0.028, 0.013, -0.002)], 0.003, material)
    tine = strip(
        [(0.024, 0.0026, -0.002), (0.05, 0.002, 0), (0.068, 0.001, 0.005)], 0.003, material
    )
    return _cutlery(shop, [root, *(tine.at(y=y) for y in np.linspace(-0.01, 0.01, 4))], material)


def knife(shop: Workshop) -> Thing:
    material, length, half = _blade(shop), shop.between(0.08, 0.14), shop.between(0.008, 0.016)
    stations = [(0, half, 0), (length * 0.85, half, 0), (length, 0.002, 0)]
    return _cutlery(shop, [strip(stations, 0.002, material).at(y=half - 0.005)], material)


def spatula(shop: Workshop) -> Thing:
    material = _blade(shop)
    size = shop.rng.uniform([0.04, 0.015, 0.003], [0.08, 0.06, 0.012])
    head = box(size, material if shop.chance(0.5) else shop.plastic(), 0.004).at(x=size[0] / 2)
    return _cutlery(shop, [head], material)


def _hinged(shop: Workshop, half: Thing) -> Thing:
    half = moved(half, turn(Z, shop.between(0, 0.25)))
    return moved(half + moved(half, MIRROR), stretch(shop.between(0.85, 1.25)))


def scissors(shop: Workshop) -> Thing:
    blade = strip([(-0.03, 0.004, 0), (0, 0.008, 0), (0.085, 0.002, 0)], 0.003, shop.steel())
    angles = np.linspace(0, TURN, 15)
    loop = np.c_[0.024 * np.cos(angles) - 0.05, 0.014 * np.sin(angles) - 0.016, 0 * angles]
    return _hinged(shop, [blade, tube(loop, 0.0048, shop.plastic())])


def pliers(shop: Workshop) -> Thing:
    jaw = strip([(-0.03, 0.005, 0), (0, 0.014, 0), (0.05, 0.003, 0)], 0.009, shop.steel())
    path = spline([(-0.015, -0.006, 0), (-0.06, -0.026, 0), (-0.125, -0.018, 0)], 8)
    return _hinged(shop, [jaw, tube(path, 0.0068, shop.plastic())])


def screwdriver(shop: Workshop) -> Thing:
    r, grip = shop.between(0.008, 0.015), shop.between(0.07, 0.11)
    profile = spline([(0, 0), (r, 0), (r, grip * 0.6), (r * 0.6, grip * 0.8), (r, grip)], 9)
    end = grip + shop.between(0.05, 0.14)
    thing = [lathe(profile, shop.plastic(), 10), cylinder(0.0032, grip * 0.8, end, shop.steel(), 6)]
    thing.append(cylinder(r * 1.03, grip * 0.2, grip * shop.between(0.3, 0.55), shop.casing(), 10))
    if shop.chance(0.25):
        thing.append(blob(shop.rng, (0.012, 0.04, 0.012), shop.casing(), rows=7).at(z=end))
    return [laid(part) for part in thing]
