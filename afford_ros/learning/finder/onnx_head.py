"""The head as an ONNX model, and back."""

import io
import warnings

import onnx
import torch
from onnx import numpy_helper
from torch import Tensor, nn
from torch.nn import functional

from afford_ros.backbones.vit_graph import WIDTH
from afford_ros.learning.finder.head import BLOCKS, Head, Outputs
from afford_ros.scene.head_inputs import PIXELS_PER_PATCH, PLANES


class _Deployed(nn.Module):
    """Takes the backbone's tokens and `pixel_planes` as they come."""

    def __init__(self, head: Head) -> None:
        super().__init__()
        self.head = head

    def forward(self, tokens: Tensor, planes: Tensor) -> Outputs:
        standardised = functional.layer_norm(tokens, [WIDTH], eps=1e-12).permute(0, 3, 1, 2)
        return self.head(standardised.flatten(0, 1)[None], planes.permute(2, 0, 1)[None])


def to_onnx(head: Head) -> bytes:
    """A model for any grid of patches, whose outputs are the fields of `Outputs`."""
    tokens = torch.zeros(BLOCKS, 6, 7, WIDTH)
    planes = torch.zeros(6 * PIXELS_PER_PATCH, 7 * PIXELS_PER_PATCH, PLANES)
    file = io.BytesIO()
    # The tracing exporter keeps each weight whole and under its name, which `from_onnx` needs.
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", DeprecationWarning)
        torch.onnx.export(
            _Deployed(head).eval(),
            (tokens, planes),
            file,
            input_names=["tokens", "planes"],
            output_names=list(Outputs._fields),
            dynamic_axes={"tokens": {1: "rows", 2: "columns"}, "planes": {0: "y", 1: "x"}},
            opset_version=17,
            do_constant_folding=False,
            dynamo=False,
        )
    return file.getvalue()


def from_onnx(model: bytes) -> Head:
    weights = onnx.load_from_string(model).graph.initializer
    deployed = _Deployed(Head())
    deployed.load_state_dict(
        {one.name: torch.tensor(numpy_helper.to_array(one)) for one in weights}
    )
    return deployed.head
