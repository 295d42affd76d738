"""Masks that users bring, of the objects and of what to leave out, through every interface."""

import json

import numpy as np
import pytest
from afford_ros.msg import AffordanceArray
from bags_of import header_at, write_bag
from PIL import Image
from sensor_msgs.msg import Image as ImageMessage
from talking import diagnosed, labels

from afford_ros import AffordError, Labeler, Stream, samples
from afford_ros.io.images import load_ignore_mask, load_labels
from afford_ros.objects import paint_mask
from afford_ros.ros.convert import to_image

TABLE = samples.scene_frames()[0][0]


def covering(name):
    x, y, width, height = samples.OBJECTS[name]
    mask = np.zeros((480, 640), bool)
    mask[y : y + height, x : x + width] = True
    return mask


def cutting(objects):
    return sum("cut" in found.labels for found in objects)


@pytest.fixture(scope="module")
def own(auto, scene):
    """What the finder sees, and two of its masks under the values of another segmenter."""
    objects = auto.label(scene[0].rgb, scene[0].depth, scene[0].camera)
    values = np.zeros(len(objects) + 1, np.uint16)
    values[[2, 5]] = 300, 7
    return [objects[4], objects[1]], values[paint_mask(objects, (480, 640))]


def test_given_masks_are_the_objects(auto, scene, own):
    expected, masks = own
    objects = auto.label(scene[0].rgb, scene[0].depth, scene[0].camera, masks=masks)
    assert [found.class_id for found in objects] == ["7", "300"]
    for found, true in zip(objects, expected, strict=True):
        assert (found.box, set(found.labels)) == (true.box, set(true.labels))
        assert np.array_equal(found.mask, true.mask)
        assert found.position == pytest.approx(true.position, abs=0.002)


def test_masks_may_have_another_resolution(auto, scene, own):
    boxes = [found.box for found in auto.label(scene[0].rgb, masks=own[1][::2, ::2])]
    assert np.array(boxes) == pytest.approx(np.array([found.box for found in own[0]]), abs=2)


def test_empty_masks_give_no_objects(auto, scene):
    assert auto.label(scene[0].rgb, masks=np.zeros((480, 640), int)) == []


@pytest.mark.parametrize(
    ("keywords", "words"),
    [
        ({"masks": np.ones((480, 640))}, "masks is float64"),
        ({"masks": np.ones((3, 480, 640), bool)}, r"shape \(3, 480, 640\)"),
        ({"masks": np.ones((640, 480), int)}, "480x640, and does not fit the 640x480"),
        ({"masks": np.arange(480 * 640).reshape(480, 640)}, "the limit is 256"),
        ({"masks": np.ones((480, 640), int), "boxes": []}, "not both"),
        ({"ignore": np.ones((100, 100), bool)}, "ignore mask is 100x100"),
        ({"ignore": "fingers.png"}, "must hold booleans or numbers"),
    ],
)
def test_a_bad_mask_is_named(auto, scene, keywords, words):
    with pytest.raises(AffordError, match=words):
        auto.label(scene[0].rgb, **keywords)


def test_an_ignored_object_is_left_out(auto, scene):
    objects = auto.label(scene[0].rgb, ignore=covering("scissors"))
    assert (len(objects), cutting(objects)) == (5, 0)


def test_no_mask_has_an_ignored_pixel(auto, scene):
    ignore = np.zeros((480, 640), bool)
    ignore[:, ::9] = True
    objects = auto.label(scene[0].rgb, ignore=ignore)
    assert len(objects) == 6 and not paint_mask(objects, ignore.shape)[ignore].any()


def test_a_stream_follows_the_ignore_mask_in_a_still_picture(auto, scene):
    stream, masks = Stream(auto), [None, covering("scissors"), covering("ball")]
    steps = [stream.step(scene[0].rgb, stamp=n / 30, ignore=one) for n, one in enumerate(masks)]
    assert [(len(objects), cutting(objects)) for objects in steps] == [(6, 1), (5, 0), (5, 1)]


def test_the_fixed_picture_and_a_frames_own_mask_both_count(tmp_path, scene):
    Image.fromarray(covering("scissors")[::2, ::2]).save(tmp_path / "fingers.png")
    labeler = Labeler(ignore_mask=tmp_path / "fingers.png")
    objects = Stream(labeler).step(scene[0].rgb, stamp=0, ignore=covering("ball"))
    assert (len(objects), cutting(objects)) == (4, 0)


