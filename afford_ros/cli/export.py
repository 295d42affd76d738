"""afford export"""

from pathlib import Path
from typing import Annotated

import typer

from afford_ros.cli import common
from afford_ros.errors import AffordError
from afford_ros.io.files import refuse_overwriting


def export(
    model: Annotated[
        str,
        typer.Argument(
            help="A checkpoint or run folder of `afford train`; or a short name such as resnet-18, "
            "timm:NAME or torchvision:NAME.",
            show_default=False,
        ),
    ],
    output: Annotated[
        Path | None,
        common.file_option("--output", "-o", help="Default: where --backbone finds it by name."),
    ] = None,
    checkpoint: Annotated[
        Path | None, common.file_option(help="Your weights for that architecture, as a state dict.")
    ] = None,
    size: Annotated[
        int, typer.Option(min=0, max=2048, help="The input's side. 0 is the model's own.")
    ] = 0,
    random_weights: Annotated[
        bool,
        typer.Option("--random-weights", help="Download nothing; only checks the architecture."),
    ] = False,
    json: common.Json = False,
) -> None:
    """Turn a PyTorch model into a backbone, and check it against PyTorch."""
    from afford_ros.backbones import exported_path
    from afford_ros.learning.names import as_checkpoint, files_with, run_name

    with common.needing_torch():
        from afford_ros.learning.classifier import load_classifier
        from afford_ros.learning.export import export
        from afford_ros.learning.models import load_network

    if trained := as_checkpoint(model):
        if checkpoint or size or random_weights:
            raise AffordError(f"{trained} fixes the weights and the size; leave those options out")
        name, network = run_name(trained), load_classifier(trained).network
    else:
        name = checkpoint.stem if checkpoint else f"{model}-random" if random_weights else model
        network = load_network(model, checkpoint, not random_weights, size)
    output = output or exported_path(name)
    source = trained or checkpoint
    refuse_overwriting(files_with(source) if source else [], [output])
    width, difference = export(network, output)
    if json:
        common.say_json({"file": str(output), "width": width, "difference": difference})
    else:
        common.say(f"{output}: {width} features, within {difference:.1e} of PyTorch")
