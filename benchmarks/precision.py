"""int8 against fp32, which a GPU follows closely: `python benchmarks/precision.py DATA`."""

import sys
from pathlib import Path

import numpy as np

from afford_ros.arrays import unit
from afford_ros.backbones.dinov2 import Dinov2
from afford_ros.backbones.profile import profile_for
from afford_ros.bank import store
from afford_ros.bank.contents import truth_of
from afford_ros.evaluation.experiment import Plan, fit, scores_of
from afford_ros.evaluation.features import embed_samples
from afford_ros.evaluation.metrics import summarise
from afford_ros.io.datasets import PAPER_LABELS, load_dataset
from afford_ros.methods.decision import ACCEPTED


def main(data: Path) -> None:
    int8, fp32, progress = Dinov2("cpu"), Dinov2("cpu", precision="fp32"), Plan().progress
    camera, catalogue = (
        load_dataset(data / f"office/{name}.csv") for name in ("camera", "catalogue")
    )
    tests = [embed_samples(camera, backbone, progress) for backbone in (int8, fp32)]
    print(
        f"mean cosine {(unit(tests[0].features) * unit(tests[1].features)).sum(axis=1).mean():.4f}"
    )
    truth = truth_of([sample.annotation for sample in camera], PAPER_LABELS)
    with store.reading(store.STARTER) as file:
        banks = {
            "starter": file.bank(),
            "catalogue": embed_samples(catalogue, int8, progress).as_bank(int8),
        }
    for name, bank in banks.items():
        decide = fit(bank, profile_for(int8).space, "mcm")
        scores = np.array(
            [
                [
                    [row.get(label, 0) for label in PAPER_LABELS]
                    for row in scores_of(decide, test.descriptions())
                ]
                for test in tests
            ]
        )
        same = (scores[0] >= ACCEPTED) == (scores[1] >= ACCEPTED)
        f1 = " and ".join(
            f"{100 * summarise(PAPER_LABELS, one, truth)['f1']:.1f}" for one in scores
        )
        print(
            f"{name}: the same labels on {same.all(axis=1).mean():.1%} of pictures and "
            f"{same.mean():.2%} of decisions; F1 {f1}"
        )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
