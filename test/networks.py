"""Small backbones for tests."""

import onnx
from onnx import TensorProto, helper


def own_onnx(path, shape=(1, 3, 32, 32), pool=8):
    """A user's model with a fixed batch and no metadata: average colours on a grid."""
    nodes = [
        helper.make_node(
            "AveragePool", ["x"], ["grid"], kernel_shape=[pool] * 2, strides=[pool] * 2
        ),
        helper.make_node("Flatten", ["grid"], ["y"]),
    ]
    ends = [
        [helper.make_tensor_value_info(n, TensorProto.FLOAT, s)]
        for n, s in (("x", shape), ("y", None))
    ]
    graph = helper.make_graph(nodes, "own", *ends)
    onnx.save(
        helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8), path
    )
    return path
