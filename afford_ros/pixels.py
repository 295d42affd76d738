"""Checking, cutting and resizing pictures in memory."""

import cv2
import numpy as np

from afford_ros.arrays import Box, Pixels
from afford_ros.errors import AffordError

MAX_PIXELS = 80_000_000
"""Larger pictures are refused before they are decoded. 8K has 33 million."""


def check_size(width: int, height: int) -> None:
    if width <= 0 or height <= 0:
        raise AffordError(f"the image has zero size ({width}x{height})")
    if width * height > MAX_PIXELS:
        raise AffordError(f"the image is {width}x{height}; the limit is {MAX_PIXELS:,} pixels")


def check_rgb(rgb: object) -> Pixels:
    """Accept an (height, width, 3) uint8 array, or anything that NumPy turns into one."""
    array = np.asarray(rgb)
    if array.ndim != 3 or array.shape[2] != 3 or array.dtype != np.uint8:
        raise AffordError(
            f"expected RGB pixels of shape (height, width, 3) and type uint8, "
            f"got shape {array.shape} and type {array.dtype}"
        )
    check_size(array.shape[1], array.shape[0])
    return array


def crop(rgb: Pixels, box: Box) -> Pixels:
    x, y, width, height = box
    if (
        min(x, y) < 0
        or min(width, height) <= 0
        or x + width > rgb.shape[1]
        or y + height > len(rgb)
    ):
        raise AffordError(
            f"the region {width}x{height} at ({x}, {y}) is not inside "
            f"the {rgb.shape[1]}x{len(rgb)} image"
        )
    return rgb[y : y + height, x : x + width]


def resize(pixels: Pixels, width: int, height: int) -> Pixels:
    """Resize without aliasing, whatever the ratio."""
    # Halving is the one case of area averaging that OpenCV does fast.
    while pixels.shape[1] >= 2 * width and len(pixels) >= 2 * height:
        even = pixels[: len(pixels) & ~1, : pixels.shape[1] & ~1]
        pixels = np.asarray(cv2.resize(even, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA))
    method = cv2.INTER_CUBIC if width > pixels.shape[1] else cv2.INTER_LINEAR
    return np.asarray(cv2.resize(pixels, (width, height), interpolation=method))


def fit(rgb: Pixels, side: int) -> Pixels:
    """Resize so that the longer side is `side`."""
    scale = side / max(rgb.shape[:2])
    return resize(rgb, max(1, round(rgb.shape[1] * scale)), max(1, round(len(rgb) * scale)))


def pad_to_square(rgb: Pixels, side: int) -> Pixels:
    """The paper's preprocessing: centred in a square of zeros, (side, side, 3)."""
    fitted = fit(rgb, side)
    square = np.zeros((side, side, 3), np.uint8)
    top, left = (side - len(fitted)) // 2, (side - fitted.shape[1]) // 2
    square[top : top + len(fitted), left : left + fitted.shape[1]] = fitted
    return square
