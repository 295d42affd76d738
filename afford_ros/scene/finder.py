"""Finding objects, robots and people without knowing their classes."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import onnxruntime as ort

from afford_ros.arrays import Floats, Pixels
from afford_ros.backbones import Backbone
from afford_ros.backbones.dinov2 import IDENTITY, Dinov2
from afford_ros.backbones.profile import SHIPPED, Profile
from afford_ros.backbones.runtime import open_session
from afford_ros.config import DEFAULTS, Settings
from afford_ros.descriptions import Description
from afford_ros.errors import AffordError
from afford_ros.kinds import OBJECT
from afford_ros.scene.frame import Frame
from afford_ros.scene.head_inputs import on_patch_grid, pixel_planes
from afford_ros.scene.masks import regions_of
from afford_ros.scene.proposals import HeadOutputs
from afford_ros.scene.region import Region


def finder_path(settings: Settings) -> Path:
    return Path(settings.finder).expanduser() if settings.finder else SHIPPED


class Finder:
    """It works on the default backbone's tokens, whichever `backbone` the bank uses."""

    def __init__(self, backbone: Backbone, settings: Settings = DEFAULTS) -> None:
        self._settings, self._is_shared = settings.segmentation, isinstance(backbone, Dinov2)
        self._backbone = (
            backbone if isinstance(backbone, Dinov2) else Dinov2(backbone.device, settings.models)
        )
        if (weights := Profile.load(path := finder_path(settings), IDENTITY).finder) is None:
            raise AffordError(f"the profile {path} holds no finder")
        self.weights = weights

    def encode(self, rgb: Pixels) -> Floats:
        """Compute a frame's patch tokens from three blocks, (3, rows, columns, d)."""
        return self._backbone.frame_tokens(on_patch_grid(rgb))

    def segment(self, frame: Frame, tokens: Floats) -> list[Region]:
        """Outline the objects, and then the robots and the people. No two masks overlap."""
        if min(frame.rgb.shape[:2]) < self._settings.min_side:
            return []
        planes = pixel_planes(frame.rgb, frame.depth, *tokens.shape[1:3])
        outputs = HeadOutputs(*self._head.run(None, {"tokens": tokens, "planes": planes}))
        return regions_of(outputs, frame.rgb.shape, self._settings)

    def identify(
        self, crops: Sequence[Pixels], descriptions: Sequence[Description]
    ) -> list[Description]:
        """Set the `kind` of each crop's description, whoever has outlined the crop."""
        shared = [one.features for one in descriptions]
        features = shared if self._is_shared else self._backbone.embed(crops)
        return [
            replace(description, kind=self.weights.kind_of(own))
            for description, own in zip(descriptions, features, strict=True)
        ]

    def require_object(self, crop: Pixels, name: str = "the picture") -> None:
        """Raise for a picture that must not be registered."""
        if (kind := self.weights.kind_of(self._backbone.embed([crop])[0])) != OBJECT:
            raise AffordError(f"{name} shows a {kind}, and only objects can be registered")

    @cached_property
    def _head(self) -> ort.InferenceSession:
        return open_session(lambda device: self.weights.head, self._backbone.device)[0]
