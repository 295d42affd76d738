"""The classifier that tells a crop of an object from one of a robot or a person."""

from collections.abc import Iterator, Sequence

import cv2
import numpy as np
from sklearn.linear_model import LogisticRegression

from afford_ros import kinds
from afford_ros.arrays import Bools, Floats, Ints, Pixels, unit
from afford_ros.backbones.dinov2 import Dinov2
from afford_ros.config import DEFAULTS
from afford_ros.learning.finder.examples import Example
from afford_ros.learning.finder.scenes import BACKGROUND, LAST_OBJECT, PERSON, ROBOT, Scene
from afford_ros.scene.crops import cut_out, with_margin
from afford_ros.scene.frame import Frame
from afford_ros.scene.region import Region, tight_region

OBJECTS, PARTS = 3, 2
"""Crops of each scene: of its objects, and of each of its bodies beside the whole."""
MIN_SIDE = 20
INVERSE_PENALTY = 3.0


def embedded_crops(example: Example, backbone: Dinov2) -> tuple[Floats, Ints]:
    """Features, (n, d), and places in `KINDS`, (n,), of some crops. They are kept on disk."""
    file = example.stem.with_name(f"{example.stem.name}.crops.npz")
    if not file.exists():
        scene = example.scene()
        pairs = list(_crops(scene, np.random.default_rng(int(scene.ids.sum()))))
        places = np.array([kinds.KINDS.index(kind) for _, kind in pairs], int)
        np.savez(file, features=backbone.embed([crop for crop, _ in pairs]), places=places)
    with np.load(file) as stored:
        return stored["features"], stored["places"]


def fit_kinds(embedded: Sequence[tuple[Floats, Ints]]) -> Floats:
    """Returns the weights of `FinderWeights.kinds`."""
    features, places = map(np.concatenate, zip(*embedded, strict=True))
    model = LogisticRegression(C=INVERSE_PENALTY, max_iter=2000).fit(unit(features), places)
    return np.column_stack([model.coef_, model.intercept_]).astype(np.float32)


def _crops(scene: Scene, random: np.random.Generator) -> Iterator[tuple[Pixels, str]]:
    """As the pipeline cuts them, or as a detector's loose box does."""

    def cut(mask: Bools, kind: str) -> Iterator[tuple[Pixels, str]]:
        region = tight_region(mask)
        if region and max(region.box[2:]) >= MIN_SIDE:
            if random.random() < 0.5:
                yield scene.rgb[with_margin(region.box, random.uniform(0, 0.2))], kind
            else:
                others = Region(Frame(scene.rgb).box, (scene.ids > 0) & (scene.ids <= PERSON))
                yield cut_out(Frame(scene.rgb), [region], [others], DEFAULTS.crops)[0], kind

    values = np.unique(scene.ids[(scene.ids > BACKGROUND) & (scene.ids <= LAST_OBJECT)])
    for value in random.permutation(values)[:OBJECTS]:
        yield from cut(scene.ids == value, kinds.OBJECT)
    for value, kind in (ROBOT, kinds.ROBOT), (PERSON, kinds.PERSON):
        if (body := scene.ids == value).mean() > 0.004:
            pieces = cv2.connectedComponents(body.view(np.uint8))[1]
            places = random.choice(np.argwhere(body), 1 + PARTS)
            yield from cut(pieces == pieces[tuple(places[0])], kind)
            for row, column in places[1:]:
                reach = np.sqrt(body.sum()) * random.uniform(0.35, 0.8, 2)
                near = np.abs(np.indices(body.shape).T - (row, column)) < reach
                yield from cut(body & near.all(axis=-1).T, kind)
    if not scene.ids.any():  # nothing at all must not count as a body
        yield scene.rgb, kinds.OBJECT
