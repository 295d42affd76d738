"""What a crop is compared by: the backbone's features, and its colours."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from afford_ros.arrays import Floats, Pixels, unit
from afford_ros.backbones import Backbone
from afford_ros.kinds import OBJECT
from afford_ros.pixels import resize


@dataclass(frozen=True, eq=False)
class Description:
    features: Floats
    """(d,), unnormalised."""
    colours: Floats
    """(324,), of unit length."""
    patch_tokens: Floats | None = None
    """(rows, columns, d). The grid is centred on the crop, and spans its longer side."""
    kind: str = OBJECT


def describe(backbone: Backbone, crops: Sequence[Pixels]) -> list[Description]:
    return [
        Description(tokens.features, colour_histogram(crop), tokens.patches)
        for crop, tokens in zip(crops, backbone.encode(crops), strict=True)
    ]


def stacked(descriptions: Sequence[Description]) -> tuple[Floats, Floats]:
    """Give the methods their arrays: the features, (n, d), and the colours, (n, 324)."""
    features = np.array([one.features for one in descriptions])
    return features, np.array([one.colours for one in descriptions])


def _soft_bins(first: int, last: int, count: int) -> Floats:
    """Each of the 256 levels shared between its two nearest bins, (256, count)."""
    places = np.interp(np.arange(256), [first, last], [0, count - 1])
    return np.maximum(1 - np.abs(places[:, None] - np.arange(count)), 0).astype(np.float32)


# Banks store these histograms, so the numbers are part of their format and are no settings.
_SIDE, _SIGMA = 32, 6.0
_LIGHTNESS, _CHROMA = _soft_bins(32, 224, 4), _soft_bins(64, 192, 9)
_FALL_OFF = np.exp(-((np.arange(_SIDE) - (_SIDE - 1) / 2) ** 2) / (2 * _SIGMA**2))
_CENTRE_WEIGHTS = np.outer(_FALL_OFF, _FALL_OFF).reshape(-1, 1).astype(np.float32)


def colour_histogram(crop: Pixels) -> Floats:
    """Sum up the colours of a crop's middle, as the root of a soft Lab histogram, (324,)."""
    lab = cv2.cvtColor(resize(crop, _SIDE, _SIDE), cv2.COLOR_RGB2LAB).reshape(-1, 3).astype(np.intp)
    lightness = _LIGHTNESS[lab[:, 0]] * _CENTRE_WEIGHTS
    a, b = _CHROMA[lab[:, 1]], _CHROMA[lab[:, 2]]
    return unit(np.sqrt((lightness.T[:, None] * a.T) @ b).ravel())
