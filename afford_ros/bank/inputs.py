"""The files that using a bank reads, which no command may overwrite."""

from pathlib import Path

from afford_ros.backbones import DEFAULT, backbone_files, backbone_name
from afford_ros.backbones.profile import SHIPPED
from afford_ros.bank import store


def files_behind(bank: str | Path | None, models: str | Path | None = None) -> list[Path]:
    """A bank, by default the starter bank, with its backbone and what the finder needs."""
    path = store.bank_path(bank)
    with store.reading(path) as file:
        name = backbone_name(file.identity, path, models)
    return [path, SHIPPED, *backbone_files(DEFAULT, models), *backbone_files(name, models)]
