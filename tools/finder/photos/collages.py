"""Real cut-outs of objects, people and robots, pasted onto backdrops and into real scenes."""

from functools import cached_property
from pathlib import Path
from typing import TypeVar

import cv2
import numpy as np
from numpy.random import Generator

from afford_ros.arrays import Bools, Floats
from afford_ros.learning.finder.scenes import BACKGROUND, LAST_OBJECT, PERSON, ROBOT, Scene
from finder.photos.backdrops import Backdrops, any_size, lit
from finder.photos.pictures import resized

Sides = tuple[bool, bool, bool, bool]
"""Whether the picture's left, top, right and bottom edges cut a thing off."""
CutOut = tuple[Scene, Sides]
Item = TypeVar("Item")


class Collages:
    def __init__(self, stems: list[Path], backdrops: Backdrops) -> None:
        self._stems, self._backdrops = stems, backdrops

    def make(self, rng: Generator) -> Scene:
        scene = self._close_up(rng) if rng.random() < 0.2 else self._clutter(rng)
        rgb = cv2.GaussianBlur(scene.rgb, (0, 0), rng.uniform(0.3, 0.8))
        return Scene(np.asarray(rgb, np.uint8), scene.ids)

    def _close_up(self, rng: Generator) -> Scene:
        size = any_size(rng)
        scene = self._backdrops.table(rng, size)
        if rng.random() < 0.35:
            scene.rgb[:], scene.ids[:] = 255, BACKGROUND
        thing = any_of(self.cut_outs["close-ups"], rng)[0]
        scale = min(np.divide(size, thing.ids.shape[::-1])) * rng.uniform(0.6, 1)
        thing = varied(thing, scale, rng.normal(0, 4), rng)
        centre = np.multiply(size, rng.normal(0.5, 0.03, 2))
        paste(scene, thing, centre - np.divide(thing.ids.shape[::-1], 2), 1, rng)
        return scene

    def _clutter(self, rng: Generator) -> Scene:
        scene, free = self._stage(rng)
        size = scene.ids.shape[::-1]
        ys, xs = np.nonzero(free)
        count = int(rng.integers(2, 6 + 16 * free.mean()))
        typical = rng.uniform(0.65, 1.1) * np.sqrt(free.sum() / (count + 6))
        places = np.stack([xs, ys], axis=1)[rng.integers(len(xs), size=count)].astype(float)
        for index in np.flatnonzero(rng.random(count) < 0.2):  # Some touch their neighbour.
            places[index] = places[index - 1] + rng.normal(0, typical / 2, 2)
        first = int(scene.ids[scene.ids <= LAST_OBJECT].max(initial=0)) + 1
        for number, place in enumerate(places[np.argsort(places[:, 1])], first):
            thing = any_of(self.cut_outs["close-ups" if rng.random() < 0.8 else "others"], rng)[0]
            length = max(thing.ids.shape)
            slender = (length**2 / np.count_nonzero(thing.ids)) ** 0.25
            scale = min(typical * slender * rng.lognormal(-0.15, 0.3) / length, 1.3)
            angle = rng.uniform(0, 360) if slender > 1.4 else rng.normal(0, 12)
            thing = varied(thing, scale, angle, rng)
            paste(scene, thing, place - np.divide(thing.ids.shape[::-1], 2), number, rng)
        for group, value, share in (("robots", ROBOT, 0.45), ("people", PERSON, 0.3)):
            if rng.random() < share and not (scene.ids == value).any():
                paste(
                    scene, *_reaching_in(any_of(self.cut_outs[group], rng), size, rng), value, rng
                )
        return Scene(lit(scene.rgb, rng), scene.ids)

    def _stage(self, rng: Generator) -> tuple[Scene, Bools]:
        """A scene to paste into, and where objects may stand in it."""
        kind = rng.random()
        if kind < 0.3:
            scene = Scene.load(any_of([s for s in self._stems if s.parent.name == "robots"], rng))
        else:
            make = self._backdrops.table if kind < 0.75 else self._backdrops.surface
            scene = make(rng, any_size(rng))
        free = scene.ids == BACKGROUND
        free[: int(len(free) * (0.45 if kind < 0.3 else 0.25 if kind < 0.75 else 0))] = False
        return (scene, free) if free.mean() > 0.2 else self._stage(rng)

    @cached_property
    def cut_outs(self) -> dict[str, list[CutOut]]:
        """Whole objects from close-ups and from other scenes; robots; people."""
        found: dict[str, list[CutOut]] = {"close-ups": [], "others": [], "robots": [], "people": []}
        for stem in self._stems:
            scene = Scene.load(stem)
            for value in np.unique(scene.ids):
                mask = scene.ids == value
                if not BACKGROUND < value <= PERSON or mask.mean() < 0.008:
                    continue
                x, y, width, height = cv2.boundingRect(mask.astype(np.uint8))
                part = np.s_[y : y + height, x : x + width]
                right, bottom = mask.shape[1] - x - width, mask.shape[0] - y - height
                sides = (x < 4, y < 4, right < 4, bottom < 4)
                cut_out = Scene(scene.rgb[part].copy(), mask[part].astype(np.uint8)), sides
                reaches_in = any(sides) and not (sides[0] and sides[2]) and mask.mean() > 0.02
                if value == ROBOT or (value == PERSON and reaches_in):
                    found["robots" if value == ROBOT else "people"].append(cut_out)
                elif value <= LAST_OBJECT and not any(sides) and _in_one_piece(mask):
                    group = "close-ups" if stem.parent.name == "close-ups" else "others"
                    found[group].append(cut_out)
        return found


