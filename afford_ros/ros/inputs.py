"""The node's subscriptions, with the QoS that their publishers offer."""

import threading
import time
from collections.abc import Callable
from functools import partial
from typing import Any

from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import CameraInfo, CompressedImage, Image

from afford_ros.config import Settings
from afford_ros.errors import AffordError
from afford_ros.io.decoding import DepthTopics
from afford_ros.ros.inbox import Inbox

SILENCE = 5.0
"""Seconds without a frame after which the node says why."""


class MatchedSubscription:
    """A reliable reader hears nothing from a best-effort writer, and a best-effort one loses large
    frames. So this is reliable exactly when every publisher is, and likewise for latching."""

    def __init__(
        self,
        node: Node,
        group: Any,
        kind: Any,
        topic: str,
        callback: Callable[[Any], None],
        depth: int = 1,
    ) -> None:
        self._node, self._kind, self._callback, self._depth = node, kind, callback, depth
        self._group = group
        self.topic: str = node.resolve_topic_name(topic)
        self._subscription: Any = None
        self.reliable, self._latched = True, False
        self.publishers = 0

    def match_qos(self) -> None:
        """Read the graph, and subscribe again if the publishers have changed their QoS."""
        offers = [
            info.qos_profile
            for info in self._node.get_publishers_info_by_topic(self.topic)
            if info.topic_type.endswith(f"/{self._kind.__name__}")
        ]
        self.publishers = len(offers)
        reliable = all(qos.reliability == ReliabilityPolicy.RELIABLE for qos in offers)
        latched = all(qos.durability == DurabilityPolicy.TRANSIENT_LOCAL for qos in offers)
        if offers and (reliable, latched) != (self.reliable, self._latched):
            self.reliable, self._latched = reliable, latched
            self.listen(False)

    def listen(self, wanted: bool) -> None:
        if wanted and self._subscription is None:
            qos = QoSProfile(
                depth=self._depth,
                reliability=ReliabilityPolicy.RELIABLE
                if self.reliable
                else ReliabilityPolicy.BEST_EFFORT,
                durability=DurabilityPolicy.TRANSIENT_LOCAL
                if self._latched
                else DurabilityPolicy.VOLATILE,
            )
            self._subscription = self._node.create_subscription(
                self._kind, self.topic, self._callback, qos, callback_group=self._group
            )
        elif not wanted and self._subscription is not None:
            self._node.destroy_subscription(self._subscription)
            self._subscription = None


def detection_type() -> Any:
    try:
        from vision_msgs.msg import Detection2DArray
    except ImportError:
        raise AffordError(
            "the parameter regions is 'detections', which needs the ROS package vision_msgs"
        ) from None
    return Detection2DArray


class Inputs:
    """Its callbacks run in `group`. Another thread may close it."""

    def __init__(self, node: Node, group: Any, settings: Settings) -> None:
        self._node, self._lock, self._closed = node, threading.Lock(), False
        kinds = {"masks": Image} if settings.regions == "masks" else {}
        if settings.regions == "detections":
            kinds["detections"] = detection_type()
        self.inbox = inbox = Inbox(settings, kinds)
        subscribe = partial(MatchedSubscription, node, group)
        self.raw = subscribe(Image, "image_raw", self._put_image)
        self.compressed = subscribe(
            CompressedImage, f"{self.raw.topic}/compressed", self._put_image
        )
        self.depth = subscribe(Image, "depth", self._put_depth, depth=3)
        self.info = subscribe(CameraInfo, "camera_info", inbox.put_camera_info)
        self._ignore = subscribe(Image, "ignore_mask", inbox.put_ignore_mask, depth=3)
        self._stamped = [
            subscribe(kind, name, partial(inbox.put_stamped, name), depth=10)
            for name, kind in kinds.items()
        ]
        self._optional = [self.depth, self.info, self._ignore, *self._stamped]
        self._had_depth = False
        self.follow_graph()

    @property
    def depth_topics(self) -> DepthTopics | None:
        """None for a camera that has never offered depth."""
        expected = self._had_depth or self.depth.publishers
        return DepthTopics(self.depth.topic, self.info.topic) if expected else None

    @property
    def colour(self) -> MatchedSubscription:
        """Merely subscribing makes a camera compress, so raw is used wherever it exists."""
        return (
            self.compressed if self.compressed.publishers and not self.raw.publishers else self.raw
        )

    def follow_graph(self) -> None:
        with self._lock:
            if self._closed:
                return
            for subscription in self.raw, self.compressed, *self._optional:
                subscription.match_qos()
            # Callbacks run in this order, so a frame's other messages are in before the frame is.
            for subscription in *self._optional, self.raw:
                subscription.listen(True)
            self.compressed.listen(self.colour is self.compressed)
            self.inbox.expects_depth = self.depth.publishers > 0
            self.inbox.expects_ignore_mask = self._ignore.publishers > 0

    def close(self) -> None:
        with self._lock:
            self._closed = True
            for subscription in self.raw, self.compressed, *self._optional:
                subscription.listen(False)
        self.inbox.close()

    def complaint(self) -> str | None:
        """Why nothing has been labelled lately, if that is so."""
        now = time.monotonic()
        if now - self.inbox.last_put > SILENCE:
            return f"no frame for {SILENCE:g} seconds: {self._why_silent()}"
        if self._stamped and now - self.inbox.last_taken > SILENCE:
            return f"frames arrive, but {self._stamped[0].topic} has nothing with their stamps"
        if self.inbox.expects_ignore_mask and now - self.inbox.last_taken > SILENCE:
            return (
                f"frames arrive, but wait for the publisher of {self._ignore.topic} to send a mask"
            )
        return None

    def _why_silent(self) -> str:
        colour = self.colour
        if not colour.publishers:
            topics = [
                name
                for name, kinds in self._node.get_topic_names_and_types()
                if any(kind.endswith(("/Image", "/CompressedImage")) for kind in kinds)
                and any(
                    info.node_name != self._node.get_name()
                    for info in self._node.get_publishers_info_by_topic(name)
                )
            ]
            found = f"image topics that exist: {', '.join(topics)}; choose one with image:=TOPIC"
            return f"nothing publishes {colour.topic}; " + (
                found if topics else "no image topic exists"
            )
        if colour.reliable:
            return f"{colour.topic} has a publisher, but it sends nothing"
        return (
            f"{colour.topic} has a best-effort publisher, whose large frames are probably being "
            "lost. Make it reliable, or start the camera with FASTRTPS_DEFAULT_PROFILES_FILE set "
            "to afford_ros's config/fastdds_large_images.xml"
        )

    def _put_depth(self, depth: Any) -> None:
        self._had_depth = True
        self.inbox.put_depth(depth)

    def _put_image(self, image: Any) -> None:
        if not self.inbox.expects_depth:
            # Depth that has just started may be newer than the last check of the graph.
            self.inbox.expects_depth = self._node.count_publishers(self.depth.topic) > 0
        if not self.inbox.expects_ignore_mask:
            self.inbox.expects_ignore_mask = self._node.count_publishers(self._ignore.topic) > 0
        self.inbox.put_image(image)
