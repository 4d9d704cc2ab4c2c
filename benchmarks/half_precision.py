"""How far half precision moves a detector's boxes, on real frames under ANTHESIS_DATA.

    python benchmarks/half_precision.py [MODEL.onnx]

On CUDA it measures the GPU path against the CPU. Elsewhere it simulates: the weights and every
feature are rounded to 16 bits, and sums are made in 32, as tensor cores make them.
"""

import os
import sys
import time
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import onnx
import onnxruntime

from anthesis.bundled import STARTER_MODEL
from anthesis.inference import half
from anthesis.inference.detector import detect
from anthesis.inference.prepare import prepare
from anthesis.inference.session import open_model
from anthesis.limits import LOWEST_SCORE, WORKING_SIZE_PX
from anthesis.parallel import map_ahead
from anthesis.store.decode import decode


def simulated(path):
    """ONNX Runtime's CPU provider would run the halved graph in 32 bits, and hide the rounding."""
    model = half.folded(path)
    graph, nodes, weights = model.graph, [], set()
    floats = {one.name for one in graph.value_info if one.type.tensor_type.elem_type == 1}
    for node, is_feature in zip(graph.node, half.feature_nodes(graph), strict=True):
        nodes.append(node)
        if is_feature and (name := node.output[0]) in floats:
            weights.update(node.input)
            node.output[0] = f"{name}/32"
            nodes.append(onnx.helper.make_node("Cast", [f"{name}/32"], [f"{name}/16"], to=10))
            nodes.append(onnx.helper.make_node("Cast", [f"{name}/16"], [name], to=1))
    for tensor in graph.initializer:
        if tensor.name in weights and tensor.data_type == 1:
            rounded = onnx.numpy_helper.to_array(tensor).astype(np.float16).astype(np.float32)
            tensor.CopyFrom(onnx.numpy_helper.from_array(rounded, tensor.name))
    graph.CopyFrom(onnx.helper.make_graph(nodes, "m", graph.input, graph.output, graph.initializer))
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    session = onnxruntime.InferenceSession(model.SerializeToString(), options)
    return lambda images: session.run(None, {"images": images})


if __name__ == "__main__":
    path = Path(sys.argv[1]) if sys.argv[1:] else STARTER_MODEL
    files = sorted(Path(os.environ["ANTHESIS_DATA"]).glob("rapeseed/images/*/**/*.*g"))[::2]
    frames = [decode(file.read_bytes(), WORKING_SIZE_PX) for file in files]
    full, fast = open_model(path), open_model(path, "auto")
    if fast.device == "cuda":
        started = time.perf_counter()
        list(map_ahead(partial(detect, fast), frames * 20, fast.threads_to_feed(os.cpu_count())))
        print(f"CUDA: {20 * len(frames) / (time.perf_counter() - started):.0f} images a second")
    else:
        fast = replace(full, network=simulated(path))
        print(f"Simulated. Passes the test on opening: {half.agrees(fast.network, full.network)}")
    score_gap, gap_px, counts = 0, 0, []
    for frame in frames:
        rgb = prepare(frame.rgb, full.card.input_size_px).rgb
        (corners_px, scores), (fast_corners_px, fast_scores) = full.run(rgb), fast.run(rgb)
        likely = scores.max(axis=1) >= LOWEST_SCORE
        score_gap = max(score_gap, np.abs(fast_scores - scores).max())
        gap_px = np.abs(fast_corners_px - corners_px)[likely].max(initial=gap_px)
        counts.append([(detect(m, frame).scores >= m.card.threshold).sum() for m in (full, fast)])
    changed = sum(first != second for first, second in counts)
    print(f"Largest change of a score {score_gap:.4f}, and of a corner {gap_px:.2f} px")
    print(f"Boxes {np.sum(counts, axis=0)}; the count differs on {changed} of {len(frames)} images")
