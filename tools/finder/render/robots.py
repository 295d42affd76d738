"""Robot arms at work: painted, posed, cabled, and often holding something."""

from dataclasses import dataclass, replace

import numpy as np

from afford_ros.arrays import Floats, unit
from finder.render import textures, things
from finder.render.camera import Camera
from finder.render.geometry import (
    QUARTER,
    TURN,
    Material,
    Random,
    Thing,
    X,
    Y,
    Z,
    aim,
    bounds,
    heading,
    moved,
    pick,
    shift,
    size_of,
    stretch,
    turn,
    weighted,
)
from finder.render.heap import Heap
from finder.render.linkages import Joint, Linkage
from finder.render.materials import Workshop
from finder.render.room import FLOOR
from finder.render.shapes import box, spline, tube

HOBBY, HOLDING = 0.45, 0.45
"""The shares of arms that are small hobby arms, and that hold something."""
HOBBY_SHARES = (0.42, 0.28, 0.2, 0.1)
ARM_SHARES = {
    "panda": 4,
    "ur5e": 2,
    "iiwa": 1.5,
    "sawyer": 1,
    "jaco": 0.5,
    "kinova3": 1,
    "xarm7": 1.5,
}
HELD = things.blend((things.ANYTHING, 6), (things.SMALL, 3), (things.THIN, 1))
RESTARTS, STEPS = 6, 18
DAMPING, TURN_WEIGHT = 0.003, 0.15


@dataclass(frozen=True, eq=False)
class Actor:
    """A robot or a person."""

    body: Thing
    held: Thing
    stand: Thing
    """Background that comes with it."""


def _choose(shop: Workshop) -> tuple[Linkage, bool]:
    """A linkage, and whether it is a hobby arm."""
    rng, stock = shop.rng, shop.stock
    if shop.chance(HOBBY):
        return weighted(rng, dict(zip(stock.hobby_arms, HOBBY_SHARES, strict=True))), True
    name = weighted(rng, ARM_SHARES)
    gripper = pick(rng, [*stock.grippers, "robotiq_gripper_85", "robotiq_gripper_85"])
    gripper = "panda_gripper" if name == "panda" and shop.chance(0.55) else gripper
    return stock.industrial_arms[name].with_gripper(stock.grippers[gripper]), False


def _dress(
    shop: Workshop, robot: Linkage, poses: list[Floats], hobby: bool, first: int = 0
) -> Thing:
    """The links from `first` on, in their own colours or in others."""
    rng, gloss, black = shop.rng, shop.between(0.2, 0.8), shop.black()
    scheme = weighted(rng, {"own": 0.5 if hobby else 6.5, "black": 7 if hobby else 1, "other": 2})
    other = Material(pick(rng, [textures.pale, textures.any_colour])(rng), gloss=gloss)
    thing = []
    for index, (link, pose) in list(enumerate(zip(robot.links, poses, strict=True)))[first:]:
        fingers = shop.plastic() if index > robot.hand_link and shop.chance(0.1) else None
        for part in link.parts:
            material = Material(np.clip(part.material.colour, 0.09, 0.93), gloss=gloss)
            if scheme == "black":
                material = shop.steel() if shop.chance(0.05) else black
            elif scheme == "other" and np.mean(material.colour) > 0.3:
                material = other
            thing.append(replace(part, material=fingers or material).moved(pose))
    return thing


def _arm_joints(robot: Linkage) -> list[tuple[int, Joint]]:
    joints = [(index, link.joint) for index, link in enumerate(robot.links) if link.joint]
    return joints[: len(joints) - len(robot.hand.travel)]


def _reach(rng: Random, robot: Linkage, base: Floats, target: Floats, forward: Floats) -> Floats:
    """Joint angles that bring the tool near the target, with the elbow up if possible."""
    links, joints = zip(*_arm_joints(robot), strict=True)
    low, high = np.array([joint.limits for joint in joints]).clip(-3.1, 3.7).T
    local_axes = np.array([joint.axis for joint in joints])
    results = []
    for _ in range(RESTARTS):
        angles = (low + high) / 2 + rng.uniform(-0.3, 0.3, len(low)) * (high - low)
        for _ in range(STEPS):
            poses = robot.poses(base, angles)
            tool, frames = poses[robot.hand_link] @ robot.hand.tool, np.array(poses)[list(links)]
            axes = np.einsum("nij,nj->ni", frames[:, :3, :3], local_axes)
            error = np.r_[target - tool[:3, 3], TURN_WEIGHT * (forward - tool[:3, 2])]
            if np.linalg.norm(error) < 0.01:
                break
            swing = np.cross(axes, tool[:3, 3] - frames[:, :3, 3])
            slope = np.c_[swing, TURN_WEIGHT * np.cross(axes, tool[:3, 2])]
            step = slope @ np.linalg.solve(slope.T @ slope + DAMPING * np.eye(6), error)
            angles = (angles + step / max(1, np.abs(step).max() / 0.6)).clip(low, high)
        sag = max(0, frames[1, 2, 3] - frames[2:-1, 2, 3].mean() + 0.02)
        results.append((np.linalg.norm(error) + sag + max(0, -frames[:, 2, 3].min()), angles))
        if results[-1][0] < 0.03:
            break
    return min(results, key=lambda result: result[0])[1]


