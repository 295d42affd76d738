"""Networks that turn a crop into a vector."""

from pathlib import Path

from afford_ros.backbones import dinov2
from afford_ros.backbones.base import Backbone, Identity
from afford_ros.backbones.onnx_file import OnnxBackbone
from afford_ros.backbones.weights import file_sha256, locate_weights, models_folder
from afford_ros.errors import AffordError
from afford_ros.io.files import cache_folder

DEFAULT = dinov2.IDENTITY.name


def exported_path(name: str, models: str | Path | None = None) -> Path:
    """Where `afford export` leaves a backbone that is known by name."""
    stem = "".join(filter(str.isalnum, name.lower()))
    return (models_folder(models) or cache_folder() / "models") / f"{stem}.onnx"


def backbone_files(name: str, models: str | Path | None = None) -> list[Path]:
    """The files that `load_backbone` may read for a name."""
    return [locate_weights(models)] if name == DEFAULT else _places(name, models)


def _places(name: str, models: str | Path | None) -> list[Path]:
    return [Path(name).expanduser(), exported_path(name, models)]


def load_backbone(name: str, device: str = "auto", models: str | Path | None = None) -> Backbone:
    """`name` is the default backbone's, an ONNX file, or a name that has been exported."""
    if name == DEFAULT:
        return dinov2.Dinov2(device, models)
    for path in _places(name, models):
        if path.is_file():
            return OnnxBackbone(path.resolve(), device)
    raise AffordError(
        f"the backbone {name!r} is not {DEFAULT}, a file or an exported name"
        + ("" if name.endswith(".onnx") else f"; `afford export {name}` makes it")
    )


def backbone_for(
    identity: Identity, bank: Path, device: str = "auto", models: str | Path | None = None
) -> Backbone:
    """Load the backbone that `bank` was built with."""
    backbone = load_backbone(backbone_name(identity, bank, models), device, models)
    require_fit(identity, backbone.identity, bank)
    return backbone


def backbone_name(identity: Identity, bank: Path, models: str | Path | None = None) -> str:
    """Find a bank's backbone: beside the bank, among the models, or where it was."""
    if identity.name == DEFAULT:
        return DEFAULT
    recorded = Path(identity.name)
    places = bank.parent / recorded.name, exported_path(recorded.stem, models), recorded
    if not (found := [place for place in places if place.is_file()]):
        raise AffordError(
            f"the bank {bank} needs the backbone {identity}, which is missing; "
            f"put {recorded.name} beside the bank"
        )
    return str(min(found, key=lambda place: file_sha256(place) != identity.sha256))


def require_fit(needed: Identity, found: Identity, bank: Path) -> None:
    if not needed.matches(found):
        raise AffordError(f"the bank {bank} was built with {needed} and does not fit {found}")
