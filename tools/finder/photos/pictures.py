"""Reading a row's picture, and bringing a scene to one of the sizes that the head trains on."""

import base64
import re
from pathlib import Path

import cv2
import numpy as np

from afford_ros.arrays import Pixels
from afford_ros.learning.finder.scenes import Scene

Row = dict[str, str]
SIZES = ((448, 336), (518, 294), (392, 392), (336, 448))
"""Width and height, each of about 768 patches."""
LONGEST_SIDE = 1024


def name_of(row: Row) -> str:
    file = Path(row["file"])
    parts = [file.parent.name, file.stem, row["frame"], *row["crop"].split()]
    return "-".join(filter(None, parts))


def read(row: Row, sources: Path) -> Pixels:
    bgr = decode(sources / row["file"], int(row["frame"] or 0))
    if row["crop"]:
        height, width = bgr.shape[:2]
        percent = np.array(row["crop"].split(), float)
        left, top, right, bottom = (percent / 100 * [width, height, width, height]).astype(int)
        bgr = bgr[top:bottom, left:right]
    if (scale := LONGEST_SIDE / max(bgr.shape)) < 1:
        bgr = cv2.resize(bgr, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    return np.ascontiguousarray(bgr[..., ::-1])


def decode(path: Path, frame: int = 0) -> np.ndarray:
    """Blue, green and red of a picture, a video's frame or a page's embedded picture."""
    if path.suffix in (".mp4", ".gif"):
        video = cv2.VideoCapture(str(path))
        video.set(cv2.CAP_PROP_POS_FRAMES, frame)
        bgr: np.ndarray | None = video.read()[1]
    elif path.suffix == ".html":
        embedded = re.findall(rb"base64,([\w+/=]+)", path.read_bytes())[frame]
        bgr = cv2.imdecode(np.frombuffer(base64.b64decode(embedded), np.uint8), cv2.IMREAD_COLOR)
    elif path.suffix == ".hdr":
        light = np.asarray(cv2.imread(str(path), cv2.IMREAD_UNCHANGED))
        bgr = (255 * (light / (light + 3 * np.median(light))) ** 0.55).astype(np.uint8)
    else:
        bgr = cv2.imread(str(path))
    if bgr is None:
        raise ValueError(f"{path} has no picture number {frame}")
    return bgr


def fitted(scene: Scene) -> Scene:
    """The scene, stretched to the size with the nearest aspect."""
    height, width = scene.ids.shape
    return resized(scene, min(SIZES, key=lambda s: abs(np.log(s[0] / s[1] * height / width))))


def resized(scene: Scene, size: tuple[int, int]) -> Scene:
    smoothing = cv2.INTER_AREA if size[0] < scene.ids.shape[1] else cv2.INTER_CUBIC
    return Scene(
        np.asarray(cv2.resize(scene.rgb, size, interpolation=smoothing), np.uint8),
        np.asarray(cv2.resize(scene.ids, size, interpolation=cv2.INTER_NEAREST_EXACT), np.uint8),
    )
