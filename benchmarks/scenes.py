"""Ids, positions and labels on the RGB-D scenes: `python benchmarks/scenes.py DATA`."""

import json
import sys
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from afford_ros.evaluation.metrics import summarise
from afford_ros.io.datasets import PAPER_LABELS
from afford_ros.io.images import load_depth, load_rgb
from afford_ros.io.tables import read_table
from afford_ros.labeler import Labeler
from afford_ros.methods.base import truth_table
from afford_ros.objects import LabelledObject
from afford_ros.scene.boxes import iou, match
from afford_ros.scene.camera import Camera
from afford_ros.scene.frame import Frame
from afford_ros.tracking.stream import Stream


def frames(scene: Path, with_depth: bool) -> Iterator[tuple[Frame, list[Any]]]:
    camera = Camera.load(scene / "camera.json")
    for entry in json.loads((scene / "truth.json").read_text())["frames"]:
        depth = load_depth(scene / f"depth/{entry['frame']}.png") if with_depth else None
        yield (
            Frame(load_rgb(scene / f"color/{entry['frame']}.jpg"), depth, camera),
            entry["objects"],
        )


def paired(objects: list[LabelledObject], truth: list[Any]) -> list[tuple[LabelledObject, Any]]:
    overlap = iou([found.box for found in objects], [true["box"] for true in truth])
    return [(objects[row], truth[column]) for row, column in match(overlap, 0.5)]


def orbit(labeler: Labeler, scene: Path, with_depth: bool, rate: float) -> dict[str, float]:
    stream, seen, errors, boxes = Stream(labeler), defaultdict(list), [0.0], 0
    for index, (frame, truth) in enumerate(frames(scene, with_depth)):
        objects = stream.step(frame.rgb, frame.depth, frame.camera, stamp=1 + index / rate)
        boxes += len(objects) + len(truth)
        for found, true in paired(objects, truth):
            seen[true["id"]].append(found)
            if found.position:
                errors.append(float(np.linalg.norm(np.subtract(found.position, true["centroid"]))))
    steps = [pair for views in seen.values() for pair in pairwise(views)]
    return {
        "box F1": round(2 * sum(map(len, seen.values())) / boxes, 3),
        "id switches": sum(a.id != b.id for a, b in steps),
        "label changes": sum(set(a.labels) != set(b.labels) for a, b in steps),
        "worst centroid cm": round(100 * max(errors), 2),
    }


def real_labels(labeler: Labeler, data: Path, with_depth: bool) -> float:
    """F1 of the labels of the objects found, over the categories that have affordances."""
    table = {row["category"]: row for row in read_table(data / "categories.csv", ["category"])}
    said, true_labels = [], []
    for frame, truth in frames(data / "scenes/real", with_depth):
        for found, true in paired(labeler.label(frame.rgb, frame.depth, frame.camera), truth):
            if row := table.get(true["name"]):
                said.append((found.labels, ()))
                true_labels.append((row.labels("affordances"), row.labels("uncertain")))
    scores, expected = (truth_table(PAPER_LABELS, rows) for rows in (said, true_labels))
    return float(summarise(PAPER_LABELS, scores, expected)["f1"])


def main(data: Path) -> None:
    labeler = Labeler(device="cpu")
    for with_depth in True, False:
        print("with depth" if with_depth else "colour only")
        print(f"  real: label F1 {100 * real_labels(labeler, data, with_depth):.1f}")
        for name in "rendered-1", "rendered-2":
            for rate in 30, 2:
                print(
                    f"  {name} at {rate} Hz:",
                    orbit(labeler, data / "scenes" / name, with_depth, rate),
                )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
