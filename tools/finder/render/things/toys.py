"""Soft things, toys, and things of no particular kind."""

from dataclasses import replace

import numpy as np

from finder.render.geometry import TURN, Material, Thing, heading, pick, stretch, turn
from finder.render.materials import Workshop
from finder.render.shapes import blob, box, cylinder, grid, lathe, spline, tiled, tube, waves
from finder.render.textures import noise, pixels, vivid


def cloth(shop: Workshop) -> Thing:
    rng, half = shop.rng, shop.rng.uniform(0.05, 0.14, 2)
    material = shop.cloth() if shop.chance(0.6) else replace(shop.plastic(), gloss=0)
    flat = np.dstack(np.meshgrid(*[np.linspace(-1, 1, 24)] * 2)) * half
    crumple = pick(rng, [0.003, 0.008, 0.02, 0.03])
    layers = []
    for layer in range(1 if crumple > 0.005 else 3):
        folds = np.abs(waves(rng, flat, 0.11)) + 0.3 * waves(rng, flat, 0.04)
        hem = 1 - ((flat / half) ** 8).max(-1)
        drift = np.dstack([waves(rng, flat, 0.15), waves(rng, flat, 0.15)]) * crumple * 0.7
        height = (folds * crumple + 0.006) * (0.3 + 0.7 * hem) + 0.005 * layer
        layers.append(grid(np.dstack([flat + drift, height]), material))
    return layers


def plush(shop: Workshop) -> Thing:
    rng, r = shop.rng, shop.between(0.025, 0.06)
    pile = pixels(0.88 + 0.07 * noise(rng, 64, 64, (64, 64))[..., None] * np.ones(3))
    furs = [Material(shop.colour(), pile, gloss=0) for _ in range(2)]
    head = np.array([r * 1.3, 0, r * 0.4])
    thing = [blob(rng, (r * 1.2, r, r * 0.8), furs[0], 0.08)]
    thing.append(blob(rng, [r * 0.7] * 3, pick(rng, furs), 0.08).at(*head))
    for side in (-1, 1):
        limbs = pick(rng, furs)
        for x, y, z, size in ((0.6, 1, 0, 0.4), (-1, 0.7, -0.1, 0.5), (1.7, 0.55, 0.7, 0.28)):
            limb = blob(rng, rng.uniform(0.7, 1.4, 3) * size * r, limbs, 0.1, 7)
            thing.append(limb.at(x * r, side * y * r, z * r))
        eye = blob(rng, [r * 0.09] * 3, shop.black(), rows=5)
        thing.append(eye.at(*head + np.array([0.15, side * 0.25, 0.64]) * r))
    return thing


def block(shop: Workshop) -> Thing:
    rng = shop.rng
    material = shop.wood() if shop.chance(0.15) else Material(vivid(rng), gloss=rng.random())
    size = rng.uniform(0.022, 0.055) * np.array([pick(rng, [1, 1, 2]), 1, pick(rng, [0.6, 1])])
    if shop.chance(0.25):
        return [cylinder(size[1] / 1.5, 0, size[0], material, pick(rng, [3, 6, 20, 20]))]
    thing = [box(size, material, 0.002)]
    if shop.chance(0.4):
        stud = cylinder(size[1] / 7, size[2], size[2] + size[1] / 7, material, 8)
        for x in np.arange(size[1] / 4, size[0], size[1] / 2) - size[0] / 2:
            thing += [stud.at(x, size[1] / 4), stud.at(x, -size[1] / 4)]
    return thing


def sponge(shop: Workshop) -> Thing:
    size = shop.rng.uniform([0.07, 0.05, 0.018], [0.12, 0.07, 0.035])
    pores = pixels(0.88 + 0.09 * noise(shop.rng, 48, 48, (64, 64))[..., None] * np.ones(3))
    body = box(size, Material(vivid(shop.rng), pores, gloss=0), 0.005)
    pad = box((size[0], size[1], 0.007), Material(shop.colour(), pores, gloss=0), 0.003)
    return [tiled(body, 0.06), tiled(pad, 0.06).at(z=size[2] - 0.002)]


def ball(shop: Workshop) -> Thing:
    material = pick(shop.rng, [shop.plastic, shop.plastic, shop.label, shop.cloth])()
    return [blob(shop.rng, [shop.between(0.018, 0.055)] * 3, material, rows=13)]


def oddity(shop: Workshop) -> Thing:
    """A body with knobs, arms and plates."""
    rng, r = shop.rng, shop.between(0.02, 0.05)
    paints = [shop.tableware(), shop.plastic(), shop.casing()]
    profile = spline(
        np.c_[np.r_[0, rng.uniform(0.4, 1.3, 4), 0], [-1, -1, -0.3, 0.5, 1.5, 1.5]], 14
    )
    thing = [lathe(profile * r, paints[0], 20, pick(rng, [2, 2, 5]))]
    for _ in range(rng.integers(5)):
        paint, way = pick(rng, paints), heading(rng.uniform(0, TURN), rng.uniform(-0.2, 1.2))
        if shop.chance(0.4):
            path = spline([0 * way, way * r * 2, way * r * 2 + rng.normal(0, r * 0.7, 3)], 8)
            thing.append(tube(path, r * shop.between(0.1, 0.3), paint))
        else:
            knob = box(rng.uniform(0.3, 1.5, 3) * r, paint, r * shop.between(0.05, 0.4))
            thing.append(knob.moved(turn(way, rng.normal())).at(*way * r * 0.6))
    return thing


def scan(shop: Workshop) -> Thing:
    """A scanned object, often with other colours and proportions."""
    rng, part = shop.rng, pick(shop.rng, shop.stock.scans)
    material = replace(part.material, gloss=shop.between(0.1, 0.7))
    if material.texture is not None and shop.chance(0.45):
        material = replace(material, texture=material.texture[..., rng.permutation(3)])
    elif shop.chance(0.15):
        material = pick(rng, [shop.plastic, shop.steel])()
    scale = max(shop.between(0.75, 1.15), 0.04 / np.ptp(part.points, axis=0).max())
    return [replace(part, material=material).moved(stretch(scale * rng.uniform(0.9, 1.1, 3)))]
