"""A PyTorch network as an ONNX backbone that carries its own preprocessing."""

import logging
import warnings
from pathlib import Path

import numpy as np
import torch

from afford_ros import samples
from afford_ros.backbones.onnx_file import METADATA_KEY, OnnxBackbone
from afford_ros.errors import AffordError
from afford_ros.io.files import replacing
from afford_ros.learning.models import Network, features_of

TOLERANCE = 1e-3


def export(network: Network, path: Path) -> tuple[int, float]:
    """Write the file if it agrees with PyTorch. Returns its width and the relative difference."""
    pictures = list(samples.object_pictures().values())[:3]
    images = torch.from_numpy(network.preprocessing.apply(pictures))
    expected = features_of(network, pictures)
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        program = torch.onnx.export(
            network.module,
            (images[:2],),
            input_names=["images"],
            output_names=["features"],
            dynamic_shapes=({0: torch.export.Dim("batch", max=1024)},),
            dynamo=True,
            verbose=False,
        )
    program.model.metadata_props[METADATA_KEY] = network.preprocessing.to_json()
    with replacing(path) as draft:
        program.save(draft, external_data=False)
        if len(list(draft.parent.iterdir())) > 1:
            raise AffordError("the network is larger than the 2 GB that one ONNX file holds")
        found = OnnxBackbone(draft, "cpu").embed(pictures)
        difference = float(np.abs(found - expected).max() / (np.abs(expected).max() or 1))
        if not difference <= TOLERANCE:
            raise AffordError(
                f"the export differs from PyTorch by {difference:.1e}; the limit is {TOLERANCE}"
            )
    return found.shape[1], difference
