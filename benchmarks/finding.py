"""How well and how fast objects are found: `python benchmarks/finding.py DATA_DIR`."""

import argparse
import json
import random
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from afford_ros.arrays import Floats, Pixels
from afford_ros.io.images import load_depth, load_rgb
from afford_ros.labeler import Labeler
from afford_ros.scene.boxes import iou, match
from afford_ros.scene.camera import Camera
from afford_ros.scene.frame import make_frame
from afford_ros.scene.region import Region

TARGETS = {"real": (0.85, 0.70), "rendered": (0.97, 0.93)}
TUNING = ("real/0000", "real/0004", "real/0006", "rendered-1/")
CLOSE_UPS = ("office/camera", "office/catalogue", "starter/photos", "verbs/images")
SAMPLE = 100


@dataclass(frozen=True)
class Frame:
    name: str
    rgb: Pixels
    depth: Floats
    camera: Camera
    objects: list[dict[str, Any]]


Results = list[tuple[Frame, list[Region]]]


def load_frames(scenes: Path) -> Iterator[Frame]:
    for truth in sorted(scenes.glob("*/truth.json")):
        folder = truth.parent
        camera = Camera.load(folder / "camera.json")
        for entry in json.loads(truth.read_text())["frames"]:
            stem = entry["frame"]
            rgb = load_rgb(next(folder.glob(f"color/{stem}.*")))
            depth = load_depth(folder / "depth" / f"{stem}.png")
            yield Frame(f"{folder.name}/{stem}", rgb, depth, camera, entry["objects"])


def find_objects(
    labeler: Labeler, rgb: Pixels, depth: Floats | None = None, camera: Camera | None = None
) -> list[Region]:
    """The pipeline without its labels."""
    frame = make_frame(rgb, depth, camera)
    cloud = labeler.points(frame)
    regions, support = labeler.segment(frame, labeler.encode(frame), cloud)
    return labeler.measure(regions, cloud, support)[0]


def degrade(frame: Frame) -> Frame:
    """Mirrored, at half the brightness, with noise in colour and depth and a tenth more holes."""
    rng = np.random.default_rng(0)
    rgb = rng.normal(frame.rgb[:, ::-1] / 2, 3).clip(0, 255).astype(np.uint8)
    depth = frame.depth[:, ::-1]
    depth = rng.normal(depth, 0.004 * depth**2) * (rng.random(depth.shape) > 0.1)
    width = frame.camera.width
    camera = replace(frame.camera, cx=width - 1 - frame.camera.cx)
    boxes = [item["box"] for item in frame.objects]
    objects = [{"box": [width - x - w, y, w, h]} for x, y, w, h in boxes]
    return Frame(frame.name, rgb, depth.astype(np.float32), camera, objects)


def matches(frame: Frame, regions: list[Region]) -> list[tuple[int, int]]:
    return match(iou([r.box for r in regions], [item["box"] for item in frame.objects]), 0.5)


def f1(results: Results) -> float:
    boxes = sum(len(regions) + len(frame.objects) for frame, regions in results)
    return 2 * sum(len(matches(*result)) for result in results) / boxes if boxes else float("nan")


def centroid_errors(results: Results) -> Iterator[float]:
    for frame, regions in results:
        for found, true in matches(frame, regions):
            geometry, centroid = regions[found].geometry, frame.objects[true]["centroid"]
            yield float(np.linalg.norm(np.subtract(geometry.centroid, centroid))) if geometry else 1


def report_scenes(frames: list[Frame], labeler: Labeler) -> None:
    def find(frame: Frame, with_depth: bool) -> tuple[Frame, list[Region]]:
        depth = frame.depth if with_depth else None
        return frame, find_objects(labeler, frame.rgb, depth, frame.camera)

    print("| F1 at IoU 0.5 | Target | All | Tuning | Other | Degraded |\n" + "|---" * 6 + "|")
    notes = []
    for kind, targets in TARGETS.items():
        chosen = [frame for frame in frames if frame.name.startswith(kind)]
        for with_depth, target in zip((True, False), targets, strict=True):
            results = [find(frame, with_depth) for frame in chosen]
            tuning = [result for result in results if result[0].name.startswith(TUNING)]
            other = [result for result in results if not result[0].name.startswith(TUNING)]
            degraded = [find(degrade(frame), with_depth) for frame in chosen]
            scores = " | ".join(f"{f1(part):.3f}" for part in (results, tuning, other, degraded))
            name = f"{kind}, {'with depth' if with_depth else 'colour only'}"
            print(f"| {name} | {target:.2f} | {scores} |")
            if kind == "rendered":
                phantoms = sum(len(regions) for frame, regions in results if not frame.objects)
                notes.append(f"{name}: {phantoms} objects on the empty table")
                if with_depth:
                    errors = 1000 * np.fromiter(centroid_errors(results), float)
                    notes.append(
                        f"centroids: median {np.median(errors):.1f} mm, worst {errors.max():.1f} mm"
                    )
    print("", *notes, sep="\n")


def report_close_ups(data: Path, labeler: Labeler) -> None:
    print(f"\n| Regions in {SAMPLE} pictures | None | One | More |\n" + "|---" * 4 + "|")
    for folder in CLOSE_UPS:
        paths = [p for p in sorted(data.glob(f"{folder}/*/*")) if p.parent.name != "background"]
        sample = random.Random(7).sample(paths, SAMPLE)
        counts = [len(find_objects(labeler, load_rgb(path))) for path in sample]
        none, one, more = np.bincount(np.minimum(counts, 2), minlength=3)
        print(f"| {folder} | {none} | {one} | {more} |")


def report_times(frame: Frame, labeler: Labeler) -> None:
    checked = make_frame(frame.rgb, frame.depth, frame.camera)
    result = labeler.run(checked)
    regions, tokens, cloud = result.regions, result.patch_tokens, result.cloud
    boxes = [Region(region.box) for region in regions]
    tasks: dict[str, Callable[[], object]] = {
        "encode": partial(labeler.encode, checked),
        "segment, colour only": partial(labeler.segment, make_frame(frame.rgb), tokens, None),
        "segment, with depth": partial(labeler.segment, checked, tokens, cloud),
        "measure, masks": partial(labeler.measure, regions, cloud),
        "measure, boxes": partial(labeler.measure, boxes, cloud),
    }
    print(f"\n| {frame.name}, {len(regions)} objects | Median, ms |\n|---|---|")
    for name, task in tasks.items():
        times = []
        for _ in range(25):
            start = time.perf_counter()
            task()
            times.append(time.perf_counter() - start)
        print(f"| {name} | {1000 * np.median(times):.1f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with scenes/, office/ and the rest")
    data = parser.parse_args().data
    frames = list(load_frames(data / "scenes"))
    if not frames:
        parser.error(f"there are no scenes in {data / 'scenes'}")
    labeler = Labeler(device="cpu")
    threadpool_limits(1, "blas")  # As the labeler does: spinning workers slow the backbone.
    report_scenes(frames, labeler)
    report_close_ups(data, labeler)
    report_times(next(frame for frame in frames if frame.name.startswith("rendered")), labeler)


if __name__ == "__main__":
    main()
