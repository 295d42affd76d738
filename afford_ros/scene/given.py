"""Masks that a user brings: of the objects, and of what to leave out."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from afford_ros.arrays import Bools
from afford_ros.errors import AffordError
from afford_ros.scene.region import Region, tight_region

MAX_REGIONS = 256
_ASPECT_TOLERANCE = 0.02


def regions_in(masks: np.ndarray, shape: Sequence[int]) -> list[Region]:
    """Give each value of a label image, but for 0, a region whose `class_id` is that value."""
    masks = np.asarray(masks)
    if masks.dtype.kind not in "biu":
        raise AffordError(f"masks is {masks.dtype}; it must be a label image of whole numbers")
    masks = _fitted("masks", masks, shape)
    # Each run of one value in a row is looked at once, and each object only in its own rows.
    changes = np.ones(masks.shape, bool)
    changes[:, 1:] = masks[:, 1:] != masks[:, :-1]
    places = np.flatnonzero(changes)
    rows, runs = places // masks.shape[1], masks.flat[places]
    if len(values := np.unique(runs[runs != 0])) > MAX_REGIONS:
        raise AffordError(f"masks has {len(values)} objects; the limit is {MAX_REGIONS}")
    regions = []
    for value in values:
        top, bottom = rows[runs == value][[0, -1]].tolist()
        if region := tight_region(masks[top : bottom + 1] == value, y=top):
            regions.append(replace(region, class_id=str(int(value))))
    return regions


def ignored_in(ignore: np.ndarray, shape: Sequence[int]) -> Bools:
    """Turn an image that is not 0 on what to leave out into a mask of the frame's size."""
    ignore = np.asarray(ignore)
    if ignore.dtype.kind not in "biuf":
        raise AffordError(f"the ignore mask is {ignore.dtype}; it must hold booleans or numbers")
    return _fitted("the ignore mask", ignore != 0, shape)


def without_ignored(
    regions: Sequence[Region], ignore: Bools | None, max_ignored: float
) -> list[Region]:
    """Take the ignored pixels out of each mask, and drop the regions that are mostly ignored."""
    if ignore is None:
        return list(regions)
    kept = []
    for region in regions:
        ignored = ignore[region.window]
        if ignored[region.pixels].mean() > max_ignored:
            continue
        if region.mask is not None and (
            rest := tight_region(region.mask & ~ignored, *region.box[:2])
        ):
            region = replace(region, box=rest.box, mask=rest.mask)
        kept.append(region)
    return kept


def _fitted(name: str, image: np.ndarray, shape: Sequence[int]) -> np.ndarray:
    """A mask may have another resolution than the frame, but must show the same view."""
    if image.ndim == 3 and image.shape[2] == 1:
        image = image[..., 0]
    if image.ndim != 2 or not image.size:
        raise AffordError(f"{name} has the shape {image.shape}; it must be (height, width)")
    (rows, columns), (height, width) = image.shape, shape[:2]
    if (rows, columns) == (height, width):
        return image
    if abs(columns * height / (rows * width) - 1) > _ASPECT_TOLERANCE:
        raise AffordError(
            f"{name} is {columns}x{rows}, and does not fit the {width}x{height} image"
        )
    down, across = (
        (2 * np.arange(new) + 1) * old // (2 * new)
        for old, new in ((rows, height), (columns, width))
    )
    return image.take(across, axis=1).take(down, axis=0)
