"""What real cameras do to colour and depth, drawn anew each time that a scene is shown."""

from typing import Any

import cv2
import numpy as np

from afford_ros.arrays import Floats, Ints
from afford_ros.learning.finder.scenes import BACKGROUND, LAST_OBJECT, Scene
from afford_ros.scene.head_inputs import PIXELS_PER_PATCH, pixel_planes

WITH_DEPTH = 0.55
"""The share of showings in which a scene keeps its depth."""
EXACT_DEPTH = 0.08
"""Of those, the share without noise, as a simulator gives it."""
PRINTED = 0.4
"""And the share in which the things on top of another are only pictures on it."""


def augmented(
    scene: Scene, rows: int, columns: int, camouflaged: float, random: np.random.Generator
) -> tuple[Floats, Ints]:
    """`pixel_planes` with other colours, and with a sensor's depth or none; and their true ids."""
    depth: Any = None
    if scene.depth is not None and random.random() < WITH_DEPTH:
        scene = _with_camouflaged(scene, random) if random.random() < camouflaged else scene
        scene = _with_prints(scene) if random.random() < PRINTED else scene
        size = columns * PIXELS_PER_PATCH, rows * PIXELS_PER_PATCH
        depth = cv2.resize(np.asarray(scene.depth), size, interpolation=cv2.INTER_NEAREST_EXACT)
        depth = depth if random.random() < EXACT_DEPTH else as_sensed(np.asarray(depth), random)
    planes = pixel_planes(scene.rgb, depth, rows, columns)
    gains = random.uniform(0.7, 1.3) * random.uniform(0.9, 1.1, 3)
    planes[..., :3] = planes[..., :3] * gains.astype(np.float32) + random.normal(0, 0.2)
    return planes, scene.ids


def _with_camouflaged(scene: Scene, random: np.random.Generator) -> Scene:
    """Add a block or a drum between two objects, which only depth shows."""
    places = np.argwhere((scene.ids > BACKGROUND) & (scene.ids <= LAST_OBJECT))[:, ::-1]
    if scene.depth is None or not len(places):
        return scene
    centre = random.choice(places, 2).mean(axis=0) + random.normal(0, 0.1 * len(scene.ids), 2)
    sides = random.uniform(0.1, 0.3) * random.uniform(0.6, 1, 2) * len(scene.ids)
    outline = centre.tolist(), sides.tolist(), random.choice([0, random.uniform(0, 180)])
    drawn = np.zeros_like(scene.ids)
    if random.random() < 0.5:
        cv2.ellipse(drawn, outline, [1], cv2.FILLED)
    else:
        cv2.fillConvexPoly(drawn, cv2.boxPoints(outline).astype(np.int32), [1])
    block = (drawn > 0) & (scene.ids == BACKGROUND) & (scene.depth > 0)
    if block.sum() <= 0.7 * drawn.sum():
        return scene
    depth = np.where(block, scene.depth * random.uniform(0.85, 0.96), scene.depth)
    return Scene(scene.rgb, np.where(block, LAST_OBJECT, scene.ids), depth)


def _with_prints(scene: Scene) -> Scene:
    """Press each bulky object that another one surrounds into that one's surface."""
    ids, depth = scene.ids.copy(), np.array(scene.depth)
    for value in np.unique(ids[(ids > BACKGROUND) & (ids <= LAST_OBJECT)]):
        x, y, width, height = cv2.boundingRect((ids == value).view(np.uint8))
        window = np.s_[max(y - 3, 0) : y + height + 3, max(x - 3, 0) : x + width + 3]
        own, around, distances = ids[window] == value, ids[window], depth[window]
        ring = (cv2.dilate(own.view(np.uint8), np.ones((5, 5), np.uint8)) > 0) & ~own
        carrier = np.bincount(around[ring], minlength=1).argmax()
        on_it = ring & (around == carrier) & (distances > 0)
        if not BACKGROUND < carrier <= LAST_OBJECT or on_it.sum() <= 0.7 * ring.sum():
            continue
        places = np.dstack([*np.indices(own.shape), np.ones(own.shape)])
        plane = places[own] @ np.linalg.lstsq(places[on_it], distances[on_it], rcond=None)[0]
        if distances[own].all() and np.median(plane - distances[own]) > 0.015:
            around[own], distances[own] = carrier, plane
    return Scene(scene.rgb, ids, depth)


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
