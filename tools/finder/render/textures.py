"""Colours, and the looks of tables, walls and cloth."""

import colorsys
from collections.abc import Callable

import cv2
import numpy as np

from afford_ros.arrays import Floats, Pixels
from finder.render.geometry import Random, pick, weighted
from finder.render.stock import Stock

SIDE = 384
ROWS, COLUMNS = np.mgrid[:SIDE, :SIDE].astype(np.float32) / SIDE


def hsv(hue: float, saturation: float, value: float) -> Floats:
    return np.array(colorsys.hsv_to_rgb(hue % 1, saturation, value))


def vivid(rng: Random) -> Floats:
    hue = rng.random() if rng.random() < 0.6 else rng.uniform(-0.03, 0.17)
    return hsv(hue, rng.uniform(0.45, 0.95), rng.uniform(0.4, 0.95))


def dark(rng: Random) -> Floats:
    return hsv(rng.random(), rng.uniform(0, 0.2), rng.uniform(0.05, 0.22))


def pale(rng: Random) -> Floats:
    return hsv(rng.normal(0.12, 0.15), rng.uniform(0, 0.12), rng.uniform(0.75, 0.96))


def muted(rng: Random) -> Floats:
    return hsv(rng.normal(0.1, 0.25), rng.uniform(0, 0.4), rng.uniform(0.3, 0.85))


def any_colour(rng: Random) -> Floats:
    return weighted(rng, {vivid: 5, dark: 1.5, pale: 2, muted: 2})(rng)


def room_colour(rng: Random) -> Floats:
    return weighted(rng, {vivid: 0.8, dark: 2, pale: 4, muted: 3})(rng)


def pixels(picture: Floats) -> Pixels:
    return (picture * 255).clip(0, 255).astype(np.uint8)


def noise(rng: Random, rows: int, columns: int, size: tuple[int, int] = (SIDE, SIDE)) -> Floats:
    """Smooth noise with that many cells, and a deviation near 1."""
    cells = rng.standard_normal((rows, columns), np.float32)
    return np.asarray(cv2.resize(cells, size, interpolation=cv2.INTER_CUBIC), np.float32)


def clouds(rng: Random) -> Floats:
    return np.sum([noise(rng, cells, cells) / cells**0.5 for cells in (4, 11, 32, 96)], axis=0)


def crop(rng: Random, picture: Pixels, width: int, height: int, least: float = 0.5) -> Pixels:
    """A random window with the given proportions, of at least that share of the largest."""
    scale = min(picture.shape[0] / height, picture.shape[1] / width) * rng.uniform(least, 1)
    rows, columns = max(1, int(height * scale)), max(1, int(width * scale))
    y, x = rng.integers(picture.shape[0] - rows + 1), rng.integers(picture.shape[1] - columns + 1)
    window = picture[y : y + rows, x : x + columns]
    return np.asarray(cv2.resize(window, (width, height), interpolation=cv2.INTER_AREA), np.uint8)


def _tinted(shade: Floats, colour: Floats) -> Floats:
    return shade[..., None] * colour.astype(np.float32)


def _courses(rng: Random, rows: int, columns: int, stagger: float) -> tuple[Floats, Floats]:
    """A random value for each brick of a wall, and the distance to the nearest joint."""
    y = ROWS * rows
    x = COLUMNS * columns + np.floor(y) * stagger
    values = rng.standard_normal((rows, columns), np.float32)
    joint = np.minimum((y % 1) / rows, (x % 1) / columns)
    return values[y.astype(int), x.astype(int) % columns], joint


def wood(rng: Random) -> Floats:
    colour = hsv(rng.uniform(0.05, 0.11), rng.uniform(0.15, 0.7), rng.uniform(0.4, 0.95))
    grain = np.sin(ROWS * rng.uniform(60, 220) + noise(rng, 7, 3) * rng.uniform(1, 6))
    shade = (grain * 0.5 + noise(rng, 200, 7) + noise(rng, 25, 3)) * rng.uniform(0.01, 0.07)
    if rng.random() < 0.5:
        planks, joint = _courses(rng, int(rng.integers(4, 24)), int(rng.integers(1, 4)), 0.37)
        shade += planks * rng.uniform(0.02, 0.11) - (joint < 0.003) * rng.uniform(0, 0.4)
    return _tinted(1 + shade, colour) + _tinted(shade, np.array([-0.2, 0.05, 0.1]))


def tiles(rng: Random) -> Floats:
    columns, bricks = int(rng.integers(2, 7)), rng.random() < 0.5
    values, joint = _courses(rng, columns * (1 + 2 * bricks), columns, 0.5 * bricks)
    shade = 1 + values * rng.uniform(0, 0.12) + clouds(rng) * rng.uniform(0, 0.15)
    shade += noise(rng, 200, 200) * rng.uniform(0, 0.07)
    grout = joint[..., None] < rng.uniform(0.004, 0.016)
    return np.where(grout, pick(rng, [pale, dark, muted])(rng), _tinted(shade, room_colour(rng)))


def marble(rng: Random) -> Floats:
    veins = np.exp(-np.abs(clouds(rng)) * rng.uniform(4, 20)) * rng.uniform(0.1, 0.5)
    veins += noise(rng, 220, 220) * pick(rng, [0, 0.03, 0.12])
    base = room_colour(rng)
    return base.astype(np.float32) + _tinted(veins, muted(rng) - base)


def plain(rng: Random) -> Floats:
    shade = 1 + clouds(rng) * rng.uniform(0, 0.04) + noise(rng, 250, 250) * rng.uniform(0, 0.03)
    return _tinted(shade, room_colour(rng))


def fabric(rng: Random) -> Floats:
    count, width = int(rng.integers(3, 20)), rng.uniform(0.1, 0.5)
    x, y = COLUMNS * count % 1, ROWS * count % 1
    patterns: list[Callable[[], Floats]] = [
        lambda: (x < width) * 0.5 + (y < width) * 0.5,
        lambda: (x < width) * 1.0,
        lambda: (np.hypot(x - 0.5, y - 0.5) < width * 0.7) * 1.0,
        lambda: (noise(rng, count * 3, count * 3) > 0.6) * 1.0,
        lambda: ((x < 0.06) | (y < 0.06)) * 1.0,
        lambda: x * 0,
    ]
    base = any_colour(rng)
    ink = (any_colour(rng) - base) * rng.uniform(0.3, 1)
    picture = base.astype(np.float32) + _tinted(pick(rng, patterns)().astype(np.float32), ink)
    return picture * (1 + noise(rng, 200, 200)[..., None] * 0.04)


def surface(rng: Random, stock: Stock) -> Pixels:
    """A table top, a floor or a wall."""
    if rng.random() < 0.33:
        return crop(rng, stock.picture(rng, "surface"), SIDE, SIDE, 0.7)
    picture = weighted(rng, {wood: 4, plain: 3.5, tiles: 1.5, marble: 1, fabric: 1.3})(rng)
    if rng.random() < 0.25:
        stains = (clouds(rng) - 0.7).clip(0, 0.4) * rng.uniform(0.2, 0.9)
        picture = picture * (1 - stains[..., None])
    return pixels(picture)
