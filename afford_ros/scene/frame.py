"""One picture, with what came with it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from afford_ros.arrays import Bools, Box, Floats, Pixels
from afford_ros.errors import AffordError
from afford_ros.pixels import check_rgb, crop
from afford_ros.scene.camera import Camera
from afford_ros.scene.given import MAX_REGIONS, ignored_in, regions_in
from afford_ros.scene.region import Region


@dataclass(frozen=True, eq=False)
class Frame:
    """Plain data. `make_frame` and `with_depth` check what a user or a message brings."""

    rgb: Pixels
    depth: Floats | None = None
    """(height, width), in metres, with 0 in holes."""
    camera: Camera | None = None
    stamp: float = 0.0
    """Seconds."""
    frame_id: str = ""
    camera_pose: Floats | None = None
    """(4, 4): from the camera's optical frame to a fixed one, where that is known."""
    ignore: Bools | None = None
    """(height, width): true for the pixels to leave out."""
    given: Sequence[Region] | None = None
    """The objects, if someone else has found them."""

    @property
    def box(self) -> Box:
        return 0, 0, self.rgb.shape[1], len(self.rgb)


def make_frame(
    rgb: Pixels,
    depth: np.ndarray | None = None,
    camera: Camera | None = None,
    *,
    given: Sequence[Region] | None = None,
    masks: np.ndarray | None = None,
    ignore: np.ndarray | None = None,
    stamp: float = 0.0,
    frame_id: str = "",
) -> Frame:
    """Check a picture and what comes with it. The arrays are as for `Labeler.label`."""
    rgb = check_rgb(rgb)
    if masks is not None:
        if given is not None:
            raise AffordError("give boxes or masks, not both")
        given = regions_in(masks, rgb.shape)
    elif given is not None:
        if len(given) > MAX_REGIONS:
            raise AffordError(f"there are {len(given)} boxes; the limit is {MAX_REGIONS}")
        for region in given:
            crop(rgb, region.box)
    if not np.isfinite(stamp):
        raise AffordError(f"the stamp is {stamp}; it must be a number of seconds")
    frame = Frame(rgb, camera=camera, stamp=stamp, frame_id=frame_id, given=given)
    frame = frame if ignore is None else ignoring(frame, ignore)
    return frame if depth is None else with_depth(frame, depth, camera)


def ignoring(frame: Frame, ignore: np.ndarray) -> Frame:
    """Also leave out the pixels at which `ignore`, (height, width), is not 0."""
    more = ignored_in(ignore, frame.rgb.shape)
    return replace(frame, ignore=more if frame.ignore is None else frame.ignore | more)


def with_depth(frame: Frame, depth: np.ndarray, camera: Camera | None) -> Frame:
    """Add aligned depth, (height, width) in uint16 millimetres or float metres."""
    return replace(frame, depth=_metres(depth, frame.rgb, camera), camera=camera)


def _metres(depth: np.ndarray, rgb: Pixels, camera: Camera | None) -> Floats:
    depth = np.asarray(depth)
    if camera is None:
        raise AffordError("depth needs the camera's calibration")
    size = f"{rgb.shape[1]}x{len(rgb)}"
    if depth.shape != rgb.shape[:2]:
        raise AffordError(
            f"depth is not aligned to colour: it is {'x'.join(map(str, depth.shape[::-1]))} "
            f"and the image {size}"
        )
    if (camera.height, camera.width) != rgb.shape[:2]:
        raise AffordError(
            f"the calibration is for {camera.width}x{camera.height}, but the image is {size}"
        )
    if depth.dtype.kind == "f":
        return np.where((depth > 0) & (depth < np.inf), depth, 0).astype(np.float32, copy=False)
    if depth.dtype.kind != "u" or depth.dtype.itemsize != 2:
        raise AffordError(f"depth is {depth.dtype}; it must be uint16 millimetres or float metres")
    return np.multiply(depth, 0.001, dtype=np.float32)
