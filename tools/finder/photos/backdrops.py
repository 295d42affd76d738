"""Scenes without objects: surfaces, rooms, and table tops in rooms."""

from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator

from afford_ros.arrays import Pixels
from afford_ros.learning.finder.scenes import BACKGROUND, MAYBE_OBJECT, Scene
from finder.photos.pictures import SIZES, Row, read

Size = tuple[int, int]


def any_size(rng: Generator) -> Size:
    return SIZES[rng.choice(len(SIZES), p=[0.55, 0.2, 0.2, 0.05])]


def lit(rgb: Pixels, rng: Generator) -> Pixels:
    """The picture under uneven, slightly coloured light."""
    field = rng.normal(rng.uniform(0.75, 1.05), 0.1, (2, 3, 1)) * rng.normal(1, 0.04, 3)
    light = cv2.resize(field.astype(np.float32), rgb.shape[1::-1], interpolation=cv2.INTER_CUBIC)
    return (rgb * light).clip(0, 255).astype(np.uint8)


def blank(rng: Generator) -> Scene:
    """What a covered, dazzled or broken camera sends."""
    size = any_size(rng)
    shade = rng.choice([0, 255, rng.uniform(0, 255)]) + rng.normal(0, rng.choice([0, 50]), 3)
    grid = np.maximum(np.array(size[::-1]) // rng.choice([1, 1, 3, 150, 500], 2), 1)
    noise = rng.normal(shade, rng.choice([0, 4, 20, 70]), (*grid, 3)).clip(0, 255)
    rgb = cv2.resize(noise.astype(np.uint8), size, interpolation=cv2.INTER_CUBIC)
    return Scene(np.asarray(rgb, np.uint8), np.zeros(size[::-1], np.uint8))


class Backdrops:
    def __init__(self, rows: list[Row], sources: Path) -> None:
        self._rows = {use: [r for r in rows if r["use"] == use] for use in ("room", "surface")}
        self._sources = sources
        self._read: dict[tuple[str, int], Pixels] = {}

    def empty(self, rng: Generator) -> Scene:
        make = (self.room, self.room, self.surface, self.table)[rng.integers(4)]
        scene = make(rng, any_size(rng))
        return Scene(lit(scene.rgb, rng), scene.ids)

    def room(self, rng: Generator, size: Size) -> Scene:
        row, rgb = self._pick("room", rng)
        height, width = rgb.shape[:2]
        if row["file"].endswith(".hdr"):  # A panorama is little distorted near its horizon.
            rgb, height = rgb[height // 4 : height * 3 // 4], height // 2
        scale = min(width / size[0], height / size[1]) * rng.uniform(0.7, 1)
        wide, high = int(size[0] * scale), int(size[1] * scale)
        x, y = rng.integers(width - wide + 1), rng.integers(height - high + 1)
        part = cv2.resize(rgb[y : y + high, x : x + wide], size, interpolation=cv2.INTER_CUBIC)
        rest = MAYBE_OBJECT if row["rest"] == "maybe" else BACKGROUND
        return Scene(np.asarray(part, np.uint8), np.full(size[::-1], rest, np.uint8))

    def surface(self, rng: Generator, size: Size) -> Scene:
        """A plane that fills the picture, seen from above or at a slant."""
        _, rgb = self._pick("surface", rng)
        turn = np.eye(3)
        zoom = min(rgb.shape[:2]) / size[0] * rng.uniform(0.4, 1.2)
        turn[:2] = cv2.getRotationMatrix2D((0, 0), 90 * rng.integers(4) + rng.normal(0, 20), zoom)
        slant = np.array([[1, 0, -size[0] / 2], [0, 1, 0], [0, rng.uniform(0, 1) / size[1], 0.7]])
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        seen = cv2.warpPerspective(rgb, turn @ slant, size, None, flags, cv2.BORDER_REFLECT)
        return Scene(np.asarray(seen, np.uint8), np.zeros(size[::-1], np.uint8))

    def table(self, rng: Generator, size: Size) -> Scene:
        """A surface whose far edge lies in the upper third, before a room or a wall."""
        behind = (self.room if rng.random() < 0.75 else self.surface)(rng, size)
        top = self.surface(rng, size)
        far = rng.uniform([[-0.3, 0.05], [0.75, 0.05]], [[0.25, 0.33], [1.3, 0.33]])
        corners = np.array([*far, [1.4, 1.1], [-0.4, 1.1]]) * size
        cover = np.zeros(size[::-1], np.uint8)
        cv2.fillPoly(cover, [corners.astype(np.int32)], 255, cv2.LINE_AA)
        alpha = cover[..., None] / np.float32(255)
        rgb = top.rgb * alpha + behind.rgb * (1 - alpha) * rng.uniform(0.5, 1)
        return Scene(rgb.astype(np.uint8), np.where(cover > 127, top.ids, behind.ids))

    def _pick(self, use: str, rng: Generator) -> tuple[Row, Pixels]:
        index = int(rng.integers(len(self._rows[use])))
        row = self._rows[use][index]
        if (use, index) not in self._read:
            self._read[use, index] = read(row, self._sources)
        return row, self._read[use, index]
