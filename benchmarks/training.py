"""The second paper's Table 1: `python benchmarks/training.py DATA [RUNS]`.

The runs are kept in the folder RUNS if it is given, and are then resumed.
"""

import sys
import tempfile
from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np
import torch

from afford_ros.arrays import sigmoid
from afford_ros.backbones.dinov2 import Dinov2
from afford_ros.backbones.profile import profile_for
from afford_ros.bank.contents import truth_of
from afford_ros.evaluation.experiment import Plan, fit
from afford_ros.evaluation.features import embed_samples
from afford_ros.io.datasets import Sample
from afford_ros.learning.answers import label_pictures, tally, write_manifest
from afford_ros.learning.measures import measure
from afford_ros.learning.parts import PARTS, TRAIN, draw_parts
from afford_ros.learning.recipe import Recipe
from afford_ros.learning.training import Job, train
from afford_ros.learning.wordnet import WordNet

SEEDS = (0, 1, 2)
SETTINGS: dict[str, Any] = {"size": 96, "epochs": 8, "precision": "bf16"}
COLUMNS = [(part, "accuracy") for part in PARTS] + [("test", "map")]


def mcm(samples: list[Sample], parts: list[str]) -> dict[str, Any]:
    """The training part is the bank. Labels are ranked without the gate for unknown things."""
    backbone = Dinov2("cpu")
    data = embed_samples(samples, backbone, Plan().progress)
    held = {part: data[np.flatnonzero(np.array(parts) == part)] for part in PARTS}
    decide = fit(held[TRAIN].as_bank(backbone), profile_for(backbone).space, "mcm")
    labels = sorted({label for sample in samples for label in sample.annotation.affordances})
    figures = {}
    for part, pictures in held.items():
        decisions = decide(pictures.descriptions())
        scores = np.zeros((len(pictures.samples), len(labels)))
        columns = [labels.index(label) for label in decisions[0].labels]
        scores[:, columns] = sigmoid(np.array([one.logits for one in decisions]))
        truth = truth_of([sample.annotation for sample in pictures.samples], labels)
        figures[part] = measure(labels, scores, truth)
    return figures


def main(data: Path, runs: Path) -> None:
    torch.set_num_threads(1)
    samples = label_pictures(tally(data / "verbs/responses.csv", WordNet()), data / "verbs/images")
    table: dict[str, list[dict[str, Any]]] = defaultdict(list, {"most frequent labels": []})
    for seed in SEEDS:
        drawn, manifest = draw_parts(samples, seed), runs / f"split-{seed}.csv"
        parts = [drawn[sample.annotation.category] for sample in samples]
        write_manifest(manifest, samples, parts)
        print(f"Split {seed}:", *(f"{part} {parts.count(part)}" for part in PARTS), flush=True)
        for oversample in False, True:
            for scratch in False, True:
                settings = SETTINGS.copy()
                settings.update(seed=seed, scratch=scratch, oversample=oversample)
                kind = Recipe(**settings).kind
                folder = runs / f"{kind.replace(' ', '-')}-{seed}"
                report = train(Job(manifest, folder, settings, resume=True, device="cpu"))
                assert report
                table[kind].append(report)
                print(f"  {kind}: epoch {report['best_epoch']} is best", flush=True)
        baseline = {part: table[kind][-1][part]["baseline"] for part in PARTS}
        table["most frequent labels"].append(baseline)
        table["MCM on DINOv2-S"].append(mcm(samples, parts))

    print("Percent, mean ± standard deviation:", *(" ".join(column) for column in COLUMNS), sep="|")
    for name, reports in table.items():
        cells = [[100 * report[part][figure] for report in reports] for part, figure in COLUMNS]
        means = (f"{np.mean(cell):.1f} ± {np.std(cell, ddof=1):.1f}" for cell in cells)
        each = ", ".join(f"{100 * report['test']['accuracy']:.1f}" for report in reports)
        print("", name, *means, each, "", sep=" | ")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch_folder:
        main(Path(sys.argv[1]), Path(sys.argv[2] if sys.argv[2:] else scratch_folder))
