"""The files of a training run, and how the command line names them."""

from pathlib import Path

BEST, LAST, REPORT = "best.pt", "last.pt", "report.json"


def as_checkpoint(name: str) -> Path | None:
    """The file, if `name` is a checkpoint's or a run's folder and not, say, a model's name."""
    path = Path(name).expanduser()
    if (path / BEST).is_file():
        return path / BEST
    return path if path.suffix in (".pt", ".pth", ".ckpt", ".safetensors") else None


def run_files(folder: Path) -> list[Path]:
    return [folder / name for name in (BEST, LAST, REPORT)]


def files_with(checkpoint: Path) -> list[Path]:
    """A checkpoint, and the rest of its run if it is a run's."""
    return run_files(checkpoint.parent) if checkpoint.name in (BEST, LAST) else [checkpoint]


def run_name(checkpoint: Path) -> str:
    """runs/kitchen/best.pt is kitchen, and runs/kitchen/last.pt is kitchen-last."""
    folder = checkpoint.absolute().parent.name
    return {BEST: folder, LAST: f"{folder}-last"}.get(checkpoint.name, checkpoint.stem)
