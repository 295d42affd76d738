"""Robot arms and grippers, read from MuJoCo descriptions into trees of links."""

import xml.etree.ElementTree as ElementTree
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import mujoco
import numpy as np
from scipy.spatial.transform import Rotation

from afford_ros.arrays import Floats, unit
from finder.render.geometry import (
    Material,
    Part,
    Thing,
    X,
    Y,
    Z,
    aim,
    face_normals,
    point_normals,
    shift,
    turn,
)
from finder.render.scans import simplified

ARM_FACES, GRIPPER_FACES, LEAST_FACES = 15_000, 6_000, 150
SMOOTH = 0.8
"""The least cosine between the normals of a face and of its corner, for smooth shading."""
ROBOSUITE = "unpacked/robosuite/models/assets"
INDUSTRIAL_ARMS = ("panda", "ur5e", "iiwa", "sawyer", "jaco", "kinova3", "xarm7")


@dataclass(frozen=True, eq=False)
class Hand:
    """The end of a linkage, as its description has it."""

    body: str
    tool: Floats
    """In that body: the place between the fingertips, with z forward and y across the gap."""
    gap: float = 0
    travel: Sequence[tuple[float, float]] = ()
    """The open and the closed position of each finger joint. These are the last joints."""


def _mirrored(opened: float, closed: float) -> list[tuple[float, float]]:
    return [(opened, closed), (-opened, -closed)]


def _closing(*angles: float) -> list[tuple[float, float]]:
    return [(0, angle) for angle in angles]


GRIPPERS = {
    "panda_gripper": Hand("eef", aim(0 * Z, Z, X), 0.08, _mirrored(0.04, 0)),
    "rethink_gripper": Hand("eef", aim(0 * Z, Z, X), 0.06, _mirrored(0.02, -0.01)),
    "robotiq_gripper_85": Hand("eef", aim(0 * Z, Z, X), 0.085, _closing(0.8, -0.8, 0.8) * 2),
    "robotiq_gripper_140": Hand(
        "eef", aim(-0.04 * Z, Z, X), 0.14, _closing(0.7, 0.7, -0.7, -0.7, 0.7, -0.7)
    ),
}
HOBBY_ARMS = {
    "robots/wx250s/wx250s.xml": Hand(
        "wx250s/gripper_link", aim(0.11 * X, X, Y), 0.05, _mirrored(0.022, 0)
    ),
    "unpacked/gym_aloha/assets/bimanual_viperx_transfer_cube.xml": Hand(
        "vx300s_left/gripper_link", aim(0.15 * X, X, Y), 0.07, _mirrored(0.057, 0.021)
    ),
    "robots/so101/so101_new_calib.xml": Hand(
        "gripper", aim((0.01, 0, -0.09), -Z, X), 0.06, [(0.8, -0.1)]
    ),
    "robots/koch/follower.xml": Hand("link_5", aim((-0.064, -0.005, 0), -X, Y), 0.04, [(-0.8, 0)]),
}


@dataclass(frozen=True, eq=False)
class Joint:
    axis: Floats
    anchor: Floats
    slides: bool
    limits: tuple[float, float]

    def pose(self, position: float) -> Floats:
        if self.slides:
            return shift(self.axis * position)
        pose = turn(self.axis, position)
        pose[:3, 3] = self.anchor - pose[:3, :3] @ self.anchor
        return pose


@dataclass(frozen=True, eq=False)
class Link:
    parent: int
    """An earlier link, or -1 for the base."""
    offset: Floats
    joint: Joint | None
    parts: Thing


@dataclass(frozen=True, eq=False)
class Linkage:
    links: list[Link]
    hand: Hand
    hand_link: int

    def poses(self, base: Floats, positions: Floats) -> list[Floats]:
        """Where each link is, given the joints' positions. It stops where those run out."""
        poses: list[Floats] = []
        remaining = list(positions)
        for link in self.links:
            pose = (poses[link.parent] if link.parent >= 0 else base) @ link.offset
            if link.joint and remaining:
                pose = pose @ link.joint.pose(remaining.pop(0))
            elif link.joint and len(poses) > self.hand_link:
                break
            poses.append(pose)
        return poses

    def with_gripper(self, gripper: "Linkage") -> "Linkage":
        count = len(self.links)
        added = [
            replace(link, parent=link.parent + count if link.parent >= 0 else self.hand_link)
            for link in gripper.links
        ]
        return Linkage(self.links + added, gripper.hand, gripper.hand_link + count)


def load_industrial_arm(folder: Path, name: str) -> Linkage:
    flange = Hand("right_hand", np.eye(4))
    return _load(folder / ROBOSUITE / f"robots/{name}/robot.xml", flange, ARM_FACES)


