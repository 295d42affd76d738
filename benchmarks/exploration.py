"""Suggestions, and how far a registration reaches: `python benchmarks/exploration.py DATA`."""

import sys
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from build_starter import on_background

from afford_ros.arrays import Bools, Ints
from afford_ros.backbones.dinov2 import Dinov2
from afford_ros.backbones.profile import profile_for
from afford_ros.bank import store
from afford_ros.bank.contents import Bank
from afford_ros.config import DEFAULTS
from afford_ros.descriptions import Description, describe, stacked
from afford_ros.evaluation.experiment import Plan, fit
from afford_ros.evaluation.features import Embedded, embed_samples
from afford_ros.io.datasets import load_dataset
from afford_ros.io.images import load_rgb, open_image
from afford_ros.methods.base import Examples
from afford_ros.methods.decision import ACCEPTED
from afford_ros.methods.fitting import fit_method
from afford_ros.methods.registrations import Registrations
from afford_ros.methods.similarity import Similarity
from afford_ros.methods.space import FeatureSpace


def suggestions(bank: Bank, test: Embedded, space: FeatureSpace) -> None:
    """Hide each label from each category in turn, while other categories keep it."""
    categories = np.array([sample.annotation.category for sample in test.samples])
    ours = by_frequency = cases = 0
    for category, hidden in sorted(
        {(row.category, label) for row in bank.annotations for label in row.affordances}
    ):
        rows = [
            replace(row, affordances=tuple(set(row.affordances) - {hidden}))
            if row.category == category
            else row
            for row in bank.annotations
        ]
        own = next(row.affordances for row in rows if row.category == category)
        counts = Counter(label for row in rows for label in row.affordances)
        if not own or hidden not in counts:
            continue
        frequent = [label for label, _ in counts.most_common() if label not in own][:3]
        decide = fit(replace(bank, annotations=rows), space, "mcm")
        for decision in decide(test[np.flatnonzero(categories == category)].descriptions()):
            ranked = decision.ranked(DEFAULTS.min_candidate_score)
            listed = ranked[: sum(one.score >= ACCEPTED for one in ranked) + DEFAULTS.candidates]
            ours += hidden in [one.label for one in listed if one.label not in own][:3]
            by_frequency += hidden in frequent
            cases += 1
    print(
        f"hidden label among the top three, {cases} cases: {ours / cases:.1%}; by frequency "
        f"{by_frequency / cases:.1%}"
    )


def reach(
    bank: Bank,
    views: Sequence[Description],
    objects: Ints,
    kinds: Ints,
    space: FeatureSpace,
    title: str,
) -> None:
    """Register views of each object under a new label, or refute one that all things have."""
    method, random = fit_method(bank.examples(), space, DEFAULTS), np.random.default_rng(0)
    features, colours = stacked(views)
    evidence, similarity = method.weigh(features), Similarity(space, DEFAULTS.similarity)
    evidence = replace(
        evidence,
        labels=(*evidence.labels, "old"),
        logits=np.pad(evidence.logits, ((0, 0), (0, 1)), constant_values=5),
        angles=np.pad(evidence.angles, ((0, 0), (0, 1))),
    )

    def changed(rows: Ints, refuted: bool) -> Bools:
        flags = np.ones((len(rows), 1), bool)
        examples = Examples(
            features[rows],
            ("old" if refuted else "new",),
            (flags & (not refuted)).astype(np.float32),
        )
        registered = Registrations(rows, examples, flags & refuted, colours[rows], similarity)
        known = replace(evidence, familiarity=np.ones(len(views))) if refuted else evidence
        after, _ = registered.amend(known, features, colours, own=())
        return np.asarray((after.logits[:, -1] >= 0) != refuted)

    print(title)
    for count, refuted in (1, False), (3, False), (1, True):
        shares = []
        for number in np.unique(objects):
            own = np.flatnonzero(objects == number)
            if len(own) > count:
                hit = changed(rows := random.choice(own, count, replace=False), refuted)
                kin = (kinds == kinds[own[0]]) & (objects != number)
                shares.append(
                    [
                        hit[np.setdiff1d(own, rows)].mean(),
                        hit[kin].mean() if kin.any() else np.nan,
                        hit[kinds != kinds[own[0]]].mean(),
                    ]
                )
        same, siblings, others = np.ma.masked_invalid(shares).mean(axis=0).filled(np.nan)
        what = f"{count} {'refuted' if refuted else 'registered'}"
        print(
            f"  {what}: its other views {same:.1%}, its kind {siblings:.1%}, other categories "
            f"{others:.2%}"
        )


def main(data: Path) -> None:
    backbone, progress = Dinov2("cpu"), Plan().progress
    space = profile_for(backbone).space
    catalogue, camera = (
        embed_samples(load_dataset(data / f"office/{name}.csv"), backbone, progress)
        for name in ("catalogue", "camera")
    )
    suggestions(catalogue.as_bank(backbone), camera, space)

    with store.reading(store.STARTER) as file:
        starter = file.bank()
    kept = [
        row for row, one in enumerate(starter.annotations) if not one.source.startswith("renders/")
    ]
    photos = Bank(
        starter.identity, [starter.annotations[row] for row in kept], starter.features[kept]
    )
    samples = load_dataset(data / "starter/starter.csv")
    tables = [load_rgb(sample.path) for sample in samples if not sample.annotation.affordances]
    renders = [sample for sample in samples if sample.annotation.instance]
    objects, kinds = (
        np.unique([getattr(one.annotation, name) for one in renders], return_inverse=True)[1]
        for name in ("instance", "category")
    )
    for title, table_of in (
        ("one table for each object", objects),
        ("another table in each view", np.arange(len(objects))),
    ):
        crops = [
            on_background(open_image(one.path), tables[n % len(tables)])
            for one, n in zip(renders, table_of, strict=True)
        ]
        views = describe(backbone, crops)
        reach(photos, views, objects, kinds, space, f"64 rendered objects, {title}")
    kinds = np.unique(
        [sample.annotation.category for sample in camera.samples], return_inverse=True
    )[1]
    reach(
        starter,
        camera.descriptions(),
        kinds,
        kinds,
        space,
        "office camera, each whole category as one object",
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
