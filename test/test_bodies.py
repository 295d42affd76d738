"""Robots and people are obstacles, whatever the method, the backbone and the source of regions.

workcell.jpg is a render that the finder was not trained on: a gripper holds a box, beside a hand.
"""

from pathlib import Path

import pytest
from networks import own_onnx
from talking import register, show

from afford_ros import AffordError, Labeler, Stream, samples
from afford_ros.io.images import load_labels, load_rgb, save_rgb
from afford_ros.objects import paint_mask
from afford_ros.pixels import crop, resize

RGB = load_rgb(Path(__file__).with_name("workcell.jpg"))
IDS = load_labels(Path(__file__).with_name("workcell.ids.png"))
TRUE = {"robot": IDS == 251, "person": IDS == 252}
BOXES = {"robot": (20, 0, 170, 150), "person": (250, 95, 142, 105)}
ON_HELD_BOX = (195, 122)


def covered(objects, kind):
    return paint_mask([found for found in objects if found.kind == kind], RGB.shape) > 0


def is_obstacle(found, kind):
    return (found.kind, found.known, found.affordances, found.candidates) == (kind, False, (), ())


@pytest.fixture(scope="module", params=["mcm", "mcm-paper", "spm", "another backbone"])
def labeler(request, tmp_path_factory, manifest, small_bank, afford):
    if request.param != "another backbone":
        return Labeler(small_bank, method=request.param)
    network = own_onnx(tmp_path_factory.mktemp("other") / "own.onnx")
    afford("bank", "build", manifest, "-o", network.with_suffix(".bank"), "--backbone", network)
    return Labeler(network.with_suffix(".bank"), method="spm")


@pytest.mark.parametrize("kind", TRUE)
def test_a_body_is_outlined_and_has_no_label(labeler, kind):
    objects = labeler.label(RGB)
    said = covered(objects, kind)
    assert (said & TRUE[kind]).sum() / (said | TRUE[kind]).sum() > 0.75
    assert all(is_obstacle(found, kind) for found in objects if found.kind == kind)
    assert covered(objects, "object")[TRUE[kind]].mean() < 0.05


@pytest.mark.parametrize("kind", TRUE)
def test_a_box_around_a_body_has_no_label(labeler, kind):
    assert is_obstacle(*labeler.label(RGB, boxes=[BOXES[kind]]), kind)


def test_a_given_mask_of_a_body_has_no_label(labeler):
    *objects, robot, person = labeler.label(RGB, masks=IDS)
    assert is_obstacle(robot, "robot") and is_obstacle(person, "person")
    assert max(objects, key=lambda found: found.mask.sum()).kind == "object"


def test_a_held_object_is_apart_from_the_gripper(auto):
    objects = auto.label(RGB)
    painted = paint_mask(objects, RGB.shape)
    said, true = painted == painted[ON_HELD_BOX], IDS[ON_HELD_BOX] == IDS
    assert objects[painted[ON_HELD_BOX] - 1].kind == "object"
    assert (said & true).sum() / (said | true).sum() > 0.8


@pytest.mark.parametrize("name", ["mug", "scissors"])
def test_an_objects_labels_do_not_depend_on_a_hand_beside_it(auto, scene, name):
    x, y, width, height = samples.OBJECTS[name]
    rgb, hand = scene[0].rgb.copy(), crop(TRUE["person"], BOXES["person"])
    place = rgb[y + height // 2 - 20 :, x + width - 25 :][: len(hand), : hand.shape[1]]
    place[hand] = crop(RGB, BOXES["person"])[hand]
    before, after = (
        [found for found in auto.label(one) if "cut" in found.labels or "pour" in found.labels]
        for one in (scene[0].rgb, rgb)
    )
    assert sorted(sorted(one.labels) for one in after) == sorted(sorted(o.labels) for o in before)


def test_bodies_keep_their_ids_as_they_move(auto):
    stream = Stream(auto)

    def largest_ids(rgb, stamp):
        objects = sorted(stream.step(rgb, stamp=stamp), key=lambda found: found.mask.sum())
        return {found.kind: found.id for found in objects if found.kind != "object"}

    first = largest_ids(RGB, 0)
    assert first.keys() == TRUE.keys()
    assert largest_ids(RGB, 0.03) == largest_ids(resize(RGB[:, 20:], *RGB.shape[1::-1]), 1) == first


@pytest.mark.parametrize("kind", TRUE)
def test_a_picture_of_a_body_cannot_be_registered(afford, tmp_path, kind):
    picture, explored = crop(RGB, BOXES[kind]), tmp_path / "explored.bank"
    with pytest.raises(AffordError, match=f"shows a {kind}"):
        Labeler(explored=explored).register(picture, "grasp")
    save_rgb(tmp_path / "a.png", picture)
    said = afford("bank", "add", tmp_path / "a.png", "--label=grasp", "--bank", explored, status=1)
    assert f"shows a {kind}" in said and not explored.exists()


def test_the_node_publishes_kinds_and_registers_no_body(rig):
    rig.start()
    ids = {found.kind: found.id for found in show(rig, RGB).objects}
    replies = {kind: register(rig, object_id=ids[kind], labels=["push"]) for kind in ids}
    assert {kind: reply.success for kind, reply in replies.items()} == {
        "object": True,
        "robot": False,
        "person": False,
    }
    assert "is a robot's" in replies["robot"].message


def test_a_bag_from_before_there_were_kinds_is_replayed(afford, tmp_path):
    replayed = afford(
        "replay",
        Path(__file__).with_name("first-release.mcap"),
        "--recorded",
        "/affordances",
        "--frames",
        tmp_path / "f",
        "--json",
    )
    assert (replayed["frames"], replayed["bad_frames"], replayed["objects_per_frame"]) == (4, 0, 6)
    assert (tmp_path / "f").read_text().count('"kind": "object"') == 24
