"""Profiles a product and a softmax in ONNX Runtime."""

import sys

import numpy
import onnxruntime
from onnx import TensorProto, helper, numpy_helper

SIZE = 512
LAYERS = 1

nodes = [helper.make_node("MatMul", [f"x{i}", "weights"], [f"x{i + 1}"], name=f"product{i}")
         for i in range(LAYERS)]
nodes.append(helper.make_node("Softmax", [f"x{LAYERS}"], ["y"], name="softmax"))
graph = helper.make_graph(
    nodes, "model", [helper.make_tensor_value_info("x0", TensorProto.FLOAT, [SIZE, SIZE])],
    [helper.make_tensor_value_info("y", TensorProto.FLOAT, [SIZE, SIZE])],
    [numpy_helper.from_array(numpy.eye(SIZE, dtype="f"), "weights")])
model = helper.make_model(graph, ir_version=9, opset_imports=[helper.make_opsetid("", 17)])

options = onnxruntime.SessionOptions()
options.intra_op_num_threads = 1
options.enable_profiling = True
options.profile_file_prefix = sys.argv[1]
session = onnxruntime.InferenceSession(model.SerializeToString(), options)
for _ in range(30):
    session.run(None, {"x0": numpy.ones((SIZE, SIZE), "f")})
session.end_profiling()
