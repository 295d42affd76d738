"""A training run, from a data set to its checkpoints and report."""

import hashlib
import logging
from collections.abc import Callable
from contextlib import closing
from dataclasses import asdict, dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch

from afford_ros.arrays import Floats, Ints
from afford_ros.bank.contents import truth_of
from afford_ros.errors import AffordError
from afford_ros.evaluation.features import Progress
from afford_ros.io.datasets import dataset_files, load_dataset
from afford_ros.io.files import refuse_overwriting
from afford_ros.learning import measures
from afford_ros.learning.classifier import Classifier, read_trained, starting_network
from afford_ros.learning.models import features_of
from afford_ros.learning.names import BEST, run_files
from afford_ros.learning.oversampling import oversample
from afford_ros.learning.parts import PARTS, TRAIN, VALIDATION, group_of, parts_for
from afford_ros.learning.pictures import Pictures
from afford_ros.learning.recipe import Recipe
from afford_ros.learning.run_folder import RunFolder, resumed_recipe
from afford_ros.learning.trainer import Trainer
from afford_ros.learning.world import World, joined
from afford_ros.methods.base import YES

_log = logging.getLogger(__name__)


def _silent(items: Any, total: int, title: str) -> Any:
    return items


@dataclass(frozen=True)
class Job:
    dataset: Path
    folder: Path
    settings: dict[str, Any] = field(default_factory=dict)
    """Fields of a Recipe. The rest are its defaults, or a resumed run's own."""
    table: Path | None = None
    resume: bool = False
    overwrite: bool = False
    device: str = "auto"
    progress: Progress = _silent
    on_epoch: Callable[[dict[str, Any]], None] = lambda figures: None


def train(job: Job) -> dict[str, Any] | None:
    """Returns the report. Under torchrun, the processes after the first get None."""
    with joined(job.device) as world, closing(RunFolder(job.folder)) as folder:
        last = world.first_does(lambda: folder.claim(job.resume, job.overwrite))
        recipe = resumed_recipe(last, job.settings) if last else Recipe(**job.settings)
        try:
            report = _Run(job, recipe, world, folder).complete(last)
        except torch.OutOfMemoryError:
            raise AffordError("the GPU is out of memory; lower --batch or --size") from None
        world.first_does(lambda: folder.save_report(report))
        return None if world.rank else report


class _Run:
    def __init__(self, job: Job, recipe: Recipe, world: World, folder: RunFolder) -> None:
        self.job, self.recipe, self.world, self.folder = job, recipe, world, folder
        self.progress = _silent if world.rank else job.progress
        samples = load_dataset(job.dataset, job.table)
        inputs = [*dataset_files(job.dataset, job.table, samples)]
        inputs += [Path(recipe.checkpoint)] if recipe.checkpoint else []
        refuse_overwriting(inputs, run_files(job.folder))
        parts = parts_for(job.dataset, samples, recipe.seed)
        network = starting_network(recipe)
        width = features_of(network, [np.zeros((8, 8, 3), np.uint8)]).shape[1]
        pictures = Pictures(samples, network.preprocessing, self.progress)
        annotations = [sample.annotation for sample in pictures.samples]
        self.labels = sorted({label for row in annotations for label in row.affordances})
        self.truth = truth_of(annotations, self.labels)
        self.groups = np.array([group_of(row) for row in annotations])
        part_of = np.array([parts[group] for group in self.groups])
        self.rows = {part: np.flatnonzero(part_of == part) for part in PARTS}
        self.shown = self._training_rows()
        self.fingerprint = hashlib.sha256(
            f"{pictures.digest} {self.labels}".encode() + self.truth.tobytes() + part_of.tobytes()
        ).hexdigest()
        dataset, table = (str(path.resolve()) if path else "" for path in (job.dataset, job.table))
        head = _head(width, measures.frequencies(self.truth[self.shown]))
        self.classifier = Classifier(network, head, self.labels, recipe, dataset, table, parts)
        self.trainer = Trainer(self.classifier, pictures, self.truth, world)

    def _training_rows(self) -> Ints:
        for part, rows in self.rows.items():
            if not (self.truth[rows] == YES).any():
                raise AffordError(f"the {part} part has no readable picture with a label")
        rows = self.rows[TRAIN]
        has = self.truth[rows] == YES
        if unseen := np.array(self.labels)[~has.any(axis=0)].tolist():
            _log.warning("no training picture has these labels: %s", ", ".join(unseen))
        if self.recipe.oversample:
            return rows[oversample(has, self.recipe.growth, self.recipe.seed)]
        return rows

    def complete(self, last: dict[str, Any] | None) -> dict[str, Any]:
        history = self._resume(last) if last else []
        for epoch in range(len(history) + 1, self.recipe.epochs + 1):
            loss = self.trainer.epoch(epoch, self.shown, self.progress)
            history.append({"epoch": epoch, "loss": loss} | self._measure(VALIDATION))
            self.world.first_does(partial(self._save, history))
            if not self.world.rank:
                self.job.on_epoch(history[-1])
        best = self.folder.path / BEST
        self.trainer.load_weights(self.world.first_does(lambda: read_trained(best)))
        return {
            "checkpoint": str(best),
            "recipe": asdict(self.recipe),
            "device": self.world.device.type,
            "precision": str(self.trainer.number_type).removeprefix("torch."),
            "processes": self.world.size,
            "labels": self.labels,
            "copies": len(self.shown) - len(self.rows[TRAIN]),
            "best_epoch": _best_epoch(history),
            "definition": measures.DEFINITION,
            **{part: self._report(part) for part in self.progress(PARTS, len(PARTS), "Scoring")},
            "history": history,
        }

    def _resume(self, last: dict[str, Any]) -> list[dict[str, Any]]:
        if last["fingerprint"] != self.fingerprint:
            raise AffordError(
                f"cannot resume: the pictures, labels or split of {self.job.dataset} "
                "are not those that the run was started with"
            )
        self.trainer.restore(last)
        history: list[dict[str, Any]] = last["history"]
        if _best_epoch(history) == len(history):  # it may have stopped between the two files
            self.world.first_does(lambda: self._save(history))
        return history

    def _save(self, history: list[dict[str, Any]]) -> None:
        weights = self.classifier.contents()
        state = self.trainer.state() | {"history": history, "fingerprint": self.fingerprint}
        is_best = _best_epoch(history) == len(history)
        self.folder.save_epoch(weights | state, weights if is_best else None)

    def _measure(self, part: str) -> dict[str, float]:
        rows = self.rows[part]
        return measures.measure(self.labels, self.trainer.scores(rows), self.truth[rows])

    def _report(self, part: str) -> dict[str, Any]:
        rows = self.rows[part]
        commonest = np.tile(measures.frequencies(self.truth[self.rows[TRAIN]]), (len(rows), 1))
        return self._measure(part) | {
            "images": len(rows),
            "categories": len(set(self.groups[rows])),
            "baseline": measures.measure(self.labels, commonest, self.truth[rows]),
        }


def _best_epoch(history: list[dict[str, Any]]) -> int:
    return int(max(history, key=lambda row: (row["accuracy"], row["map"]))["epoch"])


def _head(width: int, frequencies: Floats) -> Any:
    """An output layer that starts near the labels' frequencies, so no epoch goes on those."""
    head = torch.nn.Linear(width, len(frequencies))
    with torch.no_grad():
        head.bias.copy_(torch.from_numpy(frequencies).logit(eps=1e-3))
    return head
