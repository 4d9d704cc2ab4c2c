"""A detector in half precision, which tensor cores run faster, and the test it must pass."""

import tempfile
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
from onnxruntime.transformers.float16 import convert_float_to_float16

from anthesis.arrays import Array
from anthesis.inference.batching import Network
from anthesis.inference.probe import probe_picture
from anthesis.limits import LOWEST_SCORE

SCORE_TOLERANCE = 0.02
# A corner may move by a pixel of the network's input, or by this share of a larger box.
CORNER_TOLERANCE_PX, CORNER_TOLERANCE_SHARE = 1, 0.01
_PROBE_SHAPE_PX = (640, 480)
_LIKELIEST_BOXES = 100


def folded(path: Path) -> onnx.ModelProto:
    """With batch norms merged into the weights, since their variances can be too small to halve."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
    with tempfile.TemporaryDirectory() as folder:
        options.optimized_model_filepath = f"{folder}/folded.onnx"
        onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])
        return onnx.shape_inference.infer_shapes(onnx.load(options.optimized_model_filepath))


def feature_nodes(graph: onnx.GraphProto) -> list[bool]:
    """Which nodes lead up to a convolution. The last layers and the boxes' arithmetic do not."""
    needed: set[str] = set()
    is_feature = []
    for node in reversed(graph.node):
        is_feature.append(not needed.isdisjoint(node.output))
        if is_feature[-1] or node.op_type == "Conv":
            needed.update(node.input)
    return is_feature[::-1]


def halved(model: onnx.ModelProto) -> bytes:
    """Only the features are halved: 16 bits cannot tell 1024 px from 1024.5."""
    graph = model.graph
    is_feature = feature_nodes(graph)
    rest = [node for node, flag in zip(graph.node, is_feature, strict=True) if not flag]
    read = {name for node in rest for name in node.input}
    made = {name for node in graph.node for name in node.output}
    handed_over = sorted(read & made - {name for node in rest for name in node.output})
    features = onnx.utils.Extractor(model).extract_model(["images"], handed_over)
    # Under other names, so that a constant which both parts use stays whole in the second.
    renamed = {one.name: f"half/{one.name}" for one in features.graph.initializer}
    for one in (*features.graph.initializer, *features.graph.value_info):
        one.name = renamed.get(one.name, one.name)
    for node in features.graph.node:
        node.input[:] = [renamed.get(name, name) for name in node.input]
    half = convert_float_to_float16(features, keep_io_types=True).graph
    constants = [*half.initializer, *(one for one in graph.initializer if one.name in read)]
    joined = onnx.helper.make_graph(
        [*half.node, *rest], graph.name, graph.input, graph.output, constants
    )
    return onnx.helper.make_model(
        joined, ir_version=model.ir_version, opset_imports=model.opset_import
    ).SerializeToString()


def agrees(half: Network, full: Network) -> bool:
    """On the trial picture, so that the choice does not depend on which image came first."""
    images = probe_picture(*_PROBE_SHAPE_PX)[None]
    (corners_px, scores), (half_corners_px, half_scores) = (
        [output[0] for output in network(images)] for network in (full, half)
    )
    # The picture may show a model nothing, so its best guesses count however low they score.
    best = scores.max(axis=1)
    likely = best >= min(LOWEST_SCORE, np.sort(best)[-_LIKELIEST_BOXES:][0])
    sides_px = (corners_px[:, 2:] - corners_px[:, :2]).max(axis=1, keepdims=True)
    allowed_px = np.maximum(CORNER_TOLERANCE_PX, CORNER_TOLERANCE_SHARE * sides_px)
    # The same error in a logit moves a score most at a half, by a quarter of that error.
    score_gaps = np.abs(_logits(half_scores[likely]) - _logits(scores[likely])) / 4
    return bool(
        (np.abs(half_corners_px - corners_px) <= allowed_px)[likely].all()
        and (score_gaps <= SCORE_TOLERANCE).all()
        and (np.abs(half_scores - scores) <= SCORE_TOLERANCE).all()
    )


def with_fallback(half: Network, full: Network) -> Network:
    """16 bits overflow at 65,504, which an unusual image might reach."""

    def run(images: Array) -> list[Array]:
        outputs = half(images)
        return outputs if all(np.isfinite(output).all() for output in outputs) else full(images)

    return run


def _logits(scores: Array) -> Array:
    scores = scores.astype(float).clip(1e-4, 1 - 1e-4)
    return np.log(scores / (1 - scores))
