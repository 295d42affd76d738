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
    values = np.unique(masks[masks != 0]).tolist()
    if len(values) > MAX_REGIONS:
        raise AffordError(f"masks has {len(values)} objects; the limit is {MAX_REGIONS}")
    regions = ((value, tight_region(masks == value)) for value in values)
    return [replace(region, class_id=str(int(value))) for value, region in regions if region]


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
    nearest = (
        ((np.arange(n) + 0.5) * old / n).astype(int)
        for n, old in ((height, rows), (width, columns))
    )
    return image[np.ix_(*nearest)]
