"""How wrong the head is on one scene, estimated from sampled patches and points."""

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from afford_ros.arrays import Floats, Ints
from afford_ros.learning.finder.head import DETAIL, Outputs
from afford_ros.learning.finder.scenes import (
    BACKGROUND,
    LAST_OBJECT,
    MAYBE_OBJECT,
    PERSON,
    ROBOT,
    UNKNOWN,
)

POINTS, SEEDS = 4096, 64
BACKGROUND_CLAIM = 0.2
"""How much the background counts, beside anything else, towards owning a patch."""
WEIGHTS = {
    "kinds": 2.0,
    "objectness": 2.0,
    "dice": 3.0,
    "pixels": 6.0,
    "quality": 1.0,
    "rivals": 4.0,
}

_IS_OBJECT = (np.arange(256) > BACKGROUND) & (np.arange(256) <= LAST_OBJECT)
_POSSIBLE_KINDS = np.zeros((256, 4), bool)
"""By id: which of background, object, robot and person a pixel may be."""
_POSSIBLE_KINDS[BACKGROUND, 0] = _POSSIBLE_KINDS[_IS_OBJECT, 1] = True
_POSSIBLE_KINDS[ROBOT, 2] = _POSSIBLE_KINDS[PERSON, 3] = True
_POSSIBLE_KINDS[MAYBE_OBJECT, :2] = _POSSIBLE_KINDS[UNKNOWN] = True


def losses(outputs: Outputs, ids: Ints, random: np.random.Generator) -> dict[str, Tensor]:
    """The terms named in `WEIGHTS`. A scene without objects has only the first two."""

    def tensor(array: np.ndarray) -> Tensor:
        return torch.as_tensor(array, dtype=torch.float32, device=outputs.field.device)

    places, areas, point_ids = _sample_points(ids, random)

    def sampled(maps: Tensor) -> Tensor:
        grid = tensor(places)[None, None]
        return functional.grid_sample(maps[None], grid, "bilinear", "border", False)[0, :, 0]

    log_kinds = sampled(outputs.kinds).T.log_softmax(dim=1)
    possible = log_kinds + tensor(np.where(_POSSIBLE_KINDS[point_ids], 0, -1e4))
    owners = _owners(ids, *(side // 4 for side in outputs.field.shape[1:]))
    on_object, sizes = _IS_OBJECT[owners], np.bincount(owners)[owners]
    # A small object has few patches, and must not lose them.
    emphasis = np.where(on_object, 1 + 4 / sizes, owners < MAYBE_OBJECT)
    terms = {
        "kinds": -possible.logsumexp(dim=1).mean(),
        "objectness": functional.binary_cross_entropy_with_logits(
            outputs.objectness, tensor(on_object), tensor(emphasis)
        ),
    }
    if not on_object.any():
        return terms

    chances = on_object / sizes**0.7
    seeds = _systematic(chances, min(SEEDS, int(on_object.sum())), random)
    kernels = outputs.kernels[torch.as_tensor(seeds)]
    logits = kernels[:, :-DETAIL] @ sampled(outputs.field)
    logits = logits + kernels[:, -DETAIL:] @ sampled(outputs.detail)
    true, known = tensor(owners[seeds, None] == point_ids), tensor(point_ids != UNKNOWN)
    said, area = logits.sigmoid(), tensor(areas) * known
    overlap, true_area = (said * true) @ area, true @ area
    terms["dice"] = (1 - (2 * overlap + 1) / (said.square() @ area + true_area + 1)).mean()
    terms["pixels"] = functional.binary_cross_entropy_with_logits(logits, true, known)
    terms["rivals"] = _rivalry(
        logits, tensor(np.unique(owners[seeds])[:, None] == owners[seeds]), true
    )
    with torch.no_grad():
        hard = (logits > 0).float()
        both = (hard * true) @ area
        iou = both / (hard @ area + true_area - both + 1)
    terms["quality"] = functional.binary_cross_entropy_with_logits(
        outputs.quality[torch.as_tensor(seeds)], iou
    )
    return terms


def _rivalry(logits: Tensor, members: Tensor, true: Tensor) -> Tensor:
    """The cross-entropy among the objects' mean masks, which compete so in use.

    `logits` and `true` are (seeds, points), and `members` is (objects, seeds).
    """
    mean = members / members.sum(dim=1, keepdim=True)
    return -((mean @ true) * (mean @ logits).log_softmax(dim=0)).sum(dim=0).mean()


def _sample_points(ids: Ints, random: np.random.Generator) -> tuple[Floats, Floats, Ints]:
    """Points that favour edges and small things.

    Returns their x and y from -1 to 1, the pixels that each stands for, and their ids.
    """
    by_id = (_IS_OBJECT / np.bincount(ids.ravel(), minlength=256).clip(30) ** 0.8).astype("f4")
    near_things = cv2.dilate(by_id[ids], np.ones((9, 9), np.uint8))
    edges = cv2.morphologyEx(ids, cv2.MORPH_GRADIENT, np.ones((7, 7), np.uint8)) > 0
    density = np.full(ids.shape, 0.4 / ids.size)
    for share, part in (0.4, near_things), (0.2, edges):
        density += part * (share / max(float(part.sum()), 1e-9))
    chosen = _systematic(density.ravel(), POINTS, random)
    rows, columns = np.divmod(chosen, ids.shape[1])
    places = (np.column_stack([columns, rows]) + 0.5) / ids.shape[::-1] * 2 - 1
    return places, density.sum() / POINTS / density.ravel()[chosen], ids.ravel()[chosen]


def _systematic(weights: np.ndarray, count: int, random: np.random.Generator) -> Ints:
    """Draw `count` places in proportion to `weights`, one from each equal share of their sum."""
    total = np.cumsum(weights)
    return np.searchsorted(total, (np.arange(count) + random.random(count)) * (total[-1] / count))


def _owners(ids: Ints, rows: int, columns: int) -> Ints:
    """The id that each patch belongs to, (rows * columns,). Every visible object gets a patch."""
    present = np.flatnonzero(np.bincount(ids.ravel()))
    place = np.zeros(256, int)
    place[present] = np.arange(len(present))
    row, column = (
        np.arange(n) * parts // n for n, parts in zip(ids.shape, (rows, columns), strict=True)
    )
    cells = (row[:, None] * columns + column) * len(present) + place[ids]
    counts = np.bincount(cells.ravel(), minlength=rows * columns * len(present))
    counts = counts.reshape(rows * columns, -1)
    is_thing = (present > BACKGROUND) & (present < MAYBE_OBJECT)
    owners: Ints = present[(counts * np.where(is_thing, 1, BACKGROUND_CLAIM)).argmax(axis=1)]
    visible = _IS_OBJECT[present] & (counts.max(axis=0) > 0.1 * ids.size / (rows * columns))
    owners[counts[:, visible].argmax(axis=0)] = present[visible]
    return owners
