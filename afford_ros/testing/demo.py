"""What `afford demo` does over ROS 2."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sensor_msgs.msg import Image

from afford_ros import samples, srv
from afford_ros.arrays import Pixels
from afford_ros.errors import AffordError
from afford_ros.io.images import load_depth, load_rgb
from afford_ros.io.messages import decode_colour, decode_objects, stamp_ns
from afford_ros.objects import LabelledObject
from afford_ros.ros.convert import to_camera_info, to_image
from afford_ros.scene.boxes import iou
from afford_ros.scene.camera import Camera
from afford_ros.testing.rig import Rig, open_rig

NEW_LABEL = "throw"


@dataclass(frozen=True)
class Run:
    before: list[LabelledObject]
    object_id: int
    reply: str
    after: list[LabelledObject]
    overlay: Pixels


def show_rgbd(rig: Rig, colour: Path, depth: Path) -> Any:
    header = rig.header()
    return rig.show(
        to_image(header, load_rgb(colour)),
        camera_info=to_camera_info(header, Camera.load(samples.CAMERA)),
        depth=to_image(header, load_depth(depth)),
    )


def play() -> Run:
    *earlier, last = samples.scene_frames()
    with open_rig() as rig:
        rig.start()
        overlays = rig.listen(Image, "affordances/image")
        for frame in earlier:
            before = decode_objects(show_rgbd(rig, *frame))
        if not before:
            raise AffordError("the node found no object in the built-in scene")
        ball = before[iou([samples.OBJECTS["ball"]], [found.box for found in before]).argmax()]
        reply = rig.call(
            srv.RegisterAffordance, "register_affordance", labels=[NEW_LABEL], object_id=ball.id
        )
        if not reply.success:
            raise AffordError(f"the registration failed: {reply.message}")
        array = show_rgbd(rig, *last)
        rig.wait(lambda: overlays and stamp_ns(overlays[-1]) == stamp_ns(array), "the overlay")
    return Run(before, ball.id, reply.message, decode_objects(array), decode_colour(overlays[-1]))
