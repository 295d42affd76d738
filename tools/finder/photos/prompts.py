"""Masks from SAM 2.1, prompted with boxes and points.

Prompts are separated by semicolons, and later ones paint over earlier ones. Each is a letter, then
a box (left, top, right, bottom), then any number of points (x, y) on the thing, all in percent:

- `o`, `r`, `p`, `b`: SAM outlines an object, a robot, a person, or background such as a table.
- `+`: SAM outlines one more part of the thing before.
- `B`, `M`, `U`: the box itself is background, may hold objects, or is unknown.
"""

from functools import cache
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from afford_ros.arrays import Bools, Floats, Pixels
from afford_ros.learning.finder.scenes import BACKGROUND, MAYBE_OBJECT, PERSON, ROBOT, UNKNOWN

MODEL = "facebook/sam2.1-hiera-tiny"
SIDE = 512
"""Half of SAM's own input size: five times as fast, and still finer than a scene."""
MEAN, DEVIATION = np.array([0.485, 0.456, 0.406]), np.array([0.229, 0.224, 0.225])
OUTLINED = {"r": ROBOT, "p": PERSON, "b": BACKGROUND}
BOXED = {"B": BACKGROUND, "M": MAYBE_OBJECT, "U": UNKNOWN}
SPECK = 0.002
"""Holes and islands below this share of a box's area are SAM's noise."""


def draw_prompts(ids: NDArray[np.uint8], rgb: Pixels, prompts: str) -> None:
    embedding = _embed(rgb)
    last_object = int(ids[ids < ROBOT].max(initial=0))
    value = BACKGROUND
    for letter, *numbers in map(str.split, prompts.split(";")):
        shares = np.array(numbers, float).reshape(-1, 2) / 100
        (left, top), (right, bottom) = np.round(shares[:2] * ids.shape[::-1]).astype(int)
        if letter in BOXED:
            ids[top:bottom, left:right] = BOXED[letter]
            continue
        if letter == "o":
            value = last_object = last_object + 1
        elif letter != "+":
            value = OUTLINED[letter]
        mask = cv2.resize(_logits(embedding, shares), ids.shape[::-1]) > 0
        speck = SPECK * (right - left) * (bottom - top)
        ids[_without_specks(~_without_specks(~mask, speck), speck)] = value


def _without_specks(mask: Bools, area: float) -> Bools:
    _, labels, statistics, _ = cv2.connectedComponentsWithStats(mask.astype(np.uint8))
    return mask & (statistics[:, cv2.CC_STAT_AREA] > area)[labels.astype(np.intp)]


@cache
def _sam() -> Any:
    from transformers import Sam2Config, Sam2Model

    config: Any = Sam2Config.from_pretrained(MODEL)
    config.prompt_encoder_config.image_size = SIDE
    config.vision_config.backbone_feature_sizes = [[SIDE // step] * 2 for step in (4, 8, 16)]
    return Sam2Model.from_pretrained(MODEL, config=config).requires_grad_(False)


def _embed(rgb: Pixels) -> Any:
    import torch

    square = cv2.resize(rgb, (SIDE, SIDE), interpolation=cv2.INTER_AREA) / 255
    pixels = torch.tensor((square - MEAN) / DEVIATION, dtype=torch.float32)
    return _sam().get_image_embeddings(pixels.permute(2, 0, 1)[None])


def _logits(embedding: Any, shares: Floats) -> Floats:
    """SAM's mask for a box, whose corners are the first two points, and the points after it."""
    import torch

    points = torch.tensor(shares * SIDE, dtype=torch.float32)
    inputs = {"input_boxes": points[:2].reshape(1, 1, 4)}
    if len(points) > 2:
        inputs["input_points"] = points[None, None, 2:]
        inputs["input_labels"] = torch.ones(1, 1, len(points) - 2, dtype=torch.int32)
    found = _sam()(image_embeddings=embedding, multimask_output=False, **inputs)
    return np.asarray(found.pred_masks[0, 0, 0])
