"""Crockery, pots and food."""

import numpy as np

from finder.render.geometry import TURN, Material, Part, Thing, X, Z, heading, pick, stretch, turn
from finder.render.materials import Workshop
from finder.render.shapes import blob, cylinder, lathe, spline, strip, tube
from finder.render.textures import hsv, noise, pixels, vivid

WALL = 0.003


def _vessel(
    shop: Workshop, knots: list[tuple[float, float]], material: Material, squareness: float = 2
) -> Thing:
    """A hollow thing with this outer wall. Its inside or its rim may have another colour."""
    outer = spline(knots, 7)
    inner = outer[::-1] + np.c_[np.full(7, -WALL), np.linspace(0, WALL, 7) ** 0.5 * WALL**0.5]
    lining = material
    if material.opacity == 1 and shop.chance(0.8 if material.texture is not None else 0.2):
        lining = pick(shop.rng, [shop.china, shop.china, shop.plastic])()
    thing = [
        lathe(np.vstack([(0, 0), outer]), material, 28, squareness),
        lathe(np.vstack([outer[-1], inner, (0, WALL)]), lining, 28, squareness),
    ]
    if shop.chance(0.35):
        rim = outer[-1] + 0.003 * np.array([(0, -1), (1, 0), (0, 1), (-1.5, 0)])
        thing.append(lathe(rim, shop.plastic() if shop.chance(0.4) else material, 28, squareness))
    return thing


def plate(shop: Workshop) -> Thing:
    r, h = shop.between(0.055, 0.135), shop.between(0.01, 0.03)
    knots = [(r * 0.55, 0), (r * 0.66, 0), (r * 0.72, h * 0.75), (r, h)]
    return _vessel(shop, knots, shop.tableware(), 5 if shop.chance(0.1) else 2)


def bowl(shop: Workshop) -> Thing:
    r = shop.between(0.045, 0.125)
    h = r * shop.between(0.45, 0.95)
    knots = [(r * 0.4, 0), (r * shop.between(0.65, 0.95), h * 0.25), (r, h)]
    return _vessel(shop, knots, shop.tableware())


def cup(shop: Workshop) -> Thing:
    r, h = shop.between(0.025, 0.045), shop.between(0.05, 0.14)
    material = shop.glass() if shop.chance(0.25) else shop.tableware()
    if shop.chance(0.12):
        stem = lathe([(r * 0.9, -0.07), (0.004, -0.064), (0.004, 0)], material)
        return [stem, *_vessel(shop, [(0.004, 0), (r * 1.3, h / 5), (r * 0.9, h * 0.8)], material)]
    return _vessel(shop, [(r * shop.between(0.6, 0.9), 0), (r, h)], material)


def mug(shop: Workshop) -> Thing:
    r, h, material = shop.between(0.034, 0.048), shop.between(0.06, 0.115), shop.tableware()
    out = r + shop.between(0.028, 0.042)
    path = spline([(r, 0, h * 0.85), (out, 0, h * 0.9), (out, 0, h * 0.3), (r * 0.9, 0, h / 4)], 10)
    knots = [(r * shop.between(0.6, 1), 0), (r, h / 8), (r, h)]
    return [*_vessel(shop, knots, material), tube(path, shop.between(0.004, 0.007), material)]


def _cookware(shop: Workshop) -> Material:
    return pick(shop.rng, [shop.steel, shop.steel, shop.steel, shop.black, shop.plastic])()


def lid(shop: Workshop, radius: float | None = None) -> Thing:
    r = radius or shop.between(0.05, 0.12)
    dome = [(r, 0), (r, 0.004), (r * 0.9, 0.005), (r * 0.6, r * 0.15), (0, r * 0.2)]
    knob = blob(shop.rng, (0.015, 0.015, 0.011), _cookware(shop), rows=7).at(z=r * 0.2 + 0.01)
    return [lathe(dome, shop.glass() if shop.chance(0.2) else _cookware(shop)), knob]


def pot(shop: Workshop) -> Thing:
    r, material = shop.between(0.05, 0.115), _cookware(shop)
    h = r * shop.between(0.3, 1.4)
    thing = _vessel(shop, [(r * 0.8, 0), (r, 0), (r, h)], material)
    grip = material if shop.chance(0.55) else shop.black()
    if h < r * 0.6 or shop.chance(0.35):
        end = r * shop.between(2.1, 2.8)
        stations = [(r, 0.007, h * 0.8), (end * 0.9, 0.015, h * 1.1), (end, 0.009, h * 1.1)]
        return [*thing, strip(stations, 0.012, grip)]
    loop = np.array([(0.92, -0.35, 0), (1.4, -0.35, 0.1), (1.4, 0.35, 0.1), (0.92, 0.35, 0)]) * r
    handle = tube(spline(loop, 9), 0.004, grip).at(z=h * 0.8)
    if shop.chance(0.15):
        thing += [part.at(z=h) for part in lid(shop, r)]
    return [*thing, handle, handle.moved(turn(Z, np.pi))]


def tray(shop: Workshop) -> Thing:
    r, h = shop.between(0.06, 0.12), shop.between(0.015, 0.08)
    material = pick(shop.rng, [shop.tableware, shop.tableware, shop.wood, shop.cloth])()
    thing = _vessel(shop, [(r * 0.87, 0), (r, h)], material, shop.between(4, 14))
    return [part.moved(stretch((1.25, 0.9, 1))) for part in thing]


def fruit(shop: Workshop) -> Thing:
    rng, r = shop.rng, shop.between(0.018, 0.045)
    colour = hsv(rng.uniform(-0.05, 0.3), rng.uniform(0.6, 0.95), rng.uniform(0.5, 0.95))
    speckle = 0.92 + 0.05 * noise(rng, 5, 12, (48, 48)) + 0.03 * noise(rng, 24, 24, (48, 48))
    skin = Material(texture=pixels(speckle[..., None] * colour), gloss=shop.between(0.3, 0.8))
    green = Material(hsv(0.3, 0.75, shop.between(0.25, 0.6)))
    if shop.chance(0.15):
        berry = blob(rng, [0.01] * 3, Material(vivid(rng), gloss=0.7), rows=6)
        along = np.linspace(0, 1, 26)
        return [berry.at(*rng.normal(0, 0.012 - 0.008 * t, 3) + X * t * 0.07) for t in along]
    if shop.chance(0.35):
        length, bend = shop.between(0.08, 0.18), shop.between(0, 0.05)
        path = spline([(0, 0, 0), (length / 2, bend, 0), (length, 0, 0)], 12)
        swell = np.sin(np.linspace(0.3, 2.9, 12)) ** 0.5 * np.linspace(1, shop.between(0.4, 1), 12)
        top = blob(rng, (0.018, 0.011, 0.011), green, 0.3, 7)
        return [tube(path, swell * shop.between(0.013, 0.027), skin, 10), top]
    height = r * shop.between(0.8, 1.3)
    thing: list[Part] = [blob(rng, (r, r, height), skin, 0.04, 12)]
    thing.append(cylinder(0.002, 0, height + 0.008, green, 5))
    if shop.chance(0.5):
        leaf = blob(rng, (r * 0.35, r * 0.12, 0.003), green, rows=5)
        for angle in np.linspace(0, TURN, 5, endpoint=False):
            thing.append(leaf.moved(turn(Z, angle)).at(*heading(angle) * r / 3 + Z * height * 0.96))
    return thing
