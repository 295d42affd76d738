"""What every storage format gives."""

from typing import NamedTuple


class Topic(NamedTuple):
    name: str
    kind: str
    """As ROS 2 spells it: sensor_msgs/msg/Image."""
    ros1: bool

    @classmethod
    def of(cls, name: str, kind: str, ros1: bool) -> "Topic":
        return cls(name, kind if "/msg/" in kind else kind.replace("/", "/msg/"), ros1)


class Record(NamedTuple):
    topic: Topic
    recorded_ns: int
    data: bytes
