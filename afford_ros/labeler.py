"""The one pipeline: encode, segment, describe, decide, measure."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from afford_ros.arrays import Box, Floats, Pixels
from afford_ros.backbones import backbone_for
from afford_ros.backbones.dinov2 import Dinov2
from afford_ros.backbones.profile import profile_for
from afford_ros.bank import edit, store
from afford_ros.bank.loaded import LoadedBank
from afford_ros.config import PARAMETERS, Settings
from afford_ros.descriptions import Description, describe
from afford_ros.errors import AffordError
from afford_ros.methods.decision import Decision
from afford_ros.methods.similarity import Similarity
from afford_ros.objects import LabelledObject
from afford_ros.pixels import check_rgb
from afford_ros.scene.camera import Camera
from afford_ros.scene.cloud import Cloud
from afford_ros.scene.finder import find_objects
from afford_ros.scene.frame import Frame, make_frame
from afford_ros.scene.geometry import measure_region
from afford_ros.scene.patches import on_patch_grid
from afford_ros.scene.region import Region, cut_out
from afford_ros.scene.support import Support, find_support
from afford_ros.threads import one_blas_thread

Reuse = Callable[[Sequence[Region]], Mapping[int, Description]]
"""Given a frame's regions, the descriptions that still hold, by the region's place."""
_FITTED = {"method", "neighbours", "dimensions", "threshold"}


@dataclass(frozen=True, eq=False)
class Result:
    """All that the pipeline made of one frame. The sequences have an entry for each object."""

    frame: Frame
    patch_tokens: Floats | None
    """The frame's, (rows, columns, d). None where the objects didn't have to be found."""
    cloud: Cloud | None
    support: Support | None
    regions: Sequence[Region]
    crops: Sequence[Pixels]
    descriptions: Sequence[Description]
    decisions: Sequence[Decision]


class Labeler:
    """Finds the objects in a picture and says what can be done with each.

    `bank` is a bank file, by default the starter bank. The keywords are the fields of
    `afford_ros.config.Settings`. Without `explored`, there are no registrations.
    """

    def __init__(
        self,
        bank: str | Path | None = None,
        regions: str = Settings.regions,
        device: str = Settings.device,
        **settings: Any,
    ) -> None:
        settings.update(bank=bank, regions=regions, device=device)
        self.settings = Settings(**settings)
        path = store.bank_path(self.settings.bank)
        with store.reading(path) as file:
            identity = file.identity
        self.backbone = backbone_for(identity, path, self.settings.device, self.settings.models)
        self.profile = profile_for(self.backbone, self.settings.profile)
        self.similarity = Similarity(self.profile.space, self.settings.similarity)
        self._bank = LoadedBank(path, self.backbone, self.similarity, self.settings)
        if self.settings.explored:
            self.explore(self.settings.explored)

    def label(
        self,
        rgb: Pixels,
        depth: np.ndarray | None = None,
        camera: Camera | None = None,
        boxes: Sequence[Box] | None = None,
    ) -> list[LabelledObject]:
        """Judge one picture on its own.

        `rgb` is (height, width, 3) uint8. `depth` is (height, width), aligned to it, as uint16
        millimetres or float metres, and needs `camera`. With `boxes`, those are the objects.
        """
        given = None if boxes is None else [Region(box) for box in boxes]
        return self.objects_of(self.run(make_frame(rgb, depth, camera, given=given)))

    def run(self, frame: Frame, reuse: Reuse = lambda regions: {}) -> Result:
        """Take one frame through the pipeline."""
        with one_blas_thread():
            tokens, cloud = self.encode(frame), self.points(frame)
            regions, support = self.segment(frame, tokens, cloud)
            crops = self.cut(frame, regions)
            descriptions = self.describe(crops, reuse(regions))
            decisions = self.decide(descriptions)
            regions, support = self.measure(regions, cloud, support)
        return Result(frame, tokens, cloud, support, regions, crops, descriptions, decisions)

    def encode(self, frame: Frame) -> Floats | None:
        """Compute the frame's patch tokens, (rows, columns, d), if objects have to be found."""
        if frame.given is not None or self.settings.regions == "whole":
            return None
        return self._finder[0].patch_tokens(on_patch_grid(frame.rgb))

    def points(self, frame: Frame) -> Cloud | None:
        if frame.depth is None or frame.camera is None:
            return None
        return Cloud.from_depth(frame.depth, frame.camera, self.settings.geometry)

    def segment(
        self, frame: Frame, tokens: Floats | None, cloud: Cloud | None
    ) -> tuple[list[Region], Support | None]:
        if tokens is None:
            return [Region(frame.box)] if frame.given is None else list(frame.given), None
        return find_objects(frame.rgb, tokens, cloud, self._finder[1], self.settings.geometry)

    def cut(self, frame: Frame, regions: Sequence[Region]) -> list[Pixels]:
        """What the backbone sees of each region. A box that was given is taken as it is."""
        margin = self.settings.crop_margin if frame.given is None else 0
        return [cut_out(frame.rgb, region.box, margin) for region in regions]

    def describe(
        self, crops: Sequence[Pixels], reused: Mapping[int, Description]
    ) -> list[Description]:
        """Embed each crop whose place is not in `reused`."""
        places = range(len(crops))
        new = iter(describe(self.backbone, [crops[n] for n in places if n not in reused]))
        return [reused[n] if n in reused else next(new) for n in places]

    def decide(
        self, descriptions: Sequence[Description], own: Sequence[Collection[int]] | None = None
    ) -> list[Decision]:
        """Compare with the bank. `own` may hold the ids that were registered on each object."""
        return self._bank.snapshot.decide(descriptions, own)

    def measure(
        self, regions: Sequence[Region], cloud: Cloud | None, support: Support | None = None
    ) -> tuple[list[Region], Support | None]:
        """Give the regions their geometry, and find the support if it is not known yet."""
        if cloud is None or not regions:
            return [replace(region, geometry=None) for region in regions], support
        settings = self.settings.geometry
        support = support or find_support(cloud, [region.box for region in regions], settings)
        return [measure_region(region, cloud, support, settings) for region in regions], support

    def objects_of(self, result: Result) -> list[LabelledObject]:
        pairs = enumerate(zip(result.regions, result.decisions, strict=True), 1)
        return [
            LabelledObject.of(number, region, decision, result.frame.rgb.shape, self.settings)
            for number, (region, decision) in pairs
        ]

    def register(
        self,
        rgb: Pixels,
        labels: str | Sequence[str] = (),
        refuted: str | Sequence[str] = (),
        source: str = "",
    ) -> int:
        """Record what worked and failed on the one object in `rgb`. Returns the example's id."""
        path = self._required_explored()
        with one_blas_thread():
            new = edit.make_registration(self.backbone, check_rgb(rgb), labels, refuted, source)
            (number,) = edit.register(path, self.backbone.identity, [new])
            self._bank.refresh_explored()
        return number

    def forget(self, example_id: int) -> None:
        """Undo a registration."""
        edit.remove(self._required_explored(), [example_id], registrations_only=True)
        with one_blas_thread():
            self._bank.refresh_explored()

    def explore(self, explored: str | Path) -> None:
        """Use this file for registrations from now on, even if reading it raises an error."""
        self._bank.use_explored(store.bank_path(explored))

    def refresh(self, timeout: float = store.TIMEOUT) -> None:
        """Take in what others have changed in the bank and the explored file."""
        self._bank.refresh(timeout)

    def configure(self, **changes: Any) -> None:
        """Change the settings that the node can change while it runs."""
        if fixed := [
            name for name in changes if not (name in PARAMETERS and PARAMETERS[name].live)
        ]:
            raise AffordError(f"{fixed[0]} cannot be changed once a labeler is made")
        settings = replace(self.settings, **changes)
        if any(getattr(settings, name) != getattr(self.settings, name) for name in _FITTED):
            self._bank.refit(settings)
        self.settings = settings

    @property
    def revision(self) -> int:
        """A count that grows with every change to the bank, the registrations or the method."""
        return self._bank.snapshot.revision

    @property
    def labels(self) -> tuple[str, ...]:
        """Those that the bank's examples have."""
        return self._bank.snapshot.labels

    @property
    def bank(self) -> Path:
        return self._bank.path

    @property
    def explored(self) -> Path | None:
        return self._bank.explored

    def _required_explored(self) -> Path:
        if self.explored is None:
            raise AffordError("registrations need a file: pass explored= to Labeler")
        return self.explored

    @cached_property
    def _finder(self) -> tuple[Dinov2, Floats]:
        """Objects are found with the default backbone, whichever one the bank uses."""
        if isinstance(backbone := self.backbone, Dinov2):
            profile = self.profile
        else:
            profile = profile_for(backbone := Dinov2(backbone.device, self.settings.models))
        assert profile.finder is not None
        return backbone, profile.finder.astype(np.float32)
