"""No output of a command replaces one of its inputs, or a part of one."""

import shutil
from pathlib import Path

import pytest
from bags_of import rgbd_messages, write_bag
from networks import own_onnx

from afford_ros import samples
from afford_ros.bank.store import STARTER
from afford_ros.learning.wordnet import DEBIAN


@pytest.fixture(scope="module")
def desk(tmp_path_factory, manifest, small_bank, scene, afford):
    folder = tmp_path_factory.mktemp("inputs")
    shutil.copytree(manifest.parent, folder / "photos", ignore=shutil.ignore_patterns("*.bank"))
    (folder / "photos/categories.csv").write_text("category,affordances\nmug,pour\nball,roll")
    for name in "mine.bank", "bank.png":
        shutil.copy(small_bank, folder / name)
    shutil.copy(samples.scene_frames()[0][1], folder / "depth.png")
    shutil.copy(samples.scene_frames()[0][0], folder / "table.jpg")
    shutil.copy(samples.CAMERA, folder / "camera.json")
    write_bag(folder / "run1", rgbd_messages(scene[:1], 10))
    write_bag(folder / "run2", rgbd_messages(scene[:1], 10), "sqlite3")
    (folder / "link").symlink_to("run1")
    (folder / "hard.jsonl").hardlink_to(folder / "run1/run1.mcap")
    (folder / "truth.csv").write_text("start,end,affordances\n0,,cut")
    (folder / "answers.csv").write_text("category,response\nmug,drink")
    own_onnx(folder / "own.onnx")
    afford("bank", "build", "photos", "-o", "own.bank", "--backbone", "own.onnx", cwd=folder)
    return folder


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    "command",
    [
        "replay run1 --frames run1/run1.mcap",
        "replay run1 --report run1/metadata.yaml",
        "replay run2 --frames run2/run2.db3",
        "replay run1/metadata.yaml --frames run1/run1.mcap",
        "replay run1/run1.mcap --report run1/run1.mcap",
        "replay run1/run1.mcap --frames run1/metadata.yaml",
        "replay link --frames run1/run1.mcap",
        "replay run1 --frames hard.jsonl",
        "replay run1 --truth truth.csv --frames truth.csv",
        "replay run1 --bank own.bank --frames own.onnx",
        "label table.jpg --overlay table.jpg",
        "label table.jpg --depth depth.png --camera camera.json --overlay depth.png",
        "label table.jpg --bank bank.png --overlay bank.png",
        "eval photos/manifest.csv --report photos/mug/0.png",
        "eval photos --report photos/categories.csv",
        "eval photos --bank mine.bank --report mine.bank",
        "eval photos --split random --backbone own.onnx --report own.onnx",
        "analyze own.bank --dataset photos -o own.onnx",
        "analyze mine.bank --dataset photos/manifest.csv -o photos/mug/0.png",
        "bank list bank.png --sheet bank.png",
        "labels answers.csv --images photos -o answers.csv",
        "labels answers.csv --images photos -o photos/mug/0.png",
    ],
)
def test_an_input_is_refused_as_an_output(afford, desk, command):
    if command.startswith("labels") and not DEBIAN.is_dir():
        pytest.skip("wordnet-base is not installed")
    before = contents(desk)
    assert "is an input" in afford(*command.split(), cwd=desk, status=1)
    assert contents(desk) == before


def test_the_starter_bank_is_an_input_too(afford, desk, tmp_path):
    (tmp_path / "frames").symlink_to(STARTER)
    before = STARTER.read_bytes()
    assert "is an input" in afford(
        "replay", desk / "run1", "--frames", tmp_path / "frames", status=1
    )
    assert STARTER.read_bytes() == before


def test_an_output_may_not_become_a_part_of_the_bag(afford, desk):
    assert "would become a part" in afford(
        "replay", "run1", "--frames", "run1/b.mcap", cwd=desk, status=1
    )


def test_two_outputs_may_not_share_a_file(afford, desk):
    assert "two outputs" in afford(
        "replay", "run1", "--frames", "a", "--report", "./a", cwd=desk, status=1
    )


def test_results_may_lie_beside_a_recording_and_be_written_again(afford, desk, tmp_path):
    bag = Path(shutil.copytree(desk / "run1", tmp_path / "run1"))
    (bag / "frames.jsonl").write_text("earlier")
    afford("replay", bag, "--frames", bag / "frames.jsonl", "--regions", "whole")
    assert '"objects"' in (bag / "frames.jsonl").read_text()