def _grasp(shop: Workshop, robot: Linkage) -> tuple[Thing, Floats]:
    """Perhaps a thing in the tool's frame, and the positions of the finger joints."""
    opened, closed = np.array(robot.hand.travel, float).T
    if not shop.chance(HOLDING):
        return [], closed + (opened - closed) * min(1, shop.between(0, 1.5))
    thing = moved(things.make(shop, HELD), turn(X, np.pi))
    if size_of(thing)[0] < size_of(thing)[1]:
        thing = moved(thing, turn(Z, QUARTER))
    thing = moved(thing, stretch(min(1, 0.2 / size_of(thing).max())))
    width = size_of(thing)[1]
    if width < robot.hand.gap * 1.5:
        thing = moved(thing, stretch(min(1, robot.hand.gap / width)))
        grip = Z * min(0, bounds(thing)[0][2] + 0.02)
        opening = min(1, width / robot.hand.gap)
    else:
        points = np.vstack([part.points for part in thing])
        grip, opening = points[(points @ (Y - Z)).argmax()] + 0.012 * Z, 0.15
    return moved(thing, shift(-grip)), closed + (opened - closed) * opening


def _cables(shop: Workshop, robot: Linkage, poses: list[Floats], girth: float) -> Thing:
    joints = np.array([poses[index][:3, 3] for index, _ in _arm_joints(robot)])
    thing = []
    for _ in range(pick(shop.rng, [0, 1, 1, 2])):
        knots = joints[shop.rng.integers(3) :]
        side = heading(shop.between(0, TURN), shop.between(0, 1)) * girth
        slack = side * shop.rng.uniform(0.8, 2, (len(knots), 1)) + shop.rng.normal(
            0, 0.015, knots.shape
        )
        path = spline(np.vstack([knots[0], knots + slack, knots[-1]]), 36)
        paint = shop.black() if shop.chance(0.8) else shop.plastic()
        thing.append(tube(path, girth * shop.between(0.05, 0.13), paint, 5))
    if shop.chance(0.35):
        camera = box(np.array([0.5, 1.5, 0.45]) * girth, shop.casing(), 0.006).at(x=girth * 0.9)
        tool = poses[robot.hand_link] @ robot.hand.tool
        back = np.linalg.norm(tool[:3, 3] - joints[-1])
        thing.append(camera.moved(tool @ shift(-Z * min(back * 0.8, 0.15))))
    return thing


def working_arm(shop: Workshop, heap: Heap, half: Floats, side: float) -> Actor:
    """An arm whose base is in the direction `side`, with its hand over the things."""
    rng, (robot, hobby) = shop.rng, _choose(shop)
    held, fingers = _grasp(shop, robot)
    length = sum(
        np.linalg.norm(link.offset[:3, 3]) for link in robot.links[1 : robot.hand_link + 1]
    )
    target = np.r_[rng.uniform(-half, half) * 0.65, 0]
    target[2] = heap.height(target, 0.05) + (bounds(held)[1][2] if held else 0)
    target[2] += rng.uniform(0.005, pick(rng, [0.06, 0.2])) * min(1, length / 0.6)
    origin = target + heading(side) * min(length, 1.1) * rng.uniform(0.42, 0.68)
    origin[2] = max(heap.height(origin, 0.06), target[2] - length * 0.3)
    base = shift(origin) @ turn(Z, side + np.pi + rng.normal(0, 0.3))
    forward = unit(-Z - heading(side) * rng.exponential(0.3) + rng.normal(0, 0.15, 3))
    poses = robot.poses(base, np.r_[_reach(rng, robot, base, target, forward), fingers])
    body = _dress(shop, robot, poses, hobby) + _cables(shop, robot, poses, 0.035 if hobby else 0.06)
    width = 0.1 if hobby else 0.2
    stand = box((width, width, origin[2] - FLOOR + 0.002), shop.casing()).at(z=FLOOR - origin[2])
    return Actor(body, moved(held, poses[robot.hand_link] @ robot.hand.tool), [stand.moved(base)])


def own_gripper(shop: Workshop, camera: Camera) -> Actor:
    """The fingers that a camera on the wrist sees at the edge of its frame."""
    robot, hobby = _choose(shop)
    held, fingers = _grasp(shop, robot)
    joints = _arm_joints(robot)
    poses = robot.poses(np.eye(4), np.r_[np.zeros(len(joints)), fingers])
    far = shop.between(0.1, 0.2)
    place = (shop.rng.normal(0, 0.012), -far * camera.slope * shop.between(0.05, 0.6), -far)
    tool = (
        camera.pose
        @ turn(Z, np.pi * shop.chance(0.15))
        @ aim(place, Y * shop.between(0.45, 1) - Z, X)
    )
    into_view = tool @ np.linalg.inv(poses[robot.hand_link] @ robot.hand.tool)
    body = _dress(shop, robot, [into_view @ pose for pose in poses], hobby, joints[-1][0])
    held = moved(held, stretch(min(1, far * 0.6 / size_of(held).max()))) if held else []
    return Actor(body, moved(held, tool), [])
