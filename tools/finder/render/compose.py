"""From a seed to its frames: one arrangement, seen with other rooms, lights and visitors."""

from collections.abc import Iterator

import numpy as np

from afford_ros.arrays import Floats
from afford_ros.learning.finder.scenes import BACKGROUND, PERSON, ROBOT, Scene
from finder.render import people, robots, room, textures
from finder.render.camera import SIZES, Camera, random_camera
from finder.render.geometry import Thing, Z, pick, weighted
from finder.render.heap import Heap
from finder.render.layouts import Arranger, Layout
from finder.render.lights import random_lights
from finder.render.materials import Workshop
from finder.render.raster import Rasteriser
from finder.render.robots import Actor
from finder.render.sensor import photograph
from finder.render.stock import Stock

VIEWS = 2
WRIST_VIEWS, SECOND_ARM = 0.13, 0.22
"""Shares of the frames with a robot."""
PHOTO_ROOMS = 0.5
CLEARANCE = 0.06
"""Between the camera and any robot or person."""
CLEAR_HOLES = 0.6
"""The share of frames in which translucent things have no depth."""


def frames(
    seed: int, shares: dict[Arranger, float], stock: Stock, rasteriser: Rasteriser
) -> Iterator[Scene]:
    rng = np.random.default_rng(seed)
    surface = textures.surface(rng, stock)
    shop, heap = Workshop(rng, stock, surface.mean((0, 1)) / 255), Heap(rng)
    layout = weighted(rng, shares)(shop, heap)
    for view in range(VIEWS):
        if view and shop.chance(0.7):
            surface = textures.surface(rng, stock)
        half = layout.half + 0.07 + rng.exponential(pick(rng, [0.1, 0.3]), 2)
        camera, actors = _stage(shop, heap, layout, half)
        while _blocked(camera, actors):
            camera, actors = _stage(shop, heap, layout, half)
        objects = heap.things + [actor.held for _, actor in actors]
        background = [*layout.fixtures, *(part for _, actor in actors for part in actor.stand)]
        background += room.table(shop, half, surface)
        background += room.surroundings(shop, half, camera, not shop.chance(PHOTO_ROOMS))
        tagged: list[tuple[int, Thing]] = [(identity, actor.body) for identity, actor in actors]
        tagged += [*enumerate(objects, start=1), (BACKGROUND, background)]

        photo = stock.picture(rng, "room")
        reflected = textures.crop(rng, photo, 64, 64)
        radius = max(0.8 * float(np.linalg.norm(camera.position)), 1.6 * layout.half.max())
        lights = random_lights(rng, surface[::8, ::8].mean((0, 1)) / 255, reflected, radius)
        parts = [(identity, part) for identity, thing in tagged for part in thing]
        layers = rasteriser.draw(parts, camera, lights)
        rgb = photograph(rng, layers, textures.crop(rng, photo, *camera.size))
        yield Scene(rgb, layers.ids, layers.depth * ~(layers.clear & shop.chance(CLEAR_HOLES)))


def _blocked(camera: Camera, actors: list[tuple[int, Actor]]) -> bool:
    points = (part.points for _, actor in actors for part in actor.body + actor.stand)
    return any(np.linalg.norm(p - camera.position, axis=1).min() < CLEARANCE for p in points)


def _stage(
    shop: Workshop, heap: Heap, layout: Layout, table_half: Floats
) -> tuple[Camera, list[tuple[int, Actor]]]:
    """A camera, and the robots and people before it with their ids."""
    rng, size = shop.rng, weighted(shop.rng, SIZES)
    target = Z * (np.mean(heap.places, axis=0)[2] if heap.places else 0)
    has_robot, has_person = shop.chance(layout.robots), shop.chance(layout.people)
    if has_robot and shop.chance(WRIST_VIEWS):
        target = pick(rng, heap.places or [target])
        clearance = heap.height(target, 0.15) - target[2]
        camera = random_camera(rng, size, target, (0.3 + clearance, 0.55 + clearance), (45, 88))
        return camera, [(ROBOT, robots.own_gripper(shop, camera))]
    if has_robot or has_person:
        target = target + Z * shop.between(0.02, 0.12)
    camera = random_camera(rng, size, target, layout.distance, layout.elevation)
    opposite, actors = camera.azimuth + np.pi, []
    if has_robot:
        side = opposite + rng.uniform(-1, 1) * pick(rng, [0.8, 1.6, 2.3])
        actors.append((ROBOT, robots.working_arm(shop, heap, layout.half, side)))
        if shop.chance(SECOND_ARM):
            side += np.sign(opposite - side) * shop.between(1.3, 2.8)
            actors.append((ROBOT, robots.working_arm(shop, heap, layout.half, side)))
    if has_person:
        side = opposite + rng.uniform(-1, 1) * pick(rng, [0.5, 2.2])
        actors.append((PERSON, people.person(shop, heap, layout.half, table_half, side)))
    return camera, actors
