"""afford bank ..."""

from pathlib import Path
from typing import Annotated

import typer

from afford_ros.cli import common
from afford_ros.errors import AffordError
from afford_ros.io.files import refuse_overwriting

app = typer.Typer(help="Build, inspect and change banks and explored files.", no_args_is_help=True)
Target = Annotated[Path, common.file_option("--bank", help="The file to change.")]
Named = Annotated[Path | None, common.file_argument("[BANK]", "The same as --bank.")]
BackboneName = Annotated[
    str | None, typer.Option(help="An exported name or an ONNX file. Default: dinov2-s.")
]


@app.command()
def build(
    dataset: common.Dataset,
    output: Annotated[Path, common.file_option("--output", "-o", help="The bank to write.")],
    backbone: BackboneName = None,
    table: common.DatasetTable = None,
    device: common.Device = "auto",
    json: common.Json = False,
) -> None:
    """Make a bank from labelled pictures."""
    from afford_ros.backbones import DEFAULT, load_backbone
    from afford_ros.backbones.profile import profile_for
    from afford_ros.bank.build import calibrated, check_replaceable, save
    from afford_ros.evaluation.features import embed_samples
    from afford_ros.io.datasets import load_dataset

    check_replaceable(output)
    samples = load_dataset(dataset, table)
    if not any(sample.annotation.affordances for sample in samples):
        raise AffordError(f"no picture of {dataset} has a label")
    network = load_backbone(backbone or DEFAULT, device)
    bank = embed_samples(samples, network, common.progress).as_bank(network)
    bank = calibrated(bank, profile_for(network).space)
    check_replaceable(output)  # again: a node may have registered into it meanwhile
    save(bank, output)
    if left_out := len(samples) - len(bank.annotations):
        common.note(f"warning: {left_out} of {len(samples)} pictures were left out")
    info(output, json=json)


@app.command()
def info(named: Named = None, bank: common.BankFile = None, json: common.Json = False) -> None:
    """Describe a bank."""
    from afford_ros.bank.summary import describe

    facts = describe(named or bank)
    if json:
        common.say_json(facts)
        return
    labels = facts.pop("labels")
    for name, value in facts.items():
        common.say(f"{name.replace('_', ' ')}: {value}")
    common.say_table(("label", "examples"), labels.items())


@app.command()
def add(
    images: Annotated[list[Path], common.file_argument("IMAGE...", "Each is used whole.")],
    bank: Target,
    label: Annotated[
        list[str] | None, typer.Option(help="What worked. Repeat it for several.")
    ] = None,
    refuted: Annotated[
        list[str] | None, typer.Option(help="What failed. Repeat it for several.")
    ] = None,
    backbone: BackboneName = None,
    device: common.Device = "auto",
    json: common.Json = False,
) -> None:
    """Register pictures, as the node's service does. A missing file is created."""
    from afford_ros.bank import edit
    from afford_ros.io.images import load_rgb
    from afford_ros.scene.finder import Finder

    worked, failed = edit.check_labels(label or [], refuted or [])
    network = edit.backbone_to_add_with(bank, backbone, device)
    finder, registrations = Finder(network), []
    for image in images:
        new = edit.make_registration(network, rgb := load_rgb(image), worked, failed, str(image))
        finder.require_object(rgb, new.registration.features, str(image))
        registrations.append(new)
    ids = edit.register(bank, network.identity, registrations)
    if json:
        common.say_json({"example_ids": ids})
    else:
        common.say_table(("id", "picture"), zip(ids, images, strict=True))


@app.command("list")
def list_examples(
    named: Named = None,
    bank: common.BankFile = None,
    sheet: Annotated[
        Path | None, common.file_option(help="Save a contact sheet of the registrations.")
    ] = None,
    json: common.Json = False,
) -> None:
    """List a bank's examples and registrations."""
    from afford_ros.bank.store import bank_path
    from afford_ros.bank.summary import contact_sheet, entries
    from afford_ros.io.images import save_rgb

    if sheet:
        refuse_overwriting([bank_path(named or bank)], [sheet])
        save_rgb(sheet, contact_sheet(named or bank))
    rows = entries(named or bank)
    if json:
        common.say_json(rows)
    else:
        common.say_table(
            ("id", "labels", "refuted", "source", "registered"),
            (
                (
                    r["id"],
                    " ".join(r["labels"]),
                    " ".join(r["refuted"]),
                    r["source"],
                    r["registered"] or "",
                )
                for r in rows
            ),
        )


@app.command()
def remove(
    ids: Annotated[list[int], typer.Argument(metavar="ID...", show_default=False)],
    bank: Target,
    json: common.Json = False,
) -> None:
    """Remove examples or registrations by id: all of them, or none."""
    from afford_ros.bank import edit

    edit.remove(bank, ids)
    if json:
        common.say_json({"removed": ids})
    else:
        common.say(f"removed {len(set(ids))} from {bank}")


@app.command()
def merge(
    sources: Annotated[list[Path], common.file_argument("BANK...", "They stay as they are.")],
    bank: Annotated[
        Path, common.file_option("--bank", "--output", "-o", help="The file to add to.")
    ],
    json: common.Json = False,
) -> None:
    """Add to one file what it lacks of others. A missing file is created."""
    from afford_ros.bank import edit

    added = sum(edit.merge(bank, source) for source in sources)
    if json:
        common.say_json({"added": added})
    else:
        common.say(f"added {added} to {bank}")


@app.command()
def explore(
    named: Named = None,
    bank: common.BankFile = None,
    limit: Annotated[int, typer.Option(min=1, help="List at most so many.")] = 30,
    json: common.Json = False,
) -> None:
    """List examples that probably lack a label."""
    from afford_ros.evaluation.exploration import missing_labels

    rows = missing_labels(named or bank, limit)
    if json:
        common.say_json([vars(row) for row in rows])
    else:
        common.say_table(
            ("id", "source", "label", "score"),
            ((r.id, r.source, r.label, f"{r.score:.2f}") for r in rows),
        )
