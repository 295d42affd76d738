"""The page that `afford replay --report` writes."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from afford_ros.evaluation.pages import figure_address, picture_address, write_page
from afford_ros.evaluation.replay.answers import Answer
from afford_ros.evaluation.replay.scoring import Scorer, WrongFrame
from afford_ros.io.overlay import draw_overlay
from afford_ros.objects import LabelledObject

MAX_OBJECTS, MAX_SPANS = 100, 300
"""In the timeline, and in each of its rows."""


@dataclass
class _Lane:
    picture: str
    frames: int = 0
    spans: dict[str, list[list[float]]] = field(default_factory=dict)
    """Start and end times by label. The empty label is the object's presence."""


class Timeline:
    """When each object was seen and had each label. Beyond the limit, the briefest give way."""

    def __init__(self) -> None:
        self.lanes: dict[int, _Lane] = {}
        self.start = self.end = self.step = 0.0
        self.omitted = 0
        self.first: Answer | None = None

    def add(self, answer: Answer) -> None:
        if answer.objects is None:
            return
        now = answer.frame.time
        if self.first is None:
            self.first, self.start, self.end = answer, now, now
        for found in answer.objects:
            lane = self.lanes.get(found.id) or self._open(found, answer)
            lane.frames += 1
            for label in "", *found.labels:
                spans = lane.spans.setdefault(label, [])
                if spans and (spans[-1][1] == self.end or len(spans) >= MAX_SPANS):
                    spans[-1][1] = now
                else:
                    spans.append([now, now])
        self.step, self.end = now - self.end or self.step, now

    def _open(self, found: LabelledObject, answer: Answer) -> _Lane:
        if len(self.lanes) >= MAX_OBJECTS:
            del self.lanes[
                min(
                    self.lanes,
                    key=lambda n: (
                        self.lanes[n].spans[""][-1][1] >= self.end,
                        self.lanes[n].frames,
                    ),
                )
            ]
            self.omitted += 1
        x, y, width, height = found.box
        rgb = answer.picture()
        part = None if rgb is None else rgb[y : y + height, x : x + width]
        self.lanes[found.id] = _Lane(
            picture_address(part, 72) if part is not None and part.size else ""
        )
        return self.lanes[found.id]


def write_report(path: Path, figures: dict[str, Any], scorer: Scorer, timeline: Timeline) -> None:
    write_page(
        path,
        "replay.html",
        title=f"Replay of {figures['bag']}",
        figures=figures,
        timeline=timeline,
        length=timeline.end - timeline.start + timeline.step or 1,
        first=_overlay(timeline.first) if timeline.first else "",
        worst=[_describe(wrong) for wrong in scorer.worst],
        latency=_histogram(scorer) if scorer.latencies else "",
    )


def _overlay(answer: Answer) -> str:
    rgb = answer.picture()
    return "" if rgb is None else picture_address(draw_overlay(rgb, answer.objects or ()), 640)


def _describe(wrong: WrongFrame) -> dict[str, Any]:
    extra, missed = list[str](), list[str]()
    for objects, true in wrong.pairs:
        said = {label for found in objects for label in found.labels}
        whose = _whose(objects) if true.box else ""
        extra += [label + whose for label in sorted(said - {*true.affordances, *true.uncertain})]
        missed += [label + whose for label in sorted(set(true.affordances) - said)]
    name = f"{wrong.answer.frame.time:.2f} s, mistakes: {wrong.mistakes}"
    return {
        "name": name,
        "address": _overlay(wrong.answer),
        "correct": [],
        "extra": extra,
        "missed": missed,
    }


def _whose(objects: Sequence[LabelledObject]) -> str:
    return f" (id {objects[0].id})" if objects else " (object not found)"


def _histogram(scorer: Scorer) -> str:
    values, counts = np.array(list(scorer.latencies.items())).T
    figure = Figure(figsize=(7, 2.4), layout="constrained")
    axes = figure.add_subplot(xscale="log", xlabel="milliseconds", ylabel="frames")
    axes.hist(
        values, np.geomspace(values.min() * 0.8, values.max() * 1.2, 40).tolist(), weights=counts
    )
    return figure_address(figure)
