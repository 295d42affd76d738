"""A picture with true masks, as the segmentation head learns from it."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from afford_ros.arrays import Floats, Pixels

BACKGROUND, LAST_OBJECT = 0, 250
"""Objects have the ids from 1 to `LAST_OBJECT`."""
ROBOT, PERSON = 251, 252
MAYBE_OBJECT = 254
"""Background, or an object that has no mask. Never a robot or a person."""
UNKNOWN = 255
"""Anything at all."""


@dataclass(frozen=True, eq=False)
class Scene:
    rgb: Pixels
    ids: NDArray[np.uint8]
    """(height, width): what each pixel shows."""
    depth: Floats | None = None
    """(height, width): metres along the optical axis, without a sensor's noise. Holes are 0."""

    def save(self, stem: Path) -> None:
        """Write STEM.ids.png, STEM.depth.png in millimetres, and last STEM.jpg."""
        stem.parent.mkdir(parents=True, exist_ok=True)
        cv2.imwrite(f"{stem}.ids.png", self.ids)
        if self.depth is not None:
            cv2.imwrite(f"{stem}.depth.png", (self.depth * 1000).clip(0, 65535).astype(np.uint16))
        cv2.imwrite(f"{stem}.jpg", self.rgb[..., ::-1], [cv2.IMWRITE_JPEG_QUALITY, 92])

    @classmethod
    def load(cls, stem: Path) -> "Scene":
        def read(suffix: str) -> np.ndarray:
            return np.asarray(cv2.imread(f"{stem}{suffix}", cv2.IMREAD_UNCHANGED))

        has_depth = Path(f"{stem}.depth.png").exists()
        return cls(
            rgb=np.ascontiguousarray(read(".jpg")[..., ::-1]),
            ids=read(".ids.png"),
            depth=read(".depth.png") / np.float32(1000) if has_depth else None,
        )
