"""Scoring and writing a replay's answers as they come."""

import time
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from afford_ros.errors import AffordError
from afford_ros.evaluation.replay.answers import Answer
from afford_ros.evaluation.replay.outputs import Sink
from afford_ros.evaluation.replay.scoring import Scorer
from afford_ros.evaluation.replay.truth import Truth
from afford_ros.io.bags.bag import Bag


def run(
    answers: Iterable[Answer],
    bag: Bag,
    facts: dict[str, Any],
    truth: Truth | None,
    labels: Iterable[str],
    sinks: Sequence[Sink],
    report: Path | None,
) -> dict[str, Any]:
    """The figures, after `facts`. `labels` are the bank's."""
    scorer = Scorer(truth, labels)
    if report:
        from afford_ros.evaluation.replay.report import Timeline, write_report  # loads Matplotlib

        timeline = Timeline()
        sinks = [*sinks, timeline.add]
    began = time.perf_counter()
    for answer in answers:
        for sink in scorer.add, *sinks:
            sink(answer)
    figures = facts | scorer.figures()
    figures |= {"seconds": round(time.perf_counter() - began, 3), "truncated": bool(bag.damage)}
    figures["problems"] = [*bag.damage.values(), *scorer.problems]
    if not figures["frames"]:
        raise AffordError(
            "; ".join(["no frame was labelled", *figures["problems"][:1]])
            + ("" if figures["problems"] else " in that time range")
        )
    if truth and not figures["scored_frames"]:
        raise AffordError(
            "the truth covers none of the frames; its times are seconds from the first frame"
        )
    if report:
        write_report(report, figures, scorer, timeline)
    return figures
