"""Rebuild the shipped finder from the listed sources. A run that was stopped goes on."""

import argparse
import zlib
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from afford_ros.backbones.dinov2 import Dinov2
from afford_ros.backbones.profile import SHIPPED, FinderWeights, Profile
from afford_ros.cli.common import progress
from afford_ros.io.files import replacing
from afford_ros.learning.finder.examples import Example, encode_all, examples_in
from afford_ros.learning.finder.onnx_head import from_onnx, to_onnx
from afford_ros.learning.finder.trainer import fit, new_head
from afford_ros.learning.finder.variants import variant
from afford_ros.learning.world import choose_device
from finder import recipe
from finder.kinds import embedded_crops, fit_kinds
from finder.photos import photo_scenes
from finder.render import render_scenes


def make_scenes(sources: Path, scenes: Path) -> None:
    for group, (seeds, shares) in recipe.RENDERS.items():
        render_scenes(sources, scenes / group, progress(seeds, len(seeds), group), shares)
    photo_scenes(sources, scenes)
    for group, count in recipe.VARIANTS.items():
        for example in examples_in(scenes / group):
            for number in range(count):
                name = example.stem.name
                stem = scenes / "variants" / group / f"{name}-{number}"
                if not Path(f"{stem}.jpg").exists():
                    random = np.random.default_rng([zlib.crc32(name.encode()), number])
                    variant(example.scene(), random).save(stem)


def train_head(work: Path) -> bytes:
    """Each stage starts from the one before, and is kept as WORK/stage-N.onnx."""
    model = b""
    for number, (schedule, repeats) in enumerate(recipe.STAGES, 1):
        file = work / f"stage-{number}.onnx"
        if not file.exists():
            examples = _listed(work, (group for group, n in repeats.items() for _ in range(n)))
            head = from_onnx(model) if model else new_head(examples)
            steps = fit(head, examples, schedule, str(choose_device("auto")))
            list(progress(steps, schedule.steps, f"Training, stage {number}"))
            with replacing(file) as draft:
                draft.write_bytes(to_onnx(head))
        model = file.read_bytes()
    return model


def _listed(work: Path, groups: Iterable[str]) -> Sequence[Example]:
    return [example for group in groups for example in examples_in(work / "scenes" / group)]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m finder", description=__doc__)
    parser.add_argument("work", type=Path, help="a folder for sources, scenes and stages")
    work, backbone = parser.parse_args().work, Dinov2()
    make_scenes(work / "sources", work / "scenes")
    examples = examples_in(work / "scenes")
    list(progress(encode_all(examples, backbone), len(examples), "Encoding"))
    cropped = [
        one for group, step in recipe.CROPPED.items() for one in _listed(work, [group])[::step]
    ]
    crops = [embedded_crops(one, backbone) for one in progress(cropped, len(cropped), "Cropping")]
    weights = FinderWeights(train_head(work), fit_kinds(crops))
    replace(Profile.load(SHIPPED, backbone.identity), finder=weights).save(SHIPPED)


if __name__ == "__main__":
    main()
