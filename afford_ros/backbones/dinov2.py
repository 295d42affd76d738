"""The default backbone: DINOv2-S/14, int8 on the CPU and fp16 on CUDA."""

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache, partial
from pathlib import Path

import numpy as np
from PIL import Image
from safetensors import safe_open

from afford_ros.arrays import Floats, Pixels
from afford_ros.backbones import weights
from afford_ros.backbones.base import Backbone, Identity, Tokens
from afford_ros.backbones.runtime import open_session
from afford_ros.backbones.vit_graph import PATCH, WIDTH, build_graph
from afford_ros.pixels import pad_to_square

GRID = 16
IDENTITY = Identity(
    "dinov2-s", weights.SHA256, "zero-padded square of 224, no padding tokens", WIDTH
)
_PRECISION = {"cpu": "int8", "cuda": "fp16", "tensorrt": "fp32", "openvino": "fp32"}
"""Of the graph. The last two lower it as they see fit."""
_TRAINED_GRID = 37


class Dinov2(Backbone):
    identity = IDENTITY

    def __init__(
        self, device: str = "auto", models: str | Path | None = None, precision: str = ""
    ) -> None:
        with safe_open(weights.find_weights(models), "numpy") as file:
            self._session, self.device = open_session(
                lambda on: build_graph(
                    file.get_tensor, precision or _PRECISION[on], on in ("cpu", "cuda")
                ),
                device,
            )
            trained = file.get_tensor("pos_embed")[0, 1:].T
        self.precision = precision or _PRECISION[self.device]
        planes = trained.reshape(WIDTH, _TRAINED_GRID, _TRAINED_GRID)
        self._positions = lru_cache(maxsize=16)(partial(_resample_positions, planes))

    def encode(self, crops: Sequence[Pixels]) -> list[Tokens]:
        """The patch tokens are the eleventh block's, as the last computes only the class token."""
        squares = np.empty((len(crops), GRID * PATCH, GRID * PATCH, 3), np.uint8)
        batches = defaultdict(list)
        for index, crop in enumerate(crops):
            squares[index] = pad_to_square(crop, GRID * PATCH)
            # Rows and columns of patches that hold only padding, on each side.
            blank = tuple(
                int(GRID * (1 - side / max(crop.shape[:2])) / 2) for side in crop.shape[:2]
            )
            # int8 takes one scale from the whole batch, so there a crop's features would depend
            # on its companions.
            batches[blank, index if self.precision == "int8" else 0].append(index)
        encoded = {}
        for ((top, left), _), members in batches.items():
            rows, columns = slice(top, GRID - top), slice(left, GRID - left)
            patches = _cut_patches(squares[members])[:, rows, columns]
            positions = self._positions(GRID, GRID)[rows, columns]
            first, every = self._run(["tokens", "block11"], patches, positions, keep=1)
            for place, index in enumerate(members):
                encoded[index] = Tokens(first[place, 0], every[place, 1:].reshape(positions.shape))
        return [encoded[index] for index in range(len(crops))]

    def frame_tokens(self, rgb: Pixels) -> Floats:
        """Encode a whole picture, whose sides are multiples of 14.

        Returns a token for each patch from blocks 4, 8 and 12, (3, rows, columns, 384).
        """
        patches = _cut_patches(rgb[None])
        rows, columns = patches.shape[1:3]
        positions = self._positions(rows, columns)
        blocks = self._run(["block4", "block8", "tokens"], patches, positions, 1 + rows * columns)
        return np.stack([tokens[0, 1:].reshape(positions.shape) for tokens in blocks])

    def _run(
        self, outputs: list[str], patches: Pixels, positions: Floats, keep: int
    ) -> list[Floats]:
        inputs = {
            "patches": patches.reshape(len(patches), -1, PATCH * PATCH * 3),
            "positions": positions.reshape(1, -1, WIDTH),
            "keep": np.array([keep]),
        }
        return list(self._session.run(outputs, inputs))


def _resample_positions(planes: Floats, rows: int, columns: int) -> Floats:
    # Pillow's antialiased bicubic filter is the one that timm uses.
    size, bicubic = (columns, rows), Image.Resampling.BICUBIC
    return np.dstack([np.asarray(Image.fromarray(one).resize(size, bicubic)) for one in planes])


def _cut_patches(pictures: Pixels) -> Pixels:
    """(batch, height, width, 3) to (batch, rows, columns, 14, 14, 3), as a view."""
    batch, height, width, _ = pictures.shape
    return pictures.reshape(batch, height // PATCH, PATCH, width // PATCH, PATCH, 3).swapaxes(2, 3)
