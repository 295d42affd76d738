import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

from afford_ros import samples
from afford_ros.backbones.dinov2 import Dinov2
from afford_ros.io.images import load_depth, load_rgb, save_rgb
from afford_ros.labeler import Labeler
from afford_ros.scene.camera import Camera
from afford_ros.scene.frame import Frame

os.environ["ROS_PYTHON_CHECK_FIELDS"] = "1"
# What a command prints must not depend on the terminal that the tests were started from.
os.environ.update(COLUMNS="80", LINES="24", TERM="dumb")
for name in "FORCE_COLOR", "TTY_COMPATIBLE", "GITHUB_ACTIONS":
    os.environ.pop(name, None)
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")

LABELS = {
    "bottle": "wrap-grasp open pour",
    "bowl": "contain",
    "mug": "grasp pour",
    "scissors": "grasp cut",
    "sponge": "grasp absorb",
    "ball": "roll",
}


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory):
    """Features and exports go to a scratch folder. The hub's cache stays where it is."""
    from huggingface_hub.constants import HF_HOME

    os.environ["HF_HOME"] = HF_HOME
    os.environ["XDG_CACHE_HOME"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(scope="session")
def data():
    if not os.environ.get("AFFORD_DATA"):
        pytest.skip("AFFORD_DATA does not name the data folder")
    return Path(os.environ["AFFORD_DATA"]).resolve()


@pytest.fixture(scope="session")
def backbone():
    return Dinov2("cpu")


@pytest.fixture(scope="session")
def whole():
    return Labeler(regions="whole", device="cpu")


@pytest.fixture(scope="session")
def auto():
    return Labeler(device="cpu")


@pytest.fixture(scope="session")
def pictures():
    return samples.object_pictures()


@pytest.fixture(scope="session")
def scene():
    camera = Camera.load(samples.CAMERA)
    return [Frame(load_rgb(c), load_depth(d), camera) for c, d in samples.scene_frames()]


@pytest.fixture(scope="session")
def manifest(tmp_path_factory, pictures):
    """Six objects, with three views of each."""
    folder = tmp_path_factory.mktemp("dataset")
    lines = ["image,category,instance,affordances"]
    for name, rgb in pictures.items():
        for view, picture in enumerate([rgb, rgb[:, ::-1], rgb[4:, 6:]]):
            save_rgb(folder / name / f"{view}.png", picture.copy())
            lines.append(f"{name}/{view}.png,{name},{name}-{view % 2},{LABELS[name]}")
    (folder / "manifest.csv").write_text("\n".join(lines))
    return folder / "manifest.csv"


@pytest.fixture(scope="session")
def small_bank(manifest, afford):
    afford("bank", "build", manifest, "-o", manifest.with_name("small.bank"))
    return manifest.with_name("small.bank")


@pytest.fixture(scope="session")
def afford():
    """Runs the installed command. With --json it returns the parsed lines, or the only one."""

    def run(*arguments, status=0, **options):
        command = [Path(sys.executable).with_name("afford"), *map(str, arguments)]
        done = subprocess.run(command, capture_output=True, text=True, **options)
        assert done.returncode == status and "Traceback" not in done.stderr, done.stderr
        if "--json" not in arguments:
            return done.stderr if status else done.stdout
        lines = [json.loads(line) for line in done.stdout.splitlines()]
        return lines[0] if len(lines) == 1 else lines

    return run


@pytest.fixture
def rig():
    from afford_ros.testing.rig import open_rig

    with open_rig() as opened:
        yield opened
        for process in opened.processes:
            assert "Traceback" not in process.log(), process.log()
