"""A skinned hand. Its wrist is the origin, its fingers point along -z, and its palm faces -y."""

import json
import struct
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from afford_ros.arrays import Floats, Ints
from finder.render.geometry import Material, Part, Random, X, turn

COMPONENTS = {5121: "u1", 5123: "<u2", 5126: "<f4"}
"""glTF's codes for types of number."""
DIGITS = (range(1, 5), range(5, 10), range(10, 15), range(15, 20), range(20, 25))
"""The joints of the thumb and of each finger, in WebXR's order."""


@dataclass(frozen=True, eq=False)
class SkinnedHand:
    points: Floats
    normals: Floats
    uv: Floats
    faces: Ints
    joints: Ints
    weights: Floats
    unbind: Floats
    """From the mesh to each joint's frame."""

    def posed(self, rng: Random, curl: float, material: Material) -> Part:
        """The hand with each knuckle bent by about `curl` radians."""
        bends = np.tile(np.eye(4), (len(self.unbind), 1, 1))
        for number, digit in enumerate(DIGITS):
            angle = curl * rng.uniform(0.6, 1.4) * (1 if number else 0.5)
            for joint in digit[1:]:
                bend = np.linalg.inv(self.unbind[joint]) @ turn(X, -angle) @ self.unbind[joint]
                bends[joint] = bends[joint - 1] @ bend
        skin = np.einsum("nk,nkij->nij", self.weights, (self.unbind[0] @ bends)[self.joints])
        points = np.einsum("nij,nj->ni", skin[:, :3, :3], self.points) + skin[:, :3, 3]
        normals = np.einsum("nij,nj->ni", skin[:, :3, :3], self.normals)
        return Part(points, normals, self.uv, self.faces, material)


@cache
def load_hand(path: Path) -> SkinnedHand:
    """Read a binary glTF file of the WebXR generic hand, whose joints may be in reverse."""
    content = path.read_bytes()
    (length,) = struct.unpack_from("<I", content, 12)
    index, data = json.loads(content[20 : 20 + length]), content[28 + length :]

    def read(number: int) -> np.ndarray:
        accessor = index["accessors"][number]
        view = index["bufferViews"][accessor["bufferView"]]
        chunk = data[view["byteOffset"] :][: view["byteLength"]]
        return np.frombuffer(chunk, COMPONENTS[accessor["componentType"]]).reshape(
            accessor["count"], -1
        )

    mesh = index["meshes"][0]["primitives"][0]
    named = {name: read(number) for name, number in mesh["attributes"].items()}
    skin = index["skins"][0]
    unbind = read(skin["inverseBindMatrices"]).reshape(-1, 4, 4).transpose(0, 2, 1)
    order = np.arange(len(unbind))
    if index["nodes"][skin["joints"][0]]["name"] != "wrist":
        order = order[::-1]
    return SkinnedHand(
        points=named["POSITION"],
        normals=named["NORMAL"],
        uv=named["TEXCOORD_0"],
        faces=read(mesh["indices"]).reshape(-1, 3).astype(int),
        joints=order[named["JOINTS_0"]],
        weights=named["WEIGHTS_0"],
        unbind=unbind[order],
    )
