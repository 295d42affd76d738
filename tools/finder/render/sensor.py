"""What a cheap camera makes of the light."""

import cv2
import numpy as np

from afford_ros.arrays import Floats, Pixels
from finder.render.geometry import Random, pick
from finder.render.raster import Layers
from finder.render.textures import noise, pixels

MIDDLE_GREY = 0.6


def photograph(rng: Random, layers: Layers, backdrop: Pixels) -> Pixels:
    """The drawn layers over a backdrop, with a camera's flaws."""
    height, width = layers.ids.shape
    brightness = layers.light[::4, ::4].mean() / max(layers.cover[::4, ::4].mean(), 1e-3)
    gain = float(np.clip((MIDDLE_GREY / max(brightness, 0.05)) ** 0.4, 0.9, 1.6))
    behind = backdrop * np.float32(rng.uniform(0.4, 1) / 255)
    picture = layers.light * gain + behind * (1 - layers.cover)

    y, x = np.ogrid[-1 : 1 : height * 1j, -1 : 1 : width * 1j]
    uneven = 1 + noise(rng, 3, 3, (width, height)) * rng.uniform(0, 0.09)
    uneven *= 1 - rng.uniform(0, 0.16) * (x * x + y * y)
    balance = rng.uniform(0.85, 1.25) * rng.normal(1, pick(rng, [0.015, 0.05]), 3)
    picture *= uneven[..., None] * balance.astype(np.float32)
    grey = picture @ np.full((3, 1), 1 / 3, np.float32)
    picture = (grey + (picture - grey) * rng.uniform(0.75, 1.2)).clip(0, None) ** rng.uniform(
        0.8, 1.2
    )

    picture = _blurred(rng, picture)
    grain = rng.standard_normal((height, width, 1), np.float32) * rng.uniform(0, 0.014)
    result = pixels(picture + grain + rng.uniform(0, 0.04))
    if rng.random() < 0.3:
        quality = [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(35, 80))]
        result = np.asarray(
            cv2.imdecode(cv2.imencode(".jpg", result, quality)[1], cv2.IMREAD_COLOR)
        )
    return result


def _blurred(rng: Random, picture: Floats) -> Floats:
    """Soft focus, sometimes with the halos of sharpening."""
    soft = cv2.GaussianBlur(picture, (0, 0), rng.uniform(0.35, pick(rng, [0.6, 0.7, 1.3])))
    if rng.random() < 0.35:
        soft = soft + (soft - cv2.GaussianBlur(soft, (0, 0), 1.5)) * rng.uniform(0.3, 0.9)
    return np.asarray(soft, np.float32)
