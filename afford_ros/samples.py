"""Built-in pictures: a few RGB-D frames rendered from the YCB scans, and blank pictures."""

from pathlib import Path

import numpy as np

from afford_ros.arrays import Box, Pixels
from afford_ros.io.images import load_rgb
from afford_ros.pixels import crop, resize

SCENE = Path(__file__).resolve().parent / "data" / "scene"
CAMERA = SCENE / "camera.json"
OBJECTS: dict[str, Box] = {
    "bottle": (461, 207, 133, 163),
    "bowl": (97, 142, 146, 114),
    "mug": (187, 257, 116, 118),
    "scissors": (343, 111, 149, 68),
    "sponge": (31, 314, 129, 122),
    "ball": (366, 272, 69, 69),
}
"""Where each object is in the first frame, with a margin."""
_BARE: tuple[Box, ...] = (
    (200, 390, 440, 90),
    (250, 130, 100, 130),
    (0, 0, 640, 110),
    (0, 0, 160, 140),
)


def scene_frames() -> list[tuple[Path, Path]]:
    """The colour and depth file of each frame."""
    return list(zip(sorted(SCENE.glob("color_*")), sorted(SCENE.glob("depth_*")), strict=True))


def object_pictures() -> dict[str, Pixels]:
    frame = load_rgb(scene_frames()[0][0])
    return {name: crop(frame, box) for name, box in OBJECTS.items()}


def object_views() -> list[list[Pixels]]:
    """Each object's picture, then that mirrored, closer, further off, and darker on its side."""
    frame, views = load_rgb(scene_frames()[0][0]), []
    for x, y, width, height in OBJECTS.values():
        picture, step = crop(frame, (x, y, width, height)), min(width, height) // 6
        wider = frame[y - step : y + height + step, x - step : x + width + step]
        others = picture[:, ::-1], picture[step:, step:], wider, np.rot90(picture) // 2
        views.append([picture, *map(np.ascontiguousarray, others)])
    return views


def blank_pictures() -> list[Pixels]:
    """Plain, noisy and blotchy frames, and bare parts of the scene."""
    random = np.random.default_rng(0)
    shades = [(level,) * 3 for level in (0, 20, 90, 170, 255)] + [(190, 40, 40), (40, 90, 190)]
    pictures = []
    for shade in shades:
        for (height, width), spread in ((1, 1), 0), ((168, 224), 8), ((224, 224), 40), ((3, 4), 15):
            noisy = random.normal(shade, spread, (height, width, 3)).clip(0, 255).astype(np.uint8)
            pictures.append(resize(noisy, 224, random.choice([126, 168, 224])))
    frame = load_rgb(scene_frames()[0][0])
    return pictures + [crop(frame, box) for box in _BARE]
