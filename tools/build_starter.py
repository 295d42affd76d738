"""Build the starter bank: `make starter DATA=... [EXTRA=...]`. See docs/starter-bank.md."""

import argparse
import csv
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
from PIL import Image, ImageEnhance
from rich.progress import track
from sklearn.linear_model import LogisticRegression

from afford_ros import samples
from afford_ros.arrays import Floats, Pixels, unit
from afford_ros.backbones.dinov2 import Dinov2
from afford_ros.backbones.profile import SHIPPED, Profile
from afford_ros.bank import store
from afford_ros.bank.build import calibrated, save
from afford_ros.bank.contents import Annotation, Bank
from afford_ros.io.datasets import Sample, load_dataset
from afford_ros.io.images import load_rgb, open_image
from afford_ros.io.tables import read_table
from afford_ros.methods.space import FeatureSpace, Thresholds

CREDITS = store.STARTER.with_name("starter-credits.csv")
EXTRA = "extra/"
RENDER_CREDIT = "rendered from the YCB Object and Model Set (Calli et al.); CC BY 4.0"
PROBES = {
    ("hand", "person"): 0.04,
    ("",): 0.045,
    ("animal",): 0.04,
    ("vehicle",): 0.04,
    ("plant",): 0.08,
    ("building",): 0.08,
    ("furniture",): 0.02,
}
"""Each probe's categories of non-object, and its cost. Backgrounds have no category.

Cabinets and lamps look like furniture, so that costs least.
"""
THRESHOLDS = Thresholds(
    min_floor=0.21,
    max_floor=0.42,
    non_object_lead=0.15,
    duplicate=0.9,
    same_kind=0.46,
    same_object=0.56,
    next_view=0.8,
    next_whole_view=0.92,
)
"""DINOv2-S's, which go into its profile."""
random = np.random.default_rng(0)


def on_background(render: Image.Image, background: Pixels, tilt: float = 20) -> Pixels:
    """A render, tilted and framed as the object finder frames things."""
    render = render.rotate(random.uniform(-tilt, tilt), Image.Resampling.BICUBIC, expand=True)
    opaque = render.getchannel("A").point(lambda alpha: 255 * (alpha > 16))
    left, top, right, bottom = opaque.getbbox() or (0, 0, 1, 1)
    margin = round(random.uniform(0.03, 0.25) * max(right - left, bottom - top))
    render = render.crop((left - margin, top - margin, right + margin, bottom + margin))
    canvas = Image.fromarray(background).resize(render.size)
    canvas.paste(render, mask=render)
    return np.asarray(canvas)


def part_of(rgb: Pixels, turn: bool) -> Pixels:
    height, width = (rgb.shape[:2] * random.uniform(0.55, 1, 2)).astype(int)
    top, left = random.integers(len(rgb) - height + 1), random.integers(rgb.shape[1] - width + 1)
    part = rgb[top : top + height, left : left + width][:, ::-1]
    return np.ascontiguousarray(np.rot90(part, int(random.integers(4)) if turn else 0))


def views(sample: Sample, bare: list[Pixels], busy: list[Path]) -> Iterator[list[Pixels]]:
    """One list for each example. The features of a list's pictures are averaged."""
    image = open_image(sample.path)
    if image.mode == "RGBA" and sample.annotation.affordances:
        yield [on_background(image, bare[index]) for index in random.choice(len(bare), 2)]
        return
    if image.mode == "RGBA":  # a cut-out hand: it is still a hand in front of an object
        for index in random.choice(len(busy), 8):
            shaded = ImageEnhance.Brightness(image).enhance(random.uniform(0.35, 1.1))
            yield [on_background(shaded, load_rgb(busy[index]), tilt=180)]
        return
    rgb = load_rgb(sample.path)
    if sample.annotation.affordances:
        yield [rgb, np.ascontiguousarray(rgb[:, ::-1])]
    else:
        turn = sample.annotation.category in ("hand", "")
        yield from ([rgb], [part_of(rgb, turn)], [part_of(rgb, turn)])


def credited(folder: Path) -> list[Sample]:
    credits = {
        row["image"]: f"{row['author']}; {row['licence']}"
        for row in read_table(folder / "sources.csv", ("image", "author", "licence"))
    }
    return [
        Sample(
            sample.path,
            replace(sample.annotation, credit=credits.get(sample.annotation.source, RENDER_CREDIT)),
        )
        for sample in load_dataset(folder / "starter.csv")
    ]


def shipped_extras() -> list[tuple[Annotation, Floats]]:
    with store.reading(store.STARTER) as file:
        bank = file.bank()
    rows = zip(bank.annotations, bank.features, strict=True)
    return [(row, features) for row, features in rows if row.source.startswith(EXTRA)]


def fit_probes(bank: Bank, blanks: Floats) -> Floats:
    objects = bank.features[[bool(row.affordances) for row in bank.annotations]]
    probes = []
    for categories in PROBES:
        members = bank.features[
            [not row.affordances and row.category in categories for row in bank.annotations]
        ]
        if categories == ("",):
            members = np.vstack([members, blanks])
        model = LogisticRegression(C=10, class_weight="balanced", max_iter=1000)
        model.fit(unit(np.vstack([objects, members])), [0] * len(objects) + [1] * len(members))
        probes.append([*model.coef_[0], *model.intercept_])
    return np.array(probes, np.float32)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("starter", type=Path, help="the folder of starter.csv and sources.csv")
    parser.add_argument("extra", type=Path, nargs="?", help="a manifest with a credit column")
    arguments = parser.parse_args()

    pictures = credited(arguments.starter)
    bare = [load_rgb(one.path) for one in pictures if not one.annotation.affordances]
    busy = [one.path for one in pictures if one.annotation.credit != RENDER_CREDIT]
    if arguments.extra:
        pictures += [
            Sample(sample.path, replace(sample.annotation, source=EXTRA + sample.annotation.source))
            for sample in load_dataset(arguments.extra)
        ]
    # fp32 lies between the int8 of the CPU and the fp16 of CUDA, and the bank serves both.
    backbone = Dinov2("cpu", precision="fp32")
    rows = [
        (sample.annotation, backbone.embed(group).mean(axis=0))
        for sample in track(pictures, "Embedding")
        for group in views(sample, bare, busy)
    ]
    if not arguments.extra:
        rows += shipped_extras()
    bank = Bank(
        backbone.identity, [row for row, _ in rows], np.array([vector for _, vector in rows])
    )
    blanks = backbone.embed(samples.blank_pictures())
    origin = np.zeros(backbone.identity.width, np.float32)
    probes, costs = fit_probes(bank, blanks), np.array([*PROBES.values()])
    space = FeatureSpace(origin, blanks, probes, costs, THRESHOLDS)
    replace(Profile.load(SHIPPED, backbone.identity), space=space).save(SHIPPED)
    save(calibrated(bank, space), store.STARTER)

    with CREDITS.open("w", newline="", encoding="utf-8") as file:
        photos = {row.source: row.credit for row in bank.annotations if row.credit != RENDER_CREDIT}
        table = [("picture", "credit"), ("renders/*", RENDER_CREDIT), *photos.items()]
        csv.writer(file, lineterminator="\n").writerows(table)


if __name__ == "__main__":
    main()
