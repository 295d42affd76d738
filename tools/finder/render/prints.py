"""Printed packaging, covers, labels and screens."""

import string

import cv2
import numpy as np

from afford_ros.arrays import Floats, Pixels
from finder.render.geometry import Random, Vector, pick
from finder.render.shapes import ATLAS_AXES, ATLAS_COLUMNS
from finder.render.stock import Stock
from finder.render.textures import any_colour, crop, pale, pixels

SIDE = 160
FONTS = (cv2.FONT_HERSHEY_SIMPLEX, cv2.FONT_HERSHEY_DUPLEX, cv2.FONT_HERSHEY_TRIPLEX)


def _ink(rng: Random) -> list[int]:
    return list(pixels(any_colour(rng)).tolist())


def _window(rng: Random, page: Pixels, least: float, most: float) -> Pixels:
    size = np.maximum(2, rng.uniform(least, most, 2) * page.shape[:2]).astype(int)
    y, x = rng.integers(page.shape[:2] - size + 1)
    return page[y : y + size[0], x : x + size[1]]


def _write(rng: Random, area: Pixels, lines: int) -> None:
    """Fill an area with lines of made-up words."""
    letters = np.array(list(pick(rng, [string.ascii_uppercase, string.ascii_lowercase + "   "])))
    mask = np.zeros((32 * lines, 110 * lines), np.uint8)
    font, weight = pick(rng, FONTS), int(rng.integers(1, 4))
    for line in range(lines):
        text = "".join(rng.choice(letters, rng.integers(4, 8) * lines)).capitalize()
        text = text.upper() if letters[0] == "A" else text
        cv2.putText(mask, text, (2, 32 * line + 25), font, 1, (255,), weight)
    cover = cv2.resize(mask, area.shape[1::-1], interpolation=cv2.INTER_AREA)[..., None] / 255
    ink = _ink(rng) if rng.random() < 0.4 else 245 if area[::4, ::4].mean() < 140 else 20
    area[:] = area * (1 - cover) + cover * ink


def _paste(rng: Random, stock: Stock, area: Pixels) -> None:
    height, width = area.shape[:2]
    mask = np.full((height, width), rng.random() < 0.6, np.uint8)
    centre = (width // 2, height // 2)
    cv2.ellipse(mask, centre, centre, 0, 0, 360, (1,), -1)
    np.copyto(
        area, crop(rng, stock.picture(rng, "print"), width, height), where=mask[..., None] > 0
    )


def page(rng: Random, stock: Stock, colour: Floats, width: int, height: int) -> Pixels:
    """Bands, pictures, logos and text on a coloured ground."""
    sheet = np.full((height, width, 3), pixels(colour))
    if rng.random() < 0.22:
        sheet[:] = crop(rng, stock.picture(rng, "print"), width, height)
    for _ in range(rng.integers(3)):
        start = rng.integers(height)
        sheet[start : start + int(rng.uniform(0.04, 0.45) * height)] = _ink(rng)
    if rng.random() < 0.3:
        corners = (rng.uniform(-0.3, 1.3, (4, 2)) * (width, height)).astype(np.int32)
        cv2.fillPoly(sheet, [corners], _ink(rng), cv2.LINE_AA)
    for _ in range(pick(rng, [0, 1, 1, 1, 2])):
        _paste(rng, stock, _window(rng, sheet, 0.3, 0.8))
    for _ in range(rng.integers(3)):
        centre = (rng.uniform(0.15, 0.85, 2) * (width, height)).astype(int).tolist()
        radii = (rng.uniform(0.05, 0.3, 2) * (width, height)).astype(int).tolist()
        cv2.ellipse(sheet, centre, radii, 0, 0, 360, _ink(rng), pick(rng, [-1, -1, 3]), cv2.LINE_AA)
    for _ in range(rng.integers(1, 4)):
        area = _window(rng, sheet, 0.45, 0.95)
        area = area[: max(2, int(len(area) * rng.uniform(0.15, 0.5)))]
        if rng.random() < 0.25:
            area[:] = _ink(rng)
        _write(rng, area, pick(rng, [1, 1, 1, 2, 4]))
    return sheet


def package(rng: Random, stock: Stock, size: Vector, pages: bool = False) -> Pixels:
    """The atlas of a printed box, or of a book that lies flat."""
    colour, cells = any_colour(rng), []
    for axes in ATLAS_AXES:
        extent = np.asarray(size)[axes]
        width, height = np.maximum(16, extent / max(size) * SIDE).astype(int).tolist()
        ground = colour if rng.random() < 0.8 else any_colour(rng)
        cells.append(cv2.resize(page(rng, stock, ground, width, height), (SIDE, SIDE)))
    atlas = np.vstack([np.hstack(cells)] * 2).astype(np.uint8)
    if pages:
        edge = pixels(pale(rng) * rng.uniform(0.85, 1, (SIDE - 20, 1, 1)))
        atlas[10 : SIDE - 10, : (ATLAS_COLUMNS - 1) * SIDE] = edge
        atlas[SIDE + 10 : -10, SIDE : (ATLAS_COLUMNS - 1) * SIDE] = edge
    return atlas


def label(rng: Random, stock: Stock) -> Pixels:
    """A print that goes around a can."""
    return np.tile(page(rng, stock, any_colour(rng), SIDE, SIDE), (1, 2, 1))
