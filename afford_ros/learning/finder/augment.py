"""What real cameras do to colour and depth, drawn anew each time that a scene is shown."""

import cv2
import numpy as np

from afford_ros.arrays import Floats
from afford_ros.learning.finder.scenes import Scene
from afford_ros.scene.head_inputs import PIXELS_PER_PATCH, pixel_planes

WITH_DEPTH = 0.55
"""The share of showings in which a scene keeps its depth."""
EXACT_DEPTH = 0.08
"""Of those, the share without noise, as a simulator gives it."""


def augmented_planes(scene: Scene, rows: int, columns: int, random: np.random.Generator) -> Floats:
    """`pixel_planes` with other colours, and with a sensor's depth or none."""
    depth = None
    if scene.depth is not None and random.random() < WITH_DEPTH:
        size = columns * PIXELS_PER_PATCH, rows * PIXELS_PER_PATCH
        depth = np.asarray(cv2.resize(scene.depth, size, interpolation=cv2.INTER_NEAREST_EXACT))
        depth = depth if random.random() < EXACT_DEPTH else as_sensed(depth, random)
    planes = pixel_planes(scene.rgb, depth, rows, columns)
    gains = random.uniform(0.7, 1.3) * random.uniform(0.9, 1.1, 3)
    planes[..., :3] = planes[..., :3] * gains.astype(np.float32) + random.normal(0, 0.2)
    return planes


def as_sensed(depth: Floats, random: np.random.Generator) -> Floats:
    """Exact depth with ragged, shifted and smeared edges, waves, steps and holes."""
    height, width = depth.shape

    def noise(step: int) -> Floats:
        coarse = random.standard_normal((height // step + 1, width // step + 1), np.float32)
        return np.asarray(cv2.resize(coarse, (width, height)))

    y, x = np.indices(depth.shape, np.float32)
    ragged, shift = random.uniform(0, 1), random.normal(0, random.choice([0.4, 1.2]), 2).tolist()
    x, y = x + ragged * noise(3) + shift[0], y + ragged * noise(3) + shift[1]
    depth = np.asarray(cv2.remap(depth, x, y, cv2.INTER_NEAREST, borderMode=cv2.BORDER_REPLICATE))
    holes = depth == 0
    depth = np.where(holes, depth.max(), depth)
    if random.random() < 0.5:  # near things come out fatter
        depth = np.asarray(cv2.erode(depth, np.ones((random.choice([1, 3]), 3), np.uint8)))
    # The projector sits beside the camera, so each edge casts a shadow without depth.
    beside = np.roll(depth, random.choice([-3, -2, 2, 3]), axis=1)
    holes |= (depth - beside > 0.03) & (noise(6) > random.uniform(-1.5, 1.5))
    edges = cv2.morphologyEx(depth, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)) > 0.03
    holes |= edges & (noise(4) > random.uniform(-0.5, 2)) | (noise(16) > random.uniform(1.3, 3))
    if random.random() < 0.25:
        holes |= depth > random.uniform(1.2, 2.5) * np.median(depth)
    if random.random() < 0.5:  # stereo matching smears edges, and loses small things
        depth = np.asarray(cv2.GaussianBlur(depth, (0, 0), random.uniform(0.5, 2)))
    waves = random.uniform(0, 0.002) * noise(2) + random.uniform(0, 0.003) * noise(7)
    inverse, step = 1 / np.maximum(depth, 0.05) + waves, random.uniform(0.0002, 0.004)
    return np.where(holes, 0, 1 / (np.rint(inverse / step).clip(1) * step)).astype(np.float32)
