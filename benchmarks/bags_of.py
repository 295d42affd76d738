"""Writing bags for tests and benchmarks, with rosbags and rclpy's own serialiser."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from rclpy.serialization import serialize_message
from rosbags import rosbag1, rosbag2
from std_msgs.msg import Header

from afford_ros.io.bags.bag import typestore
from afford_ros.ros.convert import to_camera_info, to_image
from afford_ros.scene.frame import Frame

START_NS = 1_700_000_000 * 10**9


def header_at(seconds: float, frame_id: str = "camera") -> Header:
    header = Header(frame_id=frame_id)
    header.stamp.sec, header.stamp.nanosec = divmod(START_NS + round(seconds * 1e9), 10**9)
    return header


def rgbd_messages(frames: Iterable[Frame], rate: float) -> Iterator[tuple[str, Any]]:
    """(topic, message) as a RealSense sends them, with depth after its colour."""
    for index, frame in enumerate(frames):
        assert frame.camera and frame.depth is not None
        header = header_at(index / rate)
        yield "/camera/color/image_raw", to_image(header, frame.rgb)
        yield "/camera/color/camera_info", to_camera_info(header, frame.camera)
        millimetres = np.round(frame.depth * 1000).astype(np.uint16)
        yield "/camera/aligned_depth_to_color/image_raw", to_image(header, millimetres, "16UC1")


def write_bag(
    path: Path, messages: Iterable[tuple[str, Any]], kind: str = "mcap", compression: str = ""
) -> Path:
    """`kind` is mcap, sqlite3 or ros1. Each message is recorded at its stamp."""
    writer: Any
    if kind == "ros1":
        writer = rosbag1.Writer(path)
        if compression:
            writer.set_compression(writer.CompressionFormat[compression])
    else:
        writer = rosbag2.Writer(path, version=8, storage_plugin=rosbag2.StoragePlugin[kind.upper()])
        if compression:
            writer.set_compression(
                rosbag2.CompressionMode[compression], rosbag2.CompressionFormat.ZSTD
            )
    connections, store = {}, typestore(kind == "ros1")
    with writer:
        for topic, message in messages:
            name = f"{type(message).__module__.split('.')[0]}/msg/{type(message).__name__}"
            if topic not in connections:
                connections[topic] = writer.add_connection(topic, name, typestore=store)
            data = serialize_message(message)
            stamp = message.header.stamp.sec * 10**9 + message.header.stamp.nanosec
            writer.write(
                connections[topic],
                stamp,
                typestore().cdr_to_ros1(data, name) if kind == "ros1" else data,
            )
    return path
