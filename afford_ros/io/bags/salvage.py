"""What rosbags can't read: the files that a killed recorder or a cut copy leaves.

Each function reads from the front, gives what is there, and raises where the file breaks off.
"""

import bz2
import io
import sqlite3
import struct
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import BinaryIO

import lz4.frame

from afford_ros.io.bags.records import Record, Topic

_ROS1_MAGIC = b"#ROSBAG V2.0\n"
_MESSAGE, _CHUNK, _CHUNK_INFO, _CONNECTION = b"\x02", b"\x05", b"\x06", b"\x07"
_CODECS = {b"bz2": bz2.decompress, b"lz4": lz4.frame.decompress}


def is_unfinished_sqlite(path: Path) -> bool:
    """rosbags would open such a file, and silently miss or garble its last messages."""
    return _write_ahead_log(path).exists() or _ends_inside_a_page(path)


def sqlite_records(path: Path) -> Iterator[Record]:
    has_log = _write_ahead_log(path).exists()
    address = f"{path.absolute().as_uri()}?{'mode=ro' if has_log else 'immutable=1'}"
    with closing(sqlite3.connect(address, uri=True)) as database:
        database.execute("PRAGMA writable_schema = ON")  # opens a file shorter than it claims
        rows = database.execute("SELECT id, name, type FROM topics")
        topics = {number: Topic.of(name, kind, False) for number, name, kind in rows}
        rows = database.execute("SELECT topic_id, timestamp, data FROM messages ORDER BY id")
        for number, recorded_ns, data in rows:
            yield Record(topics[number], recorded_ns, data)
    if not has_log and _ends_inside_a_page(path):
        raise EOFError("its last page is incomplete")


def _write_ahead_log(path: Path) -> Path:
    return path.with_name(f"{path.name}-wal")


def _ends_inside_a_page(path: Path) -> bool:
    with path.open("rb") as file:
        stated = int.from_bytes(file.read(18)[16:], "big")
    return path.stat().st_size % (stated if stated > 1 else 65536) > 0


def ros1_records(path: Path) -> Iterator[Record]:
    topics: dict[bytes, Topic] = {}
    fields: dict[bytes, bytes] = {}
    with path.open("rb") as file:
        file.seek(len(_ROS1_MAGIC))
        for fields, data in _entries(file):
            if fields[b"op"] == _CONNECTION:
                kind = _fields(data)[b"type"].decode()
                topics[fields[b"conn"]] = Topic.of(fields[b"topic"].decode(), kind, True)
            elif fields[b"op"] == _MESSAGE:
                seconds, nanoseconds = struct.unpack("<II", fields[b"time"])
                yield Record(topics[fields[b"conn"]], seconds * 10**9 + nanoseconds, data)
    if topics and fields[b"op"] != _CHUNK_INFO:
        raise EOFError("the index is missing")


def _entries(file: BinaryIO) -> Iterator[tuple[dict[bytes, bytes], bytes]]:
    while size := file.read(4):
        fields = _fields(_block(file, size))
        size = file.read(4)
        if fields[b"op"] != _CHUNK:
            yield fields, _block(file, size)
        elif fields[b"compression"] != b"none":  # a plain chunk's entries simply follow
            yield from _entries(io.BytesIO(_CODECS[fields[b"compression"]](_block(file, size))))


def _fields(header: bytes) -> dict[bytes, bytes]:
    file, fields = io.BytesIO(header), {}
    while size := file.read(4):
        name, _, value = _block(file, size).partition(b"=")
        fields[name] = value
    return fields


def _block(file: BinaryIO, size: bytes) -> bytes:
    (length,) = struct.unpack("<I", size)
    if len(block := file.read(length)) < length:
        raise EOFError("a record is cut short")
    return block
