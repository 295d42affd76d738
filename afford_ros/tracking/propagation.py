"""Answering a frame from the last keyframe, without the backbone."""

from afford_ros.config import MotionSettings
from afford_ros.scene.frame import Frame
from afford_ros.scene.region import Region
from afford_ros.tracking.changes import is_unchanged, thumbnail
from afford_ros.tracking.motion import Motion, Pyramid, move_region, shifted
from afford_ros.tracking.tracks import Keyframe


def follow_flow(
    keyframe: Keyframe, frame: Frame, pyramid: Pyramid, settings: MotionSettings
) -> list[Region] | None:
    """Move a keyframe's objects, and then its bodies, to a later frame.

    None if one has changed, or anything is new.
    """
    earlier = [*keyframe.result.regions, *keyframe.result.bodies]
    boxes = [region.box for region in earlier]
    motion, regions = Motion(keyframe.pyramid, pyramid, boxes, settings), []
    for old, shift in zip(earlier, motion.shifts, strict=True):
        if (region := move_region(old, shift, frame.box)) is None:
            return None
        before = thumbnail(keyframe.result.frame.rgb, shifted(region.box, -shift), settings)
        if not is_unchanged(before, thumbnail(frame.rgb, region.box, settings), region, settings):
            return None
        regions.append(region)
    explained = [*(region.box for region in regions), *map(motion.predict, boxes)]
    limit = settings.new_when_moving if motion.camera_moved else settings.new_when_still
    return regions if motion.unexplained(explained) <= limit else None
