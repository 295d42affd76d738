"""A frame with its objects outlined and named."""

import colorsys
from collections.abc import Sequence
from functools import lru_cache

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from afford_ros.arrays import Box, Pixels
from afford_ros.kinds import OBJECT
from afford_ros.objects import LabelledObject
from afford_ros.scene.boxes import iou

MAX_LINES = 6
_STEPS = np.linspace(-3, 3, 13)
"""Where a card may go, in distances at which it just touches its object's box."""


def colour_of(found: LabelledObject) -> tuple[int, int, int]:
    """It stays with the id. Unknown objects are grey, and robots and people red."""
    if found.kind != OBJECT:
        return 255, 40, 40
    red, green, blue = colorsys.hsv_to_rgb(
        found.id * 0.618034 % 1, 0.65 * found.known, 0.7 + 0.3 * found.known
    )
    return round(255 * red), round(255 * green), round(255 * blue)


def draw_overlay(rgb: Pixels, objects: Sequence[LabelledObject]) -> Pixels:
    canvas = np.array(rgb, order="C")
    text_size = max(11, round(max(rgb.shape) / 50))
    for found in objects:
        x, y, width, height = found.box
        mask = (
            np.ones((height, width), np.uint8)
            if found.mask is None
            else found.mask.astype(np.uint8)
        )
        outlines, _ = cv2.findContours(
            mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE, offset=(x, y)
        )
        cv2.drawContours(
            canvas, outlines, -1, colour_of(found), max(2, text_size // 6), cv2.LINE_AA
        )
    image = Image.fromarray(canvas)
    cards = [_card(_caption(found), colour_of(found), text_size) for found in objects]
    places: list[Box] = []
    for found, card in zip(objects, cards, strict=True):
        places.append(
            _clearest_place(found.box, card.size, image.size, [one.box for one in objects], places)
        )
        start = _centre(places[-1])
        end = np.clip(
            start, *(_centre(found.box) + side * np.array(found.box[2:]) / 4 for side in (-1, 1))
        )
        ImageDraw.Draw(image).line([*start.tolist(), *end.tolist()], colour_of(found), 2)
    for card, place in zip(cards, places, strict=True):
        image.paste(card, place[:2])
    return np.asarray(image)


def _caption(found: LabelledObject) -> str:
    lines = [f"{one.label} {one.score:.2f}{' *' * one.confirmed}" for one in found.affordances]
    if len(lines) > MAX_LINES:
        lines[MAX_LINES - 1 :] = [f"and {len(lines) - MAX_LINES + 1} more"]
    return "\n".join([f"id {found.id}", *(lines or [found.instead_of_labels])])


@lru_cache(maxsize=128)
def _card(text: str, colour: tuple[int, int, int], size: int) -> Image.Image:
    font, pad = ImageFont.load_default(size), size // 4
    _, _, width, height = ImageDraw.Draw(Image.new("L", (1, 1))).textbbox(
        (0, 0), text, font, spacing=1
    )
    card = Image.new("RGB", (int(width) + 3 * pad, int(height) + 2 * pad), (24, 24, 28))
    draw = ImageDraw.Draw(card)
    draw.rectangle((0, 0, pad - 1, card.height), colour)
    draw.text((2 * pad, pad // 2), text, "white", font, spacing=1)
    return card


def _clearest_place(
    box: Box, size: tuple[int, int], frame: tuple[int, int], objects: list[Box], cards: list[Box]
) -> Box:
    """Near the box and inside the frame, over as little else as can be, and least of all a card."""
    reach = (np.array(box[2:]) + size) / 2 + 4
    steps = np.dstack(np.meshgrid(_STEPS, _STEPS)).reshape(-1, 2)
    corners = (_centre(box) + steps * reach - np.array(size) / 2).round()
    corners = np.maximum(np.minimum(corners, np.subtract(frame, size)), 0)
    places = np.hstack([corners, np.broadcast_to(size, corners.shape)]).astype(int)
    distance = np.linalg.norm(corners + np.array(size) / 2 - _centre(box), axis=1) / max(frame)
    cost = 2 * iou(places, objects).sum(axis=1) + 8 * iou(places, cards).sum(axis=1) + distance
    left, top = places[cost.argmin(), :2].tolist()
    return left, top, *size


def _centre(box: Box) -> np.ndarray:
    return np.array([box[0] + box[2] / 2, box[1] + box[3] / 2])
