"""Objects as RViz markers."""

from collections.abc import Sequence
from typing import Any

from geometry_msgs.msg import Pose, Vector3
from std_msgs.msg import ColorRGBA
from visualization_msgs.msg import Marker, MarkerArray

from afford_ros.io.overlay import colour_of
from afford_ros.objects import LabelledObject


def to_markers(array: Any, objects: Sequence[LabelledObject]) -> MarkerArray:
    """A box and a caption for each object with a pose, replacing the previous frame's."""
    markers = [Marker(header=array.header, action=Marker.DELETEALL)]
    for message, found in zip(array.objects, objects, strict=True):
        if not message.has_pose:
            continue
        red, green, blue = (channel / 255 for channel in colour_of(found))
        common = {"header": array.header, "id": message.mask_value}
        box = Marker(ns="boxes", type=Marker.CUBE, pose=message.pose, scale=message.size, **common)
        box.color = ColorRGBA(r=red, g=green, b=blue, a=0.45)
        caption = Marker(
            ns="labels", type=Marker.TEXT_VIEW_FACING, scale=Vector3(z=0.015), **common
        )
        caption.pose = Pose(position=message.centroid)
        caption.color = ColorRGBA(r=1.0, g=1.0, b=1.0, a=1.0)
        caption.text = "\n".join(found.labels) or found.instead_of_labels
        markers += [box, caption]
    return MarkerArray(markers=markers)