def load_gripper(folder: Path, name: str) -> Linkage:
    return _load(folder / ROBOSUITE / f"grippers/{name}.xml", GRIPPERS[name], GRIPPER_FACES)


def load_hobby_arm(folder: Path, file: str) -> Linkage:
    arm = _load(folder / file, HOBBY_ARMS[file], ARM_FACES + GRIPPER_FACES)
    root = replace(arm.links[0], offset=shift(-arm.links[0].offset[:3, 3]) @ arm.links[0].offset)
    return replace(arm, links=[root, *arm.links[1:]])


def _compile(path: Path) -> mujoco.MjModel:
    """Compile a description, which may name a mesh twice, misplace a group or lack masses."""
    tree = ElementTree.parse(path)
    for assets in tree.findall("asset"):
        first = {mesh.get("name"): mesh for mesh in reversed(assets.findall("mesh"))}
        for mesh in assets.findall("mesh[@name]"):
            if first[mesh.get("name")] is not mesh:
                assets.remove(mesh)
    for default in tree.iter("default"):
        default.attrib.pop("group", None)
    spec = mujoco.MjSpec.from_string(
        ElementTree.tostring(tree.getroot(), encoding="unicode"),
        include={
            include.attrib["file"]: (path.parent / include.attrib["file"]).read_bytes()
            for include in tree.iter("include")
        },
    )
    spec.modelfiledir = f"{path.parent}/"
    spec.compiler.boundmass = spec.compiler.boundinertia = 1e-4
    return spec.compile()


def _load(path: Path, hand: Hand, budget: int) -> Linkage:
    model = _compile(path)
    bodies = np.flatnonzero(model.body_rootid == model.body(hand.body).rootid).tolist()
    meshes = np.isin(model.geom_bodyid, bodies) & (model.geom_type == mujoco.mjtGeom.mjGEOM_MESH)
    visual = meshes & np.isin(model.geom_group, (1, 2))
    geoms = np.flatnonzero(visual if visual.any() else meshes)
    shares = model.geom_rbound[geoms] * model.mesh_facenum[model.geom_dataid[geoms]] ** 0.5
    counts = np.maximum(LEAST_FACES, budget * shares / shares.sum()).astype(int)
    links = []
    for body in bodies:
        parent = model.body_parentid[body]
        owned = model.geom_bodyid[geoms] == body
        links.append(
            Link(
                parent=bodies.index(parent) if parent else -1,
                offset=_pose(model.body_pos[body], model.body_quat[body]),
                joint=_joint(model, model.body_jntadr[body]) if model.body_jntnum[body] else None,
                parts=[_part(model, *job) for job in zip(geoms[owned], counts[owned], strict=True)],
            )
        )
    return Linkage(links, hand, bodies.index(model.body(hand.body).id))


def _pose(position: Floats, quaternion: Floats) -> Floats:
    pose = shift(position)
    pose[:3, :3] = Rotation.from_quat(np.roll(quaternion, -1)).as_matrix()
    return pose


def _joint(model: mujoco.MjModel, index: int) -> Joint:
    low, high = model.jnt_range[index] if model.jnt_limited[index] else (-np.pi, np.pi)
    slides = model.jnt_type[index] == mujoco.mjtJoint.mjJNT_SLIDE
    return Joint(model.jnt_axis[index].copy(), model.jnt_pos[index].copy(), slides, (low, high))


def _part(model: mujoco.MjModel, geom: int, count: int) -> Part:
    mesh = model.geom_dataid[geom]
    points = model.mesh_vert[model.mesh_vertadr[mesh] :][: model.mesh_vertnum[mesh]].astype(float)
    faces = model.mesh_face[model.mesh_faceadr[mesh] :][: model.mesh_facenum[mesh]]
    points, faces = simplified(points, faces, count)
    flat, smooth = unit(face_normals(points, faces))[:, None], point_normals(points, faces)[faces]
    normals = np.where((flat * smooth).sum(-1, keepdims=True) > SMOOTH, smooth, flat.round(1))
    corners = np.dstack([points[faces], normals]).reshape(-1, 6)
    corners, index = np.unique(corners, axis=0, return_inverse=True)
    material = model.geom_matid[geom]
    rgba = model.mat_rgba[material] if material >= 0 else model.geom_rgba[geom]
    paint = Material(tuple(rgba[:3].tolist()))
    part = Part(corners[:, :3], corners[:, 3:], corners[:, :2] * 4, index.reshape(-1, 3), paint)
    return part.moved(_pose(model.geom_pos[geom], model.geom_quat[geom]))
