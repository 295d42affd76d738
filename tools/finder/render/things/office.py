"""Things from a desk. Their fronts face -y."""

from dataclasses import replace

import numpy as np

from finder.render import prints
from finder.render.geometry import Material, Part, Thing, X, moved, pick, shift, turn
from finder.render.materials import Workshop
from finder.render.shapes import blob, box, cylinder, panel
from finder.render.textures import dark, pale, pixels

KEY = 12
"""The side of a key in its texture, in pixels."""


def _keys(shop: Workshop, width: float, length: float, pitch: float, body: Material) -> Part:
    rows, columns = max(2, round(length / pitch)), max(2, round(width / pitch))
    colour = np.asarray(body.colour) if shop.chance(0.6) else pick(shop.rng, [dark, pale])(shop.rng)
    key = np.full((KEY, KEY, 3), colour * 0.35)
    key[1:-1, 1:-1] = colour * 0.9 + 0.07
    key[2, 2:-2] += 0.08
    key[4:7, 4:6] = 0.75 if colour.mean() < 0.5 else 0.25
    lines = [np.roll(np.tile(key, (1, columns, 1)), row * KEY // 3, 1) for row in range(rows)]
    if columns > 10:
        lines[-1][1:-1, 4 * KEY : 9 * KEY] = colour * 0.9 + 0.07
    if columns > 18:
        for line in lines:
            line[:, -9 * KEY // 2 : -4 * KEY] = body.colour
    return panel(width, length, Material(texture=pixels(np.vstack(lines))))


def _display(shop: Workshop, width: float, height: float, body: Material) -> Thing:
    """A flat screen that faces up, with its lower edge on the x axis."""
    face = Material(dark(shop.rng), gloss=shop.between(0.5, 0.95))
    if shop.chance(0.45):
        face = Material(
            texture=prints.page(shop.rng, shop.stock, shop.colour(), 192, 128), glow=0.7
        )
    bezel = shop.between(0.006, 0.025)
    screen = panel(width - bezel, height - bezel, face).at(z=0.0095)
    return [part.at(y=height / 2) for part in (box((width, height, 0.009), body, 0.004), screen)]


def keyboard(shop: Workshop) -> Thing:
    width, length, body = shop.between(0.28, 0.46), shop.between(0.12, 0.17), shop.casing()
    keys = _keys(shop, width - 0.015, length - 0.025, 0.019, body).at(z=0.0185)
    return [box((width, length, 0.018), body, 0.006), keys]


def laptop(shop: Workshop) -> Thing:
    width, body = shop.between(0.28, 0.38), shop.casing()
    length = width * 0.68
    pad = panel(0.1, 0.055, replace(body, colour=np.multiply(body.colour, 0.8)))
    hinge = shift((0, length / 2, 0.012)) @ turn(X, shop.between(1.0, 1.55))
    return [
        box((width, length, 0.015), body, 0.005),
        _keys(shop, width * 0.88, length * 0.47, 0.019, body).at(y=length * 0.17, z=0.0155),
        pad.at(y=-length * 0.3, z=0.0155),
        *moved(_display(shop, width, length, body), hinge),
    ]


def monitor(shop: Workshop) -> Thing:
    width, lift, body = shop.between(0.36, 0.55), shop.between(0.06, 0.14), shop.casing()
    foot = (
        box((0.22, 0.17, 0.012), body, 0.006) if shop.chance(0.6) else cylinder(0.1, 0, 0.01, body)
    )
    screen = moved(_display(shop, width, width * 0.6, body), shift((0, 0, lift)) @ turn(X, 1.48))
    return [foot, box((0.06, 0.025, lift + 0.1), body, 0.008).at(y=0.03), *screen]


def mouse(shop: Workshop) -> Thing:
    body = blob(
        shop.rng, shop.rng.uniform(0.9, 1.15, 3) * (0.03, 0.053, 0.019), shop.casing(), 0.03
    )
    wheel = blob(shop.rng, (0.004, 0.011, 0.008), shop.casing(), rows=5).at(y=0.025, z=0.013)
    return [body, wheel]


def gadget(shop: Workshop) -> Thing:
    """A phone, a calculator or a remote control."""
    width, length, body = shop.between(0.042, 0.085), shop.between(0.11, 0.19), shop.casing()
    if shop.chance(0.45):
        return _display(shop, width * 1.15, length * 0.9, body)
    keys = _keys(shop, width * 0.8, length * 0.6, 0.013, body).at(y=-length * 0.12, z=0.0165)
    window = panel(width * 0.7, length * 0.15, shop.plastic()).at(y=length * 0.33, z=0.0165)
    return [box((width, length, 0.016), body, 0.006), keys, window]


def stapler(shop: Workshop) -> Thing:
    width, length, body = shop.between(0.025, 0.04), shop.between(0.09, 0.16), shop.plastic()
    magazine = box((width * 0.6, length * 0.92, 0.012), shop.steel())
    top = [magazine, box((width, length, 0.018), body, 0.008).at(z=0.009)]
    hinge = shift((0, 0, 0.018)) @ turn(X, shop.between(0.1, 0.22))
    return [
        box((width, length, 0.011), pick(shop.rng, [body, shop.black()]), 0.004),
        *moved(top, hinge),
    ]
