"""afford train"""

from dataclasses import fields
from pathlib import Path
from typing import Annotated, Any

import typer

from afford_ros.cli import common
from afford_ros.learning.recipe import Recipe


def train(
    context: typer.Context,
    dataset: common.Dataset,
    output: Annotated[
        Path,
        typer.Option("--output", "-o", parser=common.path, metavar="DIR", help="The run's folder."),
    ] = Path("run"),
    model: Annotated[
        str, typer.Option(help="A short name such as resnet-50, or any timm model.")
    ] = Recipe.model,
    scratch: Annotated[bool, typer.Option("--scratch", help="Start from random weights.")] = False,
    checkpoint: Annotated[
        Path | None, common.file_option(help="Start from these weights, and download none.")
    ] = None,
    oversample: Annotated[
        bool, typer.Option("--oversample", help="Even out the labels with ML-BFO.")
    ] = False,
    growth: Annotated[
        float, typer.Option(help="The most that oversampling adds, as a share of the pictures.")
    ] = Recipe.growth,
    size: Annotated[
        int, typer.Option(help="The input's side. 0 is the model's own.")
    ] = Recipe.size,
    epochs: Annotated[int, typer.Option(help="Passes over the training part.")] = Recipe.epochs,
    batch: Annotated[int, typer.Option(help="Pictures a step, over all processes.")] = Recipe.batch,
    rate: Annotated[
        float, typer.Option(help="Adam's learning rate. 0 is 1e-4, or 1e-3 from scratch.")
    ] = Recipe.rate,
    precision: Annotated[
        str, typer.Option(help="fp32, bf16 or fp16. auto is mixed on a GPU and fp32 on the CPU.")
    ] = Recipe.precision,
    seed: Annotated[int, typer.Option(help="Also of the split, if none is given.")] = Recipe.seed,
    resume: Annotated[
        bool, typer.Option("--resume", help="Continue the folder's run, with its settings.")
    ] = False,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace the folder's run.")
    ] = False,
    table: common.DatasetTable = None,
    device: common.Device = "auto",
    json: common.Json = False,
) -> None:
    """Train a network on affordances, and test it on categories that it has not seen."""
    given = {
        setting.name: context.params[setting.name]
        for setting in fields(Recipe)
        if (source := context.get_parameter_source(setting.name)) and source.name != "DEFAULT"
    }
    if checkpoint:
        given["checkpoint"] = str(checkpoint.resolve())
    Recipe(**given)  # refuse before PyTorch loads
    with common.needing_torch():
        from afford_ros.learning import training

    job = training.Job(
        dataset, output, given, table, resume, overwrite, device, common.progress, _note_epoch
    )
    if report := training.train(job):
        (common.say_json if json else _say)(report)


def _note_epoch(row: dict[str, Any]) -> None:
    common.note(
        f"epoch {row['epoch']}: loss {row['loss']:.4f}; "
        f"validation accuracy {100 * row['accuracy']:.1f}, mAP {100 * row['map']:.1f}"
    )


def _say(report: dict[str, Any]) -> None:
    from afford_ros.learning.parts import PARTS

    common.say_table(
        ("part", "categories", "pictures", "accuracy", "baseline", "mAP", "baseline", "F1"),
        (
            (
                part,
                report[part]["categories"],
                report[part]["images"],
                *(
                    f"{100 * row[figure]:.1f}"
                    for figure in ("accuracy", "map")
                    for row in (report[part], report[part]["baseline"])
                ),
                f"{100 * report[part]['f1']:.1f}",
            )
            for part in PARTS
        ),
    )
    common.say(f"\n{report['definition']} The baseline gives all the most frequent labels.")
    common.say(
        f"Epoch {report['best_epoch']} was best on validation; "
        f"`afford export {report['checkpoint']}` makes a backbone of it."
    )
