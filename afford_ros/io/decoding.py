"""From an image and its messages to a frame, for the node and for bags."""

from dataclasses import dataclass

from afford_ros.errors import AffordError
from afford_ros.io.messages import (
    decode_aligned_depth,
    decode_colour,
    decode_detections,
    decode_mask,
    stamp_ns,
)
from afford_ros.io.sync import Bundle
from afford_ros.scene.frame import Frame, make_frame, with_depth


@dataclass(frozen=True)
class DepthTopics:
    """Where depth is expected. The names are for the messages about it."""

    depth: str
    camera_info: str


def decode_frame(bundle: Bundle, expected: DepthTopics | None) -> tuple[Frame, str | None]:
    """Decode a bundle. A bad image or mask raises, but trouble with depth costs only the poses.

    Returns the frame, and why it has no depth if it should have had some.
    """
    image = bundle.image
    rgb, detections = decode_colour(image), bundle.stamped.get("detections")
    masks, ignore = bundle.stamped.get("masks"), bundle.ignore_mask
    frame = make_frame(
        rgb,
        given=None if detections is None else decode_detections(detections, rgb.shape),
        masks=None if masks is None else decode_mask(masks),
        ignore=None if ignore is None else decode_mask(ignore),
        stamp=stamp_ns(image) / 1e9,
        frame_id=image.header.frame_id,
    )
    if expected is None:
        return frame, None
    if bundle.depth is None:
        problem = f"depth on {expected.depth} has stopped, or has other stamps"
    elif bundle.camera_info is None:
        problem = f"depth needs a calibration, and none has arrived on {expected.camera_info}"
    else:
        try:
            depth, camera = decode_aligned_depth(bundle.depth, image, bundle.camera_info)
            return with_depth(frame, depth, camera), None
        except AffordError as error:
            problem = str(error)
    return frame, f"{problem}; going on without depth"
