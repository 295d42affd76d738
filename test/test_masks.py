"""From the head's outputs to regions, on outputs that are built here."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from afford_ros.config import DEFAULTS
from afford_ros.scene.masks import regions_of
from afford_ros.scene.proposals import HeadOutputs

ROWS, COLUMNS = 6, 8
CELLS = (8 * ROWS, 8 * COLUMNS)


def block(top, left, bottom, right):
    """Logits over the cells."""
    logits = np.full(CELLS, -4, np.float32)
    logits[top:bottom, left:right] = 4
    return logits


def outputs(proposals, robot=None, person=None):
    """Each (logits, quality) is proposed by one patch."""
    masks = np.array([logits for logits, _ in proposals], np.float32).reshape(-1, *CELLS)
    count, nothing = len(masks), block(0, 0, 0, 0)
    objectness, quality = np.full((2, ROWS * COLUMNS), -9, np.float32)
    objectness[:count], quality[:count] = 9, [logit for _, logit in proposals]
    bodies = [nothing if one is None else one for one in (robot, person)]
    things = np.minimum(masks.max(axis=0, initial=-4), -np.maximum(*bodies))
    return HeadOutputs(
        objectness=objectness,
        quality=quality,
        kernels=np.eye(ROWS * COLUMNS, count + 1, 1, np.float32),
        field=np.zeros((1, 4 * ROWS, 4 * COLUMNS), np.float32),
        detail=masks,
        kinds=np.stack([np.zeros(CELLS, np.float32), things, *bodies]),
    )


def found(outputs, shape=CELLS):
    return [(one.kind, one.box) for one in regions_of(outputs, shape, DEFAULTS.segmentation)]


def test_proposals_of_one_mask_give_one_object():
    proposals = [(block(8, 8, 24, 24), 2), (block(8, 8, 24, 24), 1), (block(8, 8, 24, 26), 1)]
    assert found(outputs(proposals)) == [("object", (8, 8, 16, 16))]


def test_touching_objects_stay_apart():
    proposals = [(block(8, 8, 24, 24), 2), (block(8, 24, 24, 40), 1)]
    assert found(outputs(proposals)) == [("object", (8, 8, 16, 16)), ("object", (24, 8, 16, 16))]


def test_one_proposal_for_two_things_that_lie_apart_gives_two_objects():
    both = np.maximum(block(8, 4, 24, 20), block(8, 40, 24, 56))
    assert found(outputs([(both, 2)])) == [("object", (4, 8, 16, 16)), ("object", (40, 8, 16, 16))]


def test_an_object_that_another_cuts_in_two_stays_one():
    both, front = np.maximum(block(8, 4, 24, 20), block(8, 40, 24, 56)), block(4, 20, 30, 40)
    assert [box for _, box in found(outputs([(both, 2), (front, 1)]))] == [
        (4, 8, 52, 16),
        (20, 4, 20, 26),
    ]


def test_a_doubtful_part_of_a_sure_object_is_no_second_object():
    proposals = [(block(8, 8, 40, 40), 3), (block(12, 12, 20, 20), 0)]
    assert found(outputs(proposals)) == [("object", (8, 8, 32, 32))]


def test_a_proposal_that_is_expected_to_be_poor_is_dropped():
    assert found(outputs([(block(8, 8, 24, 24), -3)])) == []


@pytest.mark.parametrize(("patches", "objects"), [(2, 0), (30, 1)])
def test_unsure_patches_make_an_object_only_if_many_agree(patches, objects):
    made = outputs([(block(8, 8, 24, 24), 3)] * patches)
    made.objectness[:patches] = 2
    assert len(found(made)) == objects


def test_a_proposal_on_a_robot_is_no_object():
    robot = block(0, 20, 30, 40)
    assert found(outputs([(block(10, 20, 34, 40), 3)], robot)) == [("robot", (20, 0, 20, 30))]


def test_a_held_object_and_the_hand_share_no_pixel():
    hand, held = block(0, 20, 22, 40), block(20, 20, 40, 40)
    assert found(outputs([(held, 3)], person=hand * 2)) == [
        ("object", (20, 22, 20, 18)),
        ("person", (20, 0, 20, 22)),
    ]


@pytest.mark.parametrize("scale", [1, 10, 60])
def test_outlines_are_enlarged_to_the_frame(scale):
    shape = np.multiply(CELLS, scale)
    assert found(outputs([(block(8, 16, 24, 40), 2)]), shape) == [
        ("object", (16 * scale, 8 * scale, 24 * scale, 16 * scale))
    ]


corners = st.tuples(st.integers(0, 40), st.integers(0, 56), st.integers(1, 30), st.integers(1, 30))


@given(st.lists(corners, max_size=6), corners, corners, st.sampled_from([(17, 23), (333, 500)]))
def test_masks_are_tight_inside_the_frame_and_never_overlap(boxes, robot, person, shape):
    noise = np.random.default_rng(0)
    logits = [
        block(y, x, y + height, x + width) + noise.normal(0, 2, CELLS).astype(np.float32)
        for y, x, height, width in (robot, person, *boxes)
    ]
    claims = np.zeros(shape, int)
    made = outputs([(one, 2) for one in logits[2:]], *logits[:2])
    for region in regions_of(made, shape, DEFAULTS.segmentation):
        claims[region.window] += region.mask
        assert all(edge.any() for edge in (*region.mask[[0, -1]], *region.mask.T[[0, -1]]))
    assert claims.max() <= 1
