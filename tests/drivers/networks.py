"""Small ONNX policies whose actions can be worked out by hand."""

import numpy as np
import onnx

from drivers.policies.learned import WIDTH


def linear_network(file, weights, bias):
    """actions = observation @ weights + bias."""
    helper, floats = onnx.helper, onnx.TensorProto.FLOAT
    constants = {"w": np.float32(weights), "b": np.float32(bias), "shape": np.array([1, -1, WIDTH])}
    graph = helper.make_graph(
        [
            helper.make_node("Gemm", ["seen", "w", "b"], ["flat"]),
            helper.make_node("Reshape", ["flat", "shape"], ["out"]),
        ],
        "linear",
        [helper.make_tensor_value_info("seen", floats, [1, len(weights)])],
        [helper.make_tensor_value_info("out", floats, None)],
        [onnx.numpy_helper.from_array(value, name) for name, value in constants.items()],
    )
    onnx.save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8), file)


def sideways(axis=5):
    """Six actions, each a centimetre further along an axis, and done once the hand's y is below 0.3."""
    same = np.diag([1.0] * 13 + [0, 0])
    same[5, 13] = -1
    bias = np.zeros((6, WIDTH))
    bias[:, axis], bias[:, 13] = -0.01 * np.arange(1, 7), 0.8
    return np.tile(same, 6), bias.ravel()
