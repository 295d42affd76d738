"""Masks from the polygons that a data set's own labellers drew."""

import json
from functools import cache
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from afford_ros.arrays import Floats
from afford_ros.learning.finder.scenes import BACKGROUND, MAYBE_OBJECT, PERSON, UNKNOWN

OBJECT = -1
COCO_KINDS = {
    1: PERSON,
    # Bags, balls, rackets, tableware, fruit, electronics, books, and small things of the house.
    **dict.fromkeys([27, 31, 33, 34, 37, 39, 43, *range(44, 54), 55, *range(72, 78)], OBJECT),
    **dict.fromkeys([80, *range(84, 91)], OBJECT),
    # Benches, couches, beds, toilets, ovens, sinks and refrigerators. A table's polygon often
    # takes in whatever stands on it, so tables are left out.
    **dict.fromkeys([15, 63, 65, 70, 79, 81, 82], BACKGROUND),
}
COCO_TIE = 32
TOOLS_HAND = 8
"""The class of hands in the one set that has YOLO's format. All its other classes are tools."""
SMALLEST = 0.0004
"""An object with a smaller share of the picture is too small to ask for."""

Outline = tuple[int, list[Floats]]
"""The kind of thing, and its polygons in shares of the picture's width and height."""


def draw_outlines(ids: NDArray[np.uint8], file: Path, picture: str) -> None:
    """Paint what `file` has on the picture of that name, with small things over large ones."""
    outlines = _coco(file)[picture] if file.suffix == ".json" else _yolo(file)
    masks = []
    for kind, polygons in outlines:
        mask = np.zeros_like(ids)
        for polygon in polygons:
            cv2.fillPoly(mask, [np.round(polygon * ids.shape[::-1] - 0.5).astype(np.int32)], 1)
        masks.append((kind, mask > 0))
    masks.sort(key=lambda item: (item[0] not in (BACKGROUND, UNKNOWN), -item[1].sum()))
    for number, (kind, inside) in enumerate(masks, 1):
        if kind == OBJECT:
            kind = number if inside.mean() >= SMALLEST else MAYBE_OBJECT
        ids[inside] = kind


def _yolo(file: Path) -> list[Outline]:
    lines = [np.array(line.split(), float) for line in file.read_text().splitlines()]
    return [(PERSON if v[0] == TOOLS_HAND else OBJECT, [v[1:].reshape(-1, 2)]) for v in lines]


@cache
def _coco(file: Path) -> dict[str, list[Outline]]:
    content = json.loads(file.read_text())
    pictures = {picture["id"]: picture for picture in content["images"]}
    outlines: dict[str, list[Outline]] = {p["file_name"]: [] for p in pictures.values()}
    for note in content["annotations"]:
        picture = pictures[note["image_id"]]
        if (outline := _coco_outline(note, [picture["width"], picture["height"]])) is not None:
            outlines[picture["file_name"]].append(outline)
    return outlines


def _coco_outline(note: dict[str, Any], size: list[int]) -> Outline | None:
    kind = PERSON if note["category_id"] == COCO_TIE else COCO_KINDS.get(note["category_id"])
    if kind is None:
        return None
    if note["iscrowd"]:
        x, y, width, height = note["bbox"]
        corners = np.array([[0, 0], [width, 0], [width, height], [0, height]]) + np.array([x, y])
        return UNKNOWN, [corners / size]
    return kind, [np.reshape(polygon, (-1, 2)) / size for polygon in note["segmentation"]]
