"""Compute the finder's directions from the starter pictures, in closed form.

python tools/fit_directions.py DATA_DIR/starter
"""

import argparse
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import scipy.linalg
from collage import card, collage
from threadpoolctl import threadpool_limits

from afford_ros.arrays import Floats, Ints, Pixels, unit
from afford_ros.backbones.dinov2 import Dinov2
from afford_ros.backbones.profile import SHIPPED, Profile
from afford_ros.io.images import load_rgb, open_image
from afford_ros.scene.patches import PATCH

_COLLAGES = 1200
_SIZES = ((32 * PATCH, 24 * PATCH), (37 * PATCH, 21 * PATCH), (28 * PATCH, 28 * PATCH))
_IDENTITY_WIDTH = 64
_NEAR = 5
"""Patches of different objects are compared up to this many patches apart."""


def fit_directions(examples: Iterable[tuple[Floats, Ints]]) -> Floats:
    """From tokens (rows, columns, d) and the object at each pixel, the (d + 1, 70) directions.

    Coverage and the way inward are ridge regressions, and identity is Fisher's discriminant.
    """
    sums = _moments(*next(examples := iter(examples)))
    for example in examples:
        for name, moment in _moments(*example).items():
            sums[name] += moment
    coverage = _ridge(sums["all"], sums["coverage"], 2e-4)
    inward = _ridge(sums["objects"], sums["inward"], 1e-4)
    within, between = (sums[name] / np.trace(sums[name]) for name in ("within", "between"))
    noise = within + 0.3 * np.eye(len(within)) / len(within)
    identity = scipy.linalg.eigh(between, noise)[1][:, : -_IDENTITY_WIDTH - 1 : -1]
    mean = sums["objects"][-1, :-1] / sums["objects"][-1, -1]
    return np.column_stack([coverage, inward, np.vstack([identity, -mean @ identity])])


def _moments(tokens: Floats, labels: Ints) -> dict[str, Floats]:
    """One picture's share of the sums of products that the directions are solved from."""
    rows, columns, width = tokens.shape
    features = np.column_stack([unit(tokens).reshape(-1, width), np.ones(rows * columns)])
    quarters = labels.reshape(rows, 2, PATCH // 2, columns, 2, PATCH // 2)
    quarters = quarters.transpose(0, 3, 1, 4, 2, 5).reshape(rows * columns, 4, -1)
    shares = np.stack([(quarters == label).mean(axis=2) for label in range(labels.max() + 1)])
    shares[0] = 0
    whole = shares.mean(axis=2)
    # A thin object covers no patch fully, and would read as faint unless scaled up.
    gains = 1 / np.maximum(whole.max(axis=1), 0.3)
    coverage = np.minimum(np.tensordot(gains, shares, 1), 1.3)

    inside = np.flatnonzero(whole.max(axis=0) > 0.6)
    owners, members = whole.argmax(axis=0)[inside], features[inside]
    places = np.column_stack([inside % columns, inside // columns])
    same = owners[:, None] == owners
    near = np.linalg.norm(places[:, None] - places, axis=2) < _NEAR
    sizes = np.sqrt(same.sum(axis=1, keepdims=True))
    inward = (same @ places / sizes**2 - places) / sizes
    return {
        "all": features.T @ features,
        "coverage": features.T @ coverage,
        "objects": (members / sizes).T @ members,
        "inward": (members / sizes).T @ inward,
        "within": _scatter(members[:, :-1], same / sizes**3),
        "between": _scatter(members[:, :-1], 1.0 * (near & ~same)),
    }


def _scatter(vectors: Floats, weights: Floats) -> Floats:
    """The sum over pairs of each difference's outer product, by symmetric (n, n) weights."""
    return vectors.T @ (np.diag(weights.sum(axis=1)) - weights) @ vectors


def _ridge(gram: Floats, products: Floats, penalty: float) -> Floats:
    """The last feature is the constant 1, which goes unpenalised."""
    penalties = np.append(np.full(len(gram) - 1, penalty * gram[-1, -1]), 0)
    return np.linalg.solve(gram + np.diag(penalties), products)


def _collages(starter: Path) -> Iterator[tuple[Pixels, Ints]]:
    rng = np.random.default_rng(0)
    photos = sorted(starter.glob("photos/*/*"))
    backgrounds = [load_rgb(path) for path in photos if path.parent.name == "background"]
    prints = [load_rgb(path) for path in photos[::3] if path.parent.name != "background"]
    renders = sorted(starter.glob("renders/*/*"))
    cutouts = [np.asarray(open_image(path).convert("RGBA")) for path in renders]
    cutouts += [card(photo, rng) for photo in prints]
    for index in range(_COLLAGES):
        yield collage(cutouts, backgrounds, _SIZES[index % len(_SIZES)], rng)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("starter", type=Path, help="the folder with renders/ and photos/")
    starter = parser.parse_args().starter
    if not (any(starter.glob("renders/*/*")) and any(starter.glob("photos/background/*"))):
        parser.error(f"{starter} has no pictures in renders/ or none in photos/background/")
    backbone = Dinov2("cpu")
    threadpool_limits(1, "blas")
    examples = ((backbone.patch_tokens(rgb), labels) for rgb, labels in _collages(starter))
    directions = fit_directions(examples).astype(np.float16, order="C")
    replace(Profile.load(SHIPPED, backbone.identity), finder=directions).save(SHIPPED)


if __name__ == "__main__":
    main()
