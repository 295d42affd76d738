"""Decoding image messages."""

import contextlib
import json
import subprocess

import numpy as np
import pytest
from encodings_of import (
    BAYER,
    COLOUR,
    FORMATS,
    PLAIN,
    bad_frames,
    compressed_of,
    image_of,
    samples_of,
)
from hypothesis import given
from hypothesis import strategies as st
from sensor_msgs.msg import Image

from afford_ros.errors import AffordError
from afford_ros.io.messages import decode_colour

ORACLE = """
import json, sys, numpy, cv_bridge, sensor_msgs.msg
answers = []
for fields in json.load(sys.stdin):
    message = sensor_msgs.msg.Image(**dict(fields, data=bytes(fields["data"])))
    answers.append(cv_bridge.CvBridge().imgmsg_to_cv2(message, "rgb8").tolist())
print(json.dumps(answers))
"""


@pytest.mark.parametrize("encoding", COLOUR)
@pytest.mark.parametrize(("big_endian", "padding"), [(False, 0), (True, 6)])
def test_every_encoding_gives_the_picture_back(pictures, encoding, big_endian, padding):
    rgb = pictures["bottle"][:162, :132]
    decoded = decode_colour(image_of(rgb, encoding, big_endian, padding))
    assert decoded.dtype == np.uint8 and np.abs(decoded.astype(int) - rgb).mean() < 2.5


@given(
    st.sampled_from(["rgb8", "bgr8", "rgba8", "8UC3"]),
    st.integers(1, 9),
    st.integers(1, 9),
    st.integers(0, 5),
)
def test_odd_widths_and_padded_rows_are_exact(encoding, width, height, padding):
    rgb = np.random.default_rng(0).integers(0, 256, (height, width, 3), np.uint8)
    assert np.array_equal(decode_colour(image_of(rgb, encoding, padding=padding)), rgb)


def test_pixels_equal_cv_bridges():
    oracle = ["/usr/bin/python3", "-c"]
    if subprocess.run([*oracle, "import cv_bridge, sensor_msgs"], capture_output=True).returncode:
        pytest.skip("the system's Python has no cv_bridge")
    rgb = np.random.default_rng(0).integers(0, 256, (8, 12, 3), np.uint8)
    known = [*PLAIN, *BAYER, "yuv422", "mono8", "mono16"]
    images = [image_of(rgb, encoding, big) for encoding in known for big in (False, True)]
    names = "height", "width", "step", "encoding", "is_bigendian"
    fields = [
        {name: getattr(one, name) for name in names} | {"data": list(one.data)} for one in images
    ]
    answers = subprocess.check_output([*oracle, ORACLE], input=json.dumps(fields), text=True)
    for image, expected in zip(images, json.loads(answers), strict=True):
        assert decode_colour(image).tolist() == expected, image.encoding


@pytest.mark.parametrize("text", FORMATS)
def test_compressed_formats(pictures, text):
    decoded = decode_colour(compressed_of(pictures["mug"], text))
    assert np.abs(decoded.astype(int) - pictures["mug"]).mean() < 3


def test_a_compressed_bayer_mosaic_comes_out_in_colour(pictures):
    mosaic = samples_of(pictures["ball"], "bayer_grbg8")
    decoded = decode_colour(compressed_of(mosaic, "bayer_grbg8; png compressed "))
    assert np.abs(decoded.astype(int) - pictures["ball"]).mean() < 4


def test_bad_frames_name_the_cause(pictures):
    cut, huge = compressed_of(pictures["mug"], "jpeg"), compressed_of(pictures["mug"], "jpeg")
    cut.data = cut.data[:900]
    size = bytes(huge.data).index(b"\xff\xc0") + 5
    huge.data[size : size + 4] = type(huge.data)("B", (10_000).to_bytes(2, "big") * 2)
    for words, message in {
        **bad_frames(pictures["mug"]),
        "truncated": cut,
        "the limit is": huge,
    }.items():
        with pytest.raises(AffordError, match=words):
            decode_colour(message)


@given(
    st.sampled_from([*COLOUR, "mono8"]),
    *[st.integers(0, 6)] * 2,
    st.integers(0, 50),
    st.binary(max_size=400),
)
def test_any_message_decodes_or_is_refused(encoding, width, height, step, data):
    with contextlib.suppress(AffordError):
        message = Image(encoding=encoding, width=width, height=height, step=step, data=data)
        assert decode_colour(message).shape == (height, width, 3)
