"""Boxes, books, cans, bottles and bags. Each stands as it would on a shelf."""

from dataclasses import replace

import numpy as np

from finder.render import prints
from finder.render.geometry import Material, Thing, pick, stretch
from finder.render.materials import Workshop
from finder.render.shapes import box, cylinder, grid, lathe, spline, waves
from finder.render.textures import hsv

CARDBOARD = hsv(0.09, 0.42, 0.7)


def _printed(shop: Workshop, size: list[float], pages: bool = False) -> Thing:
    texture = prints.package(shop.rng, shop.stock, size, pages)
    return [box(size, Material(texture=texture, gloss=shop.between(0.1, 0.8)), 0.0015)]


def printed_box(shop: Workshop) -> Thing:
    size = shop.rng.uniform([0.05, 0.025, 0.06], [0.19, 0.08, 0.26]).tolist()
    if shop.chance(0.12):
        brown = Material(CARDBOARD * shop.between(0.8, 1.2), gloss=0.05)
        tape = box((size[0] + 0.001, size[1] * 0.5, size[2] + 0.001), shop.plastic())
        return [box(size, brown, 0.002), tape]
    return _printed(shop, size)


def carton(shop: Workshop) -> Thing:
    size = shop.rng.uniform([0.06, 0.05, 0.12], [0.1, 0.075, 0.24]).tolist()
    cap = cylinder(0.014, size[2], size[2] + 0.012, shop.plastic()).at(x=size[0] / 5)
    return [*_printed(shop, size), cap]


def book(shop: Workshop) -> Thing:
    width = shop.between(0.11, 0.21)
    size = [width, width * shop.between(1.25, 1.55), shop.between(0.006, 0.045)]
    if shop.chance(0.2):
        band = box((0.008, size[1] + 0.001, size[2] + 0.001), shop.plastic()).at(x=width * 0.38)
        return [box(size, shop.plastic(), 0.003), band]
    return _printed(shop, size, pages=True)


def can(shop: Workshop) -> Thing:
    r, h = shop.between(0.022, 0.055), shop.between(0.04, pick(shop.rng, [0.13, 0.27]))
    ends = shop.steel() if shop.chance(0.6) else shop.plastic()
    lid = [(r, h), (r + 0.001, h), (r + 0.001, h + pick(shop.rng, [0.003, 0.015]))]
    lid += [(r * 0.92, lid[-1][1]), (r * 0.9, lid[-1][1] - 0.003), (0, lid[-1][1] - 0.003)]
    wall = lathe([(r, 0), (r, h)], shop.label())
    return [wall, lathe(lid, ends), cylinder(r + 0.001, 0, 0.003, ends, 24)]


def bottle(shop: Workshop) -> Thing:
    r, h = shop.between(0.02, 0.045), shop.between(0.08, 0.27)
    neck, shoulder = r * shop.between(0.3, 0.85), h * shop.between(0.55, 0.85)
    waist = r * shop.between(0.85, 1)
    knots = [(r * 0.8, 0), (r, 0), (r, h / 8), (waist, h / 3), (r, shoulder)]
    knots += [(neck, (shoulder + h) / 2), (neck, h)]
    material = shop.glass() if shop.chance(0.35) else shop.tableware()
    flat = stretch((1, pick(shop.rng, [1, 1, 0.6]), 1))
    thing = [lathe(np.vstack([(0, 0), spline(knots, 13)]), material, 18).moved(flat)]
    thing.append(cylinder(neck * 1.12, h, h + shop.between(0.012, 0.035), shop.plastic()))
    if shop.chance(0.75):
        band = [(r * 1.02, h * shop.between(0.08, 0.3)), (r * 1.02, shoulder * 0.8)]
        thing.append(lathe(band, shop.label(), 18).moved(flat))
    return thing


def bag(shop: Workshop) -> Thing:
    half = shop.rng.uniform([0.04, 0.06, 0.01], [0.09, 0.12, 0.035])
    x, y = np.meshgrid(*[np.linspace(-1, 1, 14)] * 2)
    points = np.dstack([x, y, np.sqrt((1 - x**4) * (1 - y**2))]) * half
    crinkle = waves(shop.rng, points, 0.04)[..., None] * 0.003
    texture = prints.page(shop.rng, shop.stock, shop.colour(), prints.SIDE, prints.SIDE)
    foil = Material(texture=texture, gloss=0.85)
    return [grid(points * (1, 1, side) + crinkle, foil) for side in (1, -0.5)]


def roll(shop: Workshop) -> Thing:
    """Tape or paper."""
    r, h = shop.between(0.03, 0.058), pick(shop.rng, [0.02, 0.045, 0.1, 0.22])
    hole = r * (0.75 if h < 0.05 else 0.35)
    material = replace(shop.plastic() if h < 0.05 else shop.china(), gloss=0.2)
    core = lathe([(hole, 0), (hole, h)], Material(CARDBOARD))
    return [lathe([(hole, 0), (r, 0), (r, h), (hole, h)], material), core]
