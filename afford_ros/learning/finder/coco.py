"""Scenes from a COCO file of instance masks, as CVAT, Label Studio and Roboflow export it."""

import json
import warnings
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any

import numpy as np
from pycocotools import mask as rle

from afford_ros.arrays import Bools
from afford_ros.errors import AffordError
from afford_ros.io.datasets import files_below
from afford_ros.io.images import SUFFIXES, load_rgb
from afford_ros.learning.finder.scenes import BACKGROUND, LAST_OBJECT, PERSON, ROBOT, UNKNOWN, Scene

MAX_BYTES, MAX_PICTURES = 500_000_000, 20_000
CATEGORIES = {
    **dict.fromkeys(("robot", "robot-arm", "robotic-arm", "manipulator", "gripper"), ROBOT),
    **dict.fromkeys(("person", "people", "human", "hand"), PERSON),
    **dict.fromkeys(("background", "table"), BACKGROUND),
    "ignore": UNKNOWN,
}
"""Each mask of any other category is an object."""
_AMBIGUOUS = "arm"

Outline = tuple[int | None, Any]
"""The id of a category that is no object, or None; and a COCO segmentation."""


@dataclass(frozen=True, eq=False)
class Picture:
    path: Path
    size: tuple[int, int]
    """Height and width, as annotated."""
    outlines: list[Outline]

    def scene(self) -> Scene:
        """Where masks overlap, the smaller is in front."""
        rgb = load_rgb(self.path)
        if rgb.shape[:2] != self.size:
            raise AffordError(
                f"{self.path} is {rgb.shape[1]}x{len(rgb)}, "
                f"but its masks are for {self.size[1]}x{self.size[0]}"
            )
        ids, objects = np.zeros(self.size, np.uint8), iter(range(1, LAST_OBJECT + 1))
        coded = [(value, self._coded(segmentation)) for value, segmentation in self.outlines]
        for value, code in sorted(coded, key=lambda pair: -int(rle.area(pair[1]))):
            ids[_decoded(code)] = next(objects, UNKNOWN) if value is None else value
        return Scene(rgb, ids)

    def _coded(self, segmentation: Any) -> Any:
        try:
            if isinstance(segmentation, list):
                polygons = [one for one in segmentation if len(one) >= 6]
                return rle.merge(rle.frPyObjects(polygons, *self.size))
            if tuple(segmentation["size"]) != self.size:
                raise ValueError(f"its size is {segmentation['size']}")
            is_packed = isinstance(segmentation["counts"], str)
            return segmentation if is_packed else rle.frPyObjects(segmentation, *self.size)
        except Exception as error:  # pycocotools raises a bare one
            raise AffordError(f"a mask of {self.path} cannot be read: {error}") from None


def read_coco(path: Path, folder: Path | None = None) -> list[Picture]:
    """List the pictures that have masks. They are looked for by name below `folder`.

    That is by default the file's folder, or the one above a folder named `annotations`.
    """
    if path.stat().st_size > MAX_BYTES:
        raise AffordError(f"{path} is larger than the limit of {MAX_BYTES // 10**6} MB")
    beside = path.absolute().parent
    folder = folder or (beside.parent if beside.name == "annotations" else beside)
    try:
        coco = json.loads(path.read_bytes())
        values = {one["id"]: _value_of(one["name"], path) for one in coco["categories"]}
        outlines = defaultdict(list)
        for one in coco["annotations"]:
            if not one.get("segmentation"):
                raise AffordError(f"{path}: annotation {one.get('id')} has only a box, and no mask")
            outlines[one["image_id"]].append((values[one["category_id"]], one["segmentation"]))
        images = [one for one in coco["images"] if one["id"] in outlines]
        if not 1 <= len(images) <= MAX_PICTURES:
            raise AffordError(
                f"{path} has {len(images)} pictures with masks; it needs 1 to {MAX_PICTURES:,}"
            )
        files = defaultdict(list)
        for file in files_below(folder, SUFFIXES):
            files[file.name].append(file)
        return [
            Picture(
                _find(one["file_name"], files, folder),
                (int(one["height"]), int(one["width"])),
                outlines[one["id"]],
            )
            for one in images
        ]
    except AffordError:
        raise
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise AffordError(f"{path} is not a COCO file of instance masks: {error!r}") from None


def _value_of(category: str, path: Path) -> int | None:
    name = "-".join(category.lower().replace("_", " ").split())
    if name.removesuffix("s") == _AMBIGUOUS:
        raise AffordError(f"{path}: rename the category {category!r} to robot or to person")
    return CATEGORIES.get(name, CATEGORIES.get(name.removesuffix("s")))


def _find(name: str, files: dict[str, list[Path]], folder: Path) -> Path:
    """Exports hold the paths of the annotation tool's computer, so the longest common end wins."""
    parts = PurePosixPath(name.replace("\\", "/")).parts
    for length in range(len(parts), 0, -1):
        found = [file for file in files[parts[-1]] if file.parts[-length:] == parts[-length:]]
        if len(found) == 1:
            return found[0]
        if found:
            raise AffordError(f"both {found[0]} and {found[1]} could be {name}; name --images")
    raise AffordError(f"the picture {name} is not below {folder}; name its folder with --images")


def _decoded(code: Any) -> Bools:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", DeprecationWarning)  # its own use of NumPy 2
        return np.asarray(rle.decode(code) > 0)
