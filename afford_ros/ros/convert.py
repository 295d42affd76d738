"""Our types as ROS messages and back."""

import array
from collections.abc import Sequence
from functools import cache
from importlib import import_module
from typing import Any

import numpy as np
from sensor_msgs.msg import CameraInfo, Image, RegionOfInterest
from std_msgs.msg import Header

from afford_ros.arrays import Box
from afford_ros.io.messages import encode_array
from afford_ros.objects import LabelledObject, paint_mask
from afford_ros.scene.camera import Camera

_ENCODINGS = {("uint8", 3): "rgb8", ("uint16", 2): "mono16", ("float32", 2): "32FC1"}


def to_array(header: Header, revision: int, objects: Sequence[LabelledObject]) -> Any:
    return encode_array(
        lambda name, /, **fields: _class_of(name)(**fields), header, revision, objects
    )


@cache
def _class_of(kind: str) -> Any:
    package, _, name = kind.split("/")
    return getattr(import_module(f"{package}.msg"), name)


def to_roi(box: Box) -> RegionOfInterest:
    x, y, width, height = map(int, box)
    return RegionOfInterest(x_offset=x, y_offset=y, width=width, height=height)


def from_roi(roi: RegionOfInterest) -> Box | None:
    """None for a region of zero size, which stands for no region."""
    return (roi.x_offset, roi.y_offset, roi.width, roi.height) if roi.width or roi.height else None


def to_image(header: Header, pixels: np.ndarray, encoding: str = "") -> Image:
    data = array.array("B")
    data.frombytes(np.ascontiguousarray(pixels).data.cast("B"))
    return Image(
        header=header,
        height=pixels.shape[0],
        width=pixels.shape[1],
        encoding=encoding or _ENCODINGS[pixels.dtype.name, pixels.ndim],
        step=len(data) // len(pixels),
        data=data,
    )


def to_mask(header: Header, objects: Sequence[LabelledObject], shape: Sequence[int]) -> Image:
    return to_image(header, paint_mask(objects, shape))


def to_camera_info(header: Header, camera: Camera) -> CameraInfo:
    return CameraInfo(
        header=header,
        width=camera.width,
        height=camera.height,
        distortion_model=camera.model,
        d=list(camera.distortion),
        k=[camera.fx, 0.0, camera.cx, 0.0, camera.fy, camera.cy, 0.0, 0.0, 1.0],
    )