def painted(mask, mode):
    if mode == "black on a clear layer":
        return Image.fromarray(np.dstack([np.zeros((*mask.shape, 3)), mask * 255]).astype("u1"))
    levels = {"ones": np.uint8(1), "16 bits": np.uint16(65535), "red": np.uint8([255, 0, 0])}
    if mode in levels:
        return Image.fromarray(np.squeeze(mask[..., None] * levels[mode]))
    return Image.fromarray(mask).convert(mode)


@pytest.mark.parametrize(
    ("mode", "suffix"),
    [
        *((mode, "png") for mode in ("1", "L", "P", "RGBA", "ones", "16 bits", "red")),
        ("black on a clear layer", "png"),
        ("RGB", "jpg"),
    ],
)
def test_an_ignore_mask_is_read_as_people_save_it(tmp_path, mode, suffix):
    painted(covering("mug"), mode).save(path := tmp_path / f"mask.{suffix}")
    assert np.array_equal(load_ignore_mask(path), covering("mug"))


def test_a_picture_that_ignores_everything_is_refused(tmp_path):
    Image.new("L", (64, 48), 255).save(tmp_path / "white.png")
    with pytest.raises(AffordError, match="leaves out everything"):
        load_ignore_mask(tmp_path / "white.png")


def test_a_label_image_may_be_coloured(tmp_path):
    Image.fromarray(np.uint8([[(0, 0, 0), (128, 0, 0), (0, 128, 0)]])).save(tmp_path / "a.png")
    assert load_labels(tmp_path / "a.png").tolist() == [[0, 0x800000, 0x008000]]


def test_the_command_takes_both(afford, tmp_path, own):
    Image.fromarray(own[1]).save(masks := tmp_path / "masks.png")
    Image.fromarray(own[1] == 7).save(ignore := tmp_path / "ignore.png")
    answer = afford("label", TABLE, "--masks", masks, "--ignore-mask", ignore, "--json")
    assert [tuple(found["box"]) for found in answer["objects"]] == [own[0][1].box]
    for file in masks, ignore:
        options = "--masks", masks, "--ignore-mask", ignore, "--overlay", file
        assert "would be overwritten" in afford("label", TABLE, *options, status=1)


def test_replay_takes_both_from_topics(afford, tmp_path, scene, own):
    messages = []
    for second, ignored in enumerate((7, 300)):
        header = header_at(second)
        messages += [
            ("/camera/image_raw", to_image(header, scene[0].rgb)),
            ("/sam/labels", to_image(header, own[1])),
            ("/urdf/mask", to_image(header, np.uint8(own[1] == ignored) * 255, "mono8")),
        ]
    options = "--masks-topic", "/sam/labels", "--ignore-topic", "/urdf/mask"
    afford("replay", write_bag(tmp_path / "bag", messages), *options, "--frames", tmp_path / "f")
    frames = map(json.loads, (tmp_path / "f").read_text().splitlines())
    assert [[tuple(found["box"]) for found in frame["objects"]] for frame in frames] == [
        [own[0][1].box],
        [own[0][0].box],
    ]


def test_the_node_labels_a_segmenters_masks(rig, scene, own):
    rig.start(regions="masks")
    header = rig.header()
    masks = to_image(header, own[1].astype(np.int32), "32SC1")
    array = rig.show(to_image(header, scene[0].rgb), masks=masks)
    assert [found.class_id for found in array.objects] == ["7", "300"]
    assert labels(array) == [set(found.labels) for found in own[0]]


def test_the_node_answers_no_frame_without_the_ignore_mask(rig, scene):
    rig.start()
    arrays = rig.listen(AffordanceArray, "affordances")
    filtered, camera = (rig.publisher(ImageMessage, name) for name in ("ignore_mask", "image_raw"))

    def explained(message, values):
        camera.publish(to_image(rig.header(), scene[0].rgb))
        return "/ignore_mask" in message

    diagnosed(rig, explained)
    assert not arrays
    filtered.publish(to_image(rig.header(), np.uint8(covering("scissors")), "mono8"))
    for _ in range(2):  # a mask that is sent once holds for all later frames
        said = labels(rig.show(to_image(rig.header(), scene[0].rgb)))
        assert len(said) == 5 and not any("cut" in one for one in said)
