"""An object over time, and a frame in which all were searched for."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from afford_ros.arrays import Pixels
from afford_ros.descriptions import Description
from afford_ros.labeler import Result
from afford_ros.scene.region import Region
from afford_ros.tracking.motion import Pyramid


@dataclass(frozen=True, eq=False)
class Track:
    id: int
    region: Region
    whole: Region
    """Where the whole object is. It differs from `region` while something hides a part."""
    description: Description
    thumbnail: Pixels
    """Of the whole, as it was when it was embedded."""
    embedded_at: float
    seen_at: float
    continues: bool = False
    """Whether this view follows from the previous one, so that its labels may be held steady."""

    @property
    def occluded(self) -> bool:
        return self.whole is not self.region


@dataclass(frozen=True, eq=False)
class Keyframe:
    """A frame that went through the pipeline."""

    result: Result
    pyramid: Pyramid
    time: float
    tracks: Sequence[Track]
    """One for each of the result's objects, in their order."""
    bodies: Mapping[int, Region]
    """The result's robots and people, by id."""
    lost: Sequence[Track]
    """Not seen here. Their boxes have been moved with the camera."""
    embedded: int
    """How many crops went through the backbone."""
