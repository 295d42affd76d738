"""Run the manual's `sh` and `python` blocks, page by page, as a reader would."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from bags_of import rgbd_messages, write_bag
from coco_of import write_coco

from afford_ros import samples
from afford_ros.config import PARAMETERS
from afford_ros.ros.parameters import reference

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page, kinds):
    return re.findall(rf"^```({kinds})\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)


@pytest.fixture(scope="module")
def desk(tmp_path_factory, manifest, small_bank, scene):
    """The files that the pages speak of."""
    folder = tmp_path_factory.mktemp("desk")
    shutil.copytree(manifest.parent, folder / "photos")
    header, *rows = manifest.read_text().splitlines()
    (folder / "manifest.csv").write_text("\n".join([header, *(f"photos/{row}" for row in rows)]))
    colour, depth = samples.scene_frames()[0]
    for source, name in (
        (colour, "table.jpg"),
        (depth, "depth.png"),
        (samples.CAMERA, "camera.json"),
        (small_bank, "mine.bank"),
    ):
        shutil.copy(source, folder / name)
    write_bag(folder / "run1", rgbd_messages(scene, 10))
    (folder / "truth.csv").write_text(blocks(ROOT / "docs/replay.md", "csv")[0][1])
    square = [[200, 270, 290, 270, 290, 360, 200, 360]]
    write_coco(folder / "cell.json", [("mug", square)], "table.jpg", (480, 640))
    answers = ["category,response"]
    for number, picture in enumerate(sorted(folder.glob("photos/*/*.png"))):
        (folder / f"images/thing{number}").mkdir(parents=True)
        shutil.copy(picture, folder / f"images/thing{number}")
        answers.append(f"thing{number},{'throw it' if number < 9 else 'cutting'}")
    (folder / "responses.csv").write_text("\n".join(answers))
    return folder


@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page, "sh|python")], ids=lambda page: page.name
)
def test_the_commands_work(page, desk):
    if page.name == "training.md" and not Path("/usr/share/wordnet").is_dir():
        pytest.skip("wordnet-base is not installed")
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    for kind, code in blocks(page, "sh|python"):
        command = ["sh", "-ec", code] if kind == "sh" else [sys.executable, "-c", code]
        done = subprocess.run(command, cwd=desk, env=environment, capture_output=True, text=True)
        assert done.returncode == 0 and done.stdout, code + done.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", page.read_text()):
        path = page.parent / target if target else page
        assert path.exists(), target
        assert not anchor or re.search(
            rf"(?im)^#+ {anchor.replace('-', '.')}$", path.read_text()
        ), anchor


def test_the_parameter_reference_and_file_are_current():
    assert reference() in (ROOT / "docs/node.md").read_text()
    shipped = yaml.safe_load((ROOT / "config/labeler.yaml").read_text())["/**"]["ros__parameters"]
    assert shipped == {name: parameter.default for name, parameter in PARAMETERS.items()}
