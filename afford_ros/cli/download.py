"""afford download"""

import shutil
from pathlib import Path
from typing import Annotated

from afford_ros.cli import common
from afford_ros.io.files import replacing


def download(
    folder: Annotated[
        Path | None, common.file_argument("[FOLDER]", "Copy the weights here.")
    ] = None,
) -> None:
    """Fetch the default backbone's weights, into the cache or for a robot that is never online."""
    from afford_ros.backbones.weights import FILE, find_weights

    weights = find_weights()
    if folder and (folder / FILE).resolve() != weights.resolve():
        with replacing(folder / FILE) as draft:
            shutil.copyfile(weights, draft)
    common.say(str(folder / FILE if folder else weights))