def any_of(items: list[Item], rng: Generator) -> Item:
    return items[rng.integers(len(items))]


def _in_one_piece(mask: Bools) -> bool:
    return cv2.connectedComponents(mask.astype(np.uint8))[0] == 2


def _scaled(thing: Scene, scale: float) -> Scene:
    height, width = thing.ids.shape
    return resized(thing, (max(2, round(width * scale)), max(2, round(height * scale))))


def varied(thing: Scene, scale: float, angle: float, rng: Generator) -> Scene:
    """The cut-out, scaled, turned by `angle` degrees, and at times mirrored or in other colours."""
    thing = _scaled(thing, scale)
    rgb = thing.rgb[..., rng.permutation(3)] if rng.random() < 0.3 else thing.rgb
    layers = np.dstack([rgb, thing.ids * 255])[:, :: rng.choice([-1, 1])]
    height, width = thing.ids.shape
    side = int(np.hypot(height, width)) + 2
    turn = cv2.getRotationMatrix2D((width / 2, height / 2), angle, 1)
    turn[:, 2] += (side - width) / 2, (side - height) / 2
    turned = np.asarray(cv2.warpAffine(np.ascontiguousarray(layers), turn, (side, side)), np.uint8)
    return Scene(turned[..., :3], (turned[..., 3] > 127).astype(np.uint8))


def _reaching_in(cut_out: CutOut, size: tuple[int, ...], rng: Generator) -> tuple[Scene, Floats]:
    """A robot or person, and a top left corner that leaves its cut sides outside the picture."""
    thing, sides = cut_out
    if rng.random() < 0.5:
        thing = Scene(thing.rgb[:, ::-1].copy(), thing.ids[:, ::-1].copy())
        sides = (sides[2], sides[1], sides[0], sides[3])
    low, high = np.array(sides[:2]), np.array(sides[2:])
    spanning = np.divide(size, thing.ids.shape[::-1])
    scale = max([min(spanning.min() * rng.uniform(0.5, 0.9), 1.25), *spanning[low & high] * 1.02])
    thing = _scaled(thing, scale)
    room = np.subtract(size, thing.ids.shape[::-1])
    corner = np.where(low, -2, np.where(high, room + 2, room * rng.random(2) * [1, 0.4]))
    return thing, corner


def paste(
    scene: Scene, thing: Scene, corner: Floats, value: int, rng: Generator, shadows: bool = True
) -> None:
    """Paste with a soft edge and a shadow, which falls down and to one side."""
    size = scene.ids.shape[::-1]
    move = np.array([[1, 0, round(corner[0])], [0, 1, round(corner[1])]], np.float32)
    mask = cv2.warpAffine(thing.ids.astype(np.float32), move, size)
    rgb = cv2.warpAffine(thing.rgb, move, size, borderMode=cv2.BORDER_REPLICATE)
    reach = rng.uniform(0.01, 0.06) * min(*thing.ids.shape, 150) + 1
    fall = np.array([[1, 0, rng.normal(0, reach / 2)], [0, 1, reach]], np.float32)
    shadow = cv2.blur(cv2.warpAffine(mask, fall, size), (2 * int(reach) + 3,) * 2)
    # The edge fades inwards, which hides the fringe of the old background.
    alpha = (2 * cv2.blur(mask, (3, 3)) - 0.8).clip(0, 1) * mask
    keep = (1 - alpha) * (1 - shadows * shadow * rng.uniform(0.1, 0.55))
    weight = alpha * rng.uniform(0.75, 1)
    scene.rgb[:] = (scene.rgb * keep[..., None] + rgb * weight[..., None]).astype(np.uint8)
    scene.ids[mask > 0.5] = value
