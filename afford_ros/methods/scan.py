"""Cosines to every example in a bank.

The scan is bound by memory, so it reads one byte for each number and not four. That also leaves the
backbone's weights in the processor's cache. NumPy has no fast integer product, and ONNX Runtime
does have one.
"""

import numpy as np
import onnxruntime as ort
from onnx import TensorProto, helper, numpy_helper

from afford_ros.arrays import Floats

_LARGEST = 63
"""Seven bits: with eight, x86 processors without VNNI saturate their 16-bit sums."""


class Scan:
    """Inner products with fixed points (n, d), to within about 0.003 for unit vectors."""

    def __init__(self, points: Floats) -> None:
        steps, self._scales = _quantise(points, _LARGEST)
        declare = helper.make_tensor_value_info
        graph = helper.make_graph(
            [helper.make_node("MatMulInteger", ["queries", "points", "zero"], ["products"])],
            "scan",
            [declare("queries", TensorProto.UINT8, ["q", points.shape[1]])],
            [declare("products", TensorProto.INT32, ["q", len(points)])],
            [
                numpy_helper.from_array(steps.astype(np.int8).T, "points"),
                numpy_helper.from_array(np.array(128, np.uint8), "zero"),
            ],
        )
        model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 18)], ir_version=8)
        options = ort.SessionOptions()
        options.intra_op_num_threads, options.enable_cpu_mem_arena = 1, False
        self._session = ort.InferenceSession(
            model.SerializeToString(), options, providers=["CPUExecutionProvider"]
        )

    def products(self, queries: Floats) -> Floats:
        """Multiply each of `queries` (q, d) with every point. Returns (q, n)."""
        steps, scales = _quantise(queries, 127)
        (whole,) = self._session.run(None, {"queries": (steps + 128).astype(np.uint8)})
        products: Floats = whole.astype(np.float32)
        products *= self._scales.T
        products *= scales
        return products


def _quantise(vectors: Floats, largest: int) -> tuple[Floats, Floats]:
    scales = np.maximum(vectors.max(axis=1), -vectors.min(axis=1))[:, None] / largest + 1e-30
    steps = vectors / scales
    return np.rint(steps, out=steps), scales
