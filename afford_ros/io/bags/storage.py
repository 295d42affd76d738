"""One file of a recording, read by `mcap` or by `rosbags`, or else salvaged."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from mcap.reader import SeekingReader
from mcap.records import Channel, Message, Schema
from mcap.stream_reader import StreamReader
from rosbags import rosbag1, rosbag2

from afford_ros.errors import AffordError
from afford_ros.io.bags import salvage
from afford_ros.io.bags.records import Record, Topic


class Storage:
    """`records` gives the messages of the `wanted` topics, or of all, and raises at any damage."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def index(self) -> Counter[Topic] | None:
        """The number of messages on each topic, if that is known without reading them."""
        return None

    def records(self, wanted: Collection[str] | None) -> Iterator[Record]:
        raise NotImplementedError


class Mcap(Storage):
    """Not through rosbags, which needs the summary at the end and refuses ROS 1 messages."""

    def index(self) -> Counter[Topic] | None:
        try:
            with self.path.open("rb") as file:
                summary = SeekingReader(file).get_summary()
        except Exception:  # whatever is wrong with the summary, reading on will tell
            return None
        if not (summary and summary.statistics):
            return None
        counts = Counter[Topic]()
        for number, count in summary.statistics.channel_message_counts.items():
            if (channel := summary.channels.get(number)) is None:
                return None
            if channel.schema_id and channel.schema_id not in summary.schemas:
                return None
            counts[self._topic(channel, summary.schemas)] += count
        return counts or None

    def records(self, wanted: Collection[str] | None) -> Iterator[Record]:
        schemas: dict[int, Schema] = {}
        topics: dict[int, Topic] = {}
        with self.path.open("rb") as file:
            for record in StreamReader(file).records:
                if isinstance(record, Schema):
                    schemas[record.id] = record
                elif isinstance(record, Channel):
                    topics[record.id] = self._topic(record, schemas)
                elif isinstance(record, Message) and _is_wanted(topics[record.channel_id], wanted):
                    yield Record(topics[record.channel_id], record.log_time, record.data)

    @staticmethod
    def _topic(channel: Channel, schemas: dict[int, Schema]) -> Topic:
        kind = schemas[channel.schema_id].name if channel.schema_id else ""
        return Topic.of(channel.topic, kind, channel.message_encoding == "ros1")


class Rosbags(Storage):
    """A whole SQLite or ROS 1 file. Making one raises if rosbags can't open it."""

    def __init__(self, path: Path, ros1: bool) -> None:
        super().__init__(path)
        self._ros1, self._counts = ros1, Counter[Topic]()
        with self._reader() as reader:
            for connection in reader.connections:
                self._counts[self._topic(connection)] += connection.msgcount

    def index(self) -> Counter[Topic]:
        return self._counts

    def records(self, wanted: Collection[str] | None) -> Iterator[Record]:
        with self._reader() as reader:
            # To rosbags, no connections mean all.
            if chosen := [
                one for one in reader.connections if _is_wanted(self._topic(one), wanted)
            ]:
                for connection, recorded_ns, data in reader.messages(chosen):
                    yield Record(self._topic(connection), recorded_ns, data)

    def _reader(self) -> Any:
        return rosbag1.Reader(self.path) if self._ros1 else rosbag2.Reader(self.path)

    def _topic(self, connection: Any) -> Topic:
        return Topic.of(connection.topic, connection.msgtype, self._ros1)


class Salvaged(Storage):
    def __init__(self, path: Path, read: Callable[[Path], Iterator[Record]]) -> None:
        super().__init__(path)
        self._read = read

    def records(self, wanted: Collection[str] | None) -> Iterator[Record]:
        return (record for record in self._read(self.path) if _is_wanted(record.topic, wanted))


def _is_wanted(topic: Topic, wanted: Collection[str] | None) -> bool:
    return wanted is None or topic.name in wanted


def open_storage(path: Path) -> Storage:
    with path.open("rb") as file:
        magic = file.read(5)
    if magic == b"\x89MCAP":
        return Mcap(path)
    if magic not in (b"SQLit", b"#ROSB"):
        raise AffordError(f"{path} is not a bag: it is not MCAP, SQLite or a ROS 1 bag")
    ros1 = magic == b"#ROSB"
    if ros1 or not salvage.is_unfinished_sqlite(path):
        with suppress(Exception):  # rosbags passes on the errors of SQLite, YAML and each codec
            return Rosbags(path, ros1)
    return Salvaged(path, salvage.ros1_records if ros1 else salvage.sqlite_records)
