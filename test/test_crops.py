"""An object's crop shows nothing of its neighbours."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from afford_ros.config import DEFAULTS
from afford_ros.scene.crops import cut_out
from afford_ros.scene.frame import Frame
from afford_ros.scene.region import Region

TABLE, OWN = (150, 120, 90), (200, 0, 0)
DIAGONAL = Region((100, 100, 100, 100), np.abs(np.subtract(*np.indices((100, 100)))) < 8)
BESIDE = Region((160, 100, 40, 30), np.ones((30, 40), bool))


def table(neighbour):
    rgb = np.full((300, 400, 3), TABLE, np.uint8)
    rgb[BESIDE.window] = neighbour
    rgb[DIAGONAL.window][DIAGONAL.mask] = OWN
    return rgb


def crop(frame, regions, bodies=()):
    return cut_out(frame, regions, bodies, DEFAULTS.crops)[0].astype(int)


@given(st.tuples(*[st.integers(0, 255)] * 3))
def test_a_neighbour_of_any_colour_is_painted_over_with_the_table(colour):
    alone, frame = crop(Frame(table(TABLE)), [DIAGONAL]), Frame(table(colour))
    assert alone.shape == (116, 116, 3)
    assert np.abs(crop(frame, [DIAGONAL, BESIDE]) - alone).max() <= 2
    assert np.abs(crop(frame, [DIAGONAL], [BESIDE]) - alone).max() <= 2


def test_what_is_ignored_is_painted_over_in_a_given_box_too():
    ignore = np.zeros((300, 400), bool)
    ignore[BESIDE.window] = True
    painted = crop(Frame(table((0, 0, 255)), ignore=ignore), [Region(DIAGONAL.box)])
    assert painted.shape == (100, 100, 3) and painted[..., 2].max() <= TABLE[2] + 2


def test_an_object_that_is_surrounded_by_others_keeps_its_pixels():
    around = np.ones((300, 400), bool)
    around[DIAGONAL.window] &= ~DIAGONAL.mask
    painted = crop(Frame(table(0)), [DIAGONAL, Region((0, 0, 400, 300), around)])
    assert {tuple(pixel) for pixel in painted.reshape(-1, 3)} == {OWN, (128, 128, 128)}
