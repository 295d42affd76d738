"""Pairing colour with depth, calibration and other messages by time, for the node and for bags."""

import math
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
    ignore_mask: Any = None
    stamped: dict[str, Any] = field(default_factory=dict)
    """By name, the messages with exactly the image's stamp."""


class Synchroniser:
    """Takes messages in their order of arrival, and leaves `waiting` bundles for its owner to take.

    Depth belongs to the image whose stamp is nearest, within `tolerance`, if they arrive within
    `timeout` of each other. Each of the `stamped` topics has one message for an image. An image
    takes the ignore mask that is nearest in time, however far, as that may be a fixed picture.
    Times of arrival may be on any clock.
    """

    def __init__(self, tolerance: Seconds, timeout: Seconds, stamped: Collection[str] = ()) -> None:
        self._tolerance_ns, self.timeout = round(tolerance * 1e9), timeout
        self.waiting: deque[Bundle] = deque()
        self.camera_info: Any = None
        self._depths: deque[tuple[Seconds, Any]] = deque(maxlen=MAX_UNPAIRED)
        self._ignore_masks: deque[Any] = deque(maxlen=MAX_UNPAIRED)
        self._ignore_mask_changed = -math.inf
        self._stamped = {name: deque[Any](maxlen=MAX_UNPAIRED) for name in stamped}

    def add_image(self, image: Any, now: Seconds) -> Bundle:
        bundle, stamp = Bundle(image, now, camera_info=self.camera_info), stamp_ns(image)
        self._forget_depths(now, before_ns=stamp - self._tolerance_ns)
        for _, depth in self._depths:
            self._offer_depth(bundle, depth)
        masks = self._ignore_masks
        while len(masks) > 1 and stamp_ns(masks[1]) <= stamp:
            masks.popleft()
        bundle.ignore_mask = _nearest(image, *masks)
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

    def add_ignore_mask(self, mask: Any, now: Seconds) -> None:
        if self._ignore_masks and bytes(self._ignore_masks[-1].data) != bytes(mask.data):
            self._ignore_mask_changed = now
        self._ignore_masks.append(mask)
        for bundle in self.waiting:
            bundle.ignore_mask = _nearest(bundle.image, bundle.ignore_mask, mask)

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
        return bool(self._depths) and _reaches(self._depths[-1][1], bundle.image)

    def has_ignore_mask(self, bundle: Bundle, now: Seconds) -> bool:
        """Whether an image has its own mask, or one that has not changed lately."""
        if bundle.ignore_mask is None:
            return False
        is_fixed = now - self._ignore_mask_changed > self.timeout
        is_own = self.is_pair(bundle.image, bundle.ignore_mask)
        return is_fixed or is_own or self.has_final_ignore_mask(bundle)

    def has_final_ignore_mask(self, bundle: Bundle) -> bool:
        return bool(self._ignore_masks) and _reaches(self._ignore_masks[-1], bundle.image)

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


def _nearest(image: Any, *messages: Any) -> Any:
    """In time, and the later of equals. None if there are only Nones."""
    given = [message for message in reversed(messages) if message is not None]
    return min(given, key=lambda message: _gap(image, message), default=None)


def _reaches(message: Any, image: Any) -> bool:
    return stamp_ns(message) >= stamp_ns(image)


def _gap(a: Any, b: Any) -> int:
    return abs(stamp_ns(a) - stamp_ns(b))
