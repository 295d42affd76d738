"""Other pictures that could have been taken of a scene. The backbone sees each of them anew."""

import cv2
import numpy as np

from afford_ros.learning.finder.scenes import Scene
from afford_ros.pixels import resize

_MIN_ZOOM, _MAX_TILT = 0.6, 12
"""The least share of the picture's sides that is kept, and degrees."""


def variant(scene: Scene, random: np.random.Generator) -> Scene:
    """Mirror, tilt and crop a scene, and give it other light and another lens."""
    height, width = scene.ids.shape
    kept = random.uniform(_MIN_ZOOM, 1)
    centre = (0.5 + random.uniform(-0.5, 0.5, 2) * (1 - kept)) * (width, height)
    tilt = random.uniform(-1, 1) * _MAX_TILT * (1 - kept) / (1 - _MIN_ZOOM)
    warp = np.asarray(cv2.getRotationMatrix2D(centre.tolist(), tilt, 1 / kept), float)
    warp[:, 2] += np.divide((width, height), 2) - centre
    if random.random() < 0.5:
        warp[0] = (0, 0, width - 1) - warp[0]

    def warped(pixels: np.ndarray, method: int) -> np.ndarray:
        return cv2.warpAffine(pixels, warp, (width, height), None, method, cv2.BORDER_REFLECT)

    light = warped(scene.rgb, cv2.INTER_CUBIC) / np.float32(255)
    grey = light.mean(axis=-1, keepdims=True)
    light = (grey + (light - grey) * random.uniform(0.6, 1.3)).clip(0, 1)
    light = light ** random.lognormal(0, 0.25) * random.uniform(0.75, 1.2)
    light = 255 * light * random.uniform(0.88, 1.12, 3)
    rgb = (light + random.normal(0, random.uniform(0, 4), light.shape)).clip(0, 255).astype("u1")
    sharpness = min(random.uniform(0.5, 1.5), 1)
    rgb = resize(resize(rgb, round(width * sharpness), round(height * sharpness)), width, height)
    depth = None if scene.depth is None else warped(scene.depth, cv2.INTER_NEAREST)
    return Scene(rgb, warped(scene.ids, cv2.INTER_NEAREST), depth)
