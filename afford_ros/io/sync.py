"""Pairing colour with depth, calibration and other messages by time, for the node and for bags."""

from collections import deque
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any

from afford_ros.config import Seconds
from afford_ros.io.messages import stamp_ns

MAX_UNPAIRED = 120
"""Messages of one topic that are kept for an image that has not arrived yet."""


@dataclass(eq=False)
class Bundle:
    """One image, and the messages that belong to it."""

    image: Any
    arrived: Seconds
    depth: Any = None
    camera_info: Any = None
    stamped: dict[str, Any] = field(default_factory=dict)
    """By name, the messages with exactly the image's stamp."""


class Synchroniser:
    """Takes messages in their order of arrival, and leaves `waiting` bundles for its owner to take.

    Depth belongs to the image whose stamp is nearest, within `tolerance`, if they arrive within
    `timeout` of each other. Each of the `stamped` topics has one message for an image.
    Times of arrival may be on any clock.
    """

    def __init__(self, tolerance: Seconds, timeout: Seconds, stamped: Collection[str] = ()) -> None:
        self._tolerance_ns, self.timeout = round(tolerance * 1e9), timeout
        self.waiting: deque[Bundle] = deque()
        self.camera_info: Any = None
        self._depths: deque[tuple[Seconds, Any]] = deque(maxlen=MAX_UNPAIRED)
        self._stamped = {name: deque[Any](maxlen=MAX_UNPAIRED) for name in stamped}

    def add_image(self, image: Any, now: Seconds) -> Bundle:
        bundle, stamp = Bundle(image, now, camera_info=self.camera_info), stamp_ns(image)
        self._forget_depths(now, before_ns=stamp - self._tolerance_ns)
        for _, depth in self._depths:
            self._offer_depth(bundle, depth)
        for name, early in self._stamped.items():
            # A message serves one image, and those before it are of no more use.
            while any(stamp_ns(message) == stamp for message in early):
                bundle.stamped[name] = early.popleft()
        self.waiting.append(bundle)
        return bundle

    def add_depth(self, depth: Any, now: Seconds) -> None:
        self._forget_depths(now)
        self._depths.append((now, depth))
        for bundle in self.waiting:
            self._offer_depth(bundle, depth)

    def add_camera_info(self, camera_info: Any) -> None:
        """An image keeps the calibration that it arrived under, or else takes the first after."""
        self.camera_info = camera_info
        for bundle in self.waiting:
            bundle.camera_info = bundle.camera_info or camera_info

    def add_stamped(self, name: str, message: Any) -> None:
        for bundle in reversed(self.waiting):
            if name not in bundle.stamped and stamp_ns(bundle.image) == stamp_ns(message):
                bundle.stamped[name] = message
                return
        self._stamped[name].append(message)

    def is_pair(self, image: Any, depth: Any) -> bool:
        return _gap(image, depth) <= self._tolerance_ns

    def has_stamped(self, bundle: Bundle) -> bool:
        return bundle.stamped.keys() == self._stamped.keys()

    def has_final_depth(self, bundle: Bundle) -> bool:
        """Whether no later depth can be nearer to the image than those that have arrived."""
        return bool(self._depths) and stamp_ns(self._depths[-1][1]) >= stamp_ns(bundle.image)

    def is_overdue(self, bundle: Bundle, now: Seconds) -> bool:
        return now - bundle.arrived > self.timeout

    def _offer_depth(self, bundle: Bundle, depth: Any) -> None:
        """The nearest in time wins, and the later of equals."""
        best = self._tolerance_ns if bundle.depth is None else _gap(bundle.image, bundle.depth)
        if _gap(bundle.image, depth) <= best:
            bundle.depth = depth

    def _forget_depths(self, now: Seconds, before_ns: int = 0) -> None:
        # Stamps alone won't do: those of some cameras are always zero.
        depths = self._depths
        while depths and (now - depths[0][0] >= self.timeout or stamp_ns(depths[0][1]) < before_ns):
            depths.popleft()


def _gap(a: Any, b: Any) -> int:
    return abs(stamp_ns(a) - stamp_ns(b))
