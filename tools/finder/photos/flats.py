"""Cut-outs and drawn shapes on plain ground and on lids, with made-up depth.

They teach that like things which lie apart are not one. And as training presses the things on a
lid flat at times, only depth can tell a thing from its picture.
"""

import cv2
import numpy as np
from numpy.random import Generator

from afford_ros.arrays import Bools, Floats
from afford_ros.learning.finder.scenes import Scene
from finder.photos.backdrops import Backdrops, any_size, lit
from finder.photos.collages import Collages, any_of, paste, varied


def flat_scene(collages: Collages, backdrops: Backdrops, rng: Generator) -> Scene:
    size = any_size(rng)
    ground = (backdrops.table if rng.random() < 0.4 else backdrops.surface)(rng, size)
    if rng.random() < 0.45:
        ground.rgb[:], ground.ids[:] = _colour(rng, 25), 0
    slant = rng.choice([0, rng.uniform(0, 0.5)]) * np.linspace(1, -1, size[1])[:, None]
    depth = np.tile(rng.uniform(0.5, 1) / (1 - slant), size[0]).astype(np.float32)
    scene, lids = Scene(ground.rgb, ground.ids, depth), []
    for number in range(1, rng.choice([1, 2, 2, 3])):
        lids.append(lid := _lid(scene, number, rng))
        depth[lid] -= rng.uniform(0.01, 0.07)

    def thing() -> Scene:
        one = _ball(rng) if rng.random() < 0.2 else any_of(collages.cut_outs["close-ups"], rng)[0]
        scale = rng.uniform(0.09, 0.24) * size[1] / max(one.ids.shape)
        return varied(one, scale, rng.normal(0, 25), rng)

    number = len(lids)
    for place in *lids, None:
        alike, first = rng.random() < 0.5, thing()
        for _ in range(rng.integers(1, 7)):
            one = first if alike and rng.random() < 0.8 else thing()
            room = scene.ids == 0 if place is None else place & (scene.ids <= len(lids))
            if (corner := _free_corner(room, one, rng)) is not None:
                paste(scene, one, corner, number := number + 1, rng, shadows=rng.random() < 0.3)
                depth -= _dome(scene.ids == number) * rng.uniform(0.035, 0.09)
    rgb = lit(scene.rgb, rng) if rng.random() < 0.5 else scene.rgb
    noisy = (rgb + rng.normal(0, rng.uniform(0, 4), rgb.shape)).clip(0, 255).astype(np.uint8)
    return Scene(noisy, scene.ids, depth)


def _colour(rng: Generator, spread: float) -> Floats:
    return (rng.uniform(40, 230) + rng.normal(0, spread, 3)).clip(0, 255)


def _lid(scene: Scene, number: int, rng: Generator) -> Bools:
    size = np.array(scene.ids.shape[::-1])
    centre, sides = rng.uniform(0.2, 0.8, 2) * size, rng.uniform([0.3, 0.22], 0.6) * size
    outline = centre.tolist(), sides.tolist(), rng.choice([0, rng.uniform(0, 180)])
    drawn = np.zeros_like(scene.ids)
    cv2.fillConvexPoly(drawn, cv2.boxPoints(outline).astype(np.int32), [1])
    lid: Bools = drawn > 0
    scene.rgb[lid], scene.ids[lid] = _colour(rng, 80), number
    return lid


def _ball(rng: Generator) -> Scene:
    y, x = np.mgrid[-1:1:96j, -1:1:96j]
    bulge = np.sqrt(np.maximum(1 - x * x - y * y, 0))
    shade = 0.4 + rng.uniform(0.2, 0.7) * bulge + rng.normal(0, 0.12) * x
    rgb = (shade[..., None] * _colour(rng, 90)).clip(0, 255).astype(np.uint8)
    return Scene(rgb, (bulge > 0).astype(np.uint8))


def _free_corner(room: Bools, thing: Scene, rng: Generator) -> Floats | None:
    """Where the thing's square may begin, for the thing to lie in `room`."""
    reach = max(cv2.boundingRect(thing.ids)[2:]) / 2 + 3
    clearance = cv2.distanceTransform(np.pad(room, 1).view(np.uint8), cv2.DIST_L2, 3)[1:-1, 1:-1]
    centres = np.argwhere(clearance > reach)[:, ::-1]
    return rng.choice(centres) - len(thing.ids) / 2 if len(centres) else None


def _dome(mask: Bools) -> Floats:
    """Heights from 0.5 at the outline to 1 in the middle, and 0 outside."""
    inward = cv2.distanceTransform(mask.view(np.uint8), cv2.DIST_L2, 3)
    return np.asarray(mask * (0.5 + 0.5 * np.sqrt(inward / max(inward.max(), 1))), np.float32)
