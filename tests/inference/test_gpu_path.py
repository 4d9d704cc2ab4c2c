import threading
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial

import numpy as np
import onnx
import pytest
from toy import write_model

from anthesis.bundled import STARTER_MODEL
from anthesis.inference import half
from anthesis.inference.batching import MOST_IMAGES, Batcher
from anthesis.inference.detector import detect
from anthesis.inference.probe import probe_picture
from anthesis.inference.session import _in_half_precision, open_model
from anthesis.store.decode import Frame

PICTURES = [np.roll(probe_picture(128 + 32 * (n % 2), 96), 5 * n, axis=0) for n in range(24)]


@pytest.fixture(scope="module")
def model():
    return open_model(STARTER_MODEL)


def test_waiting_images_of_one_shape_share_a_call_and_keep_their_own_boxes(model):
    sizes, arrivals = [], threading.Barrier(len(PICTURES))

    def network(images):
        time.sleep(0 if sizes else 0.3)
        sizes.append(len(images))
        return model.network(images)

    def find(with_model, rgb):
        return detect(with_model, Frame(rgb, *rgb.shape[1::-1])).corners_px

    batched = replace(model, network=Batcher(network))
    with ThreadPoolExecutor(len(PICTURES), initializer=arrivals.wait) as pool:
        found = list(pool.map(partial(find, batched), PICTURES))
    assert sum(sizes) == len(PICTURES)
    assert 1 < max(sizes) <= MOST_IMAGES
    assert sum(map(len, found)) > 0
    for corners_px, rgb in zip(found, PICTURES, strict=True):
        np.testing.assert_allclose(corners_px, find(model, rgb), atol=0.02)


def test_a_failed_batch_reaches_every_caller():
    def network(images):
        raise MemoryError

    batcher = Batcher(network)
    with ThreadPoolExecutor(4) as pool:
        calls = [pool.submit(batcher, rgb[None]) for rgb in PICTURES]
    assert all(isinstance(call.exception(), MemoryError) for call in calls)


def test_the_halved_graph_agrees_with_the_whole_one(model):
    content = half.halved(half.folded(STARTER_MODEL))
    weights = onnx.load_from_string(content).graph.initializer
    halved = sum(np.prod(one.dims) for one in weights if one.data_type == onnx.TensorProto.FLOAT16)
    assert halved > 0.95 * sum(np.prod(one.dims) for one in weights)
    assert _in_half_precision(STARTER_MODEL, model.network, "cpu") is not model.network


def test_a_model_that_cannot_be_halved_runs_in_full_precision(model, tmp_path):
    assert (
        _in_half_precision(write_model(tmp_path / "m.onnx"), model.network, "cpu") is model.network
    )


@pytest.mark.parametrize(("shift_px", "factor"), [(3, 1), (0, 1.2), (np.nan, 1)])
def test_a_halved_graph_that_strays_is_not_used_even_where_scores_are_low(shift_px, factor):
    corners_px, scores = np.array([[[0, 0, 20, 20.0]]]), np.array([[[0.01]]])
    assert not half.agrees(
        lambda _: [corners_px + shift_px, scores * factor], lambda _: [corners_px, scores]
    )


def test_an_overflow_is_redone_in_full_precision():
    network = half.with_fallback(lambda _: [np.array([np.inf])], lambda _: [np.array([1.0])])
    assert network(PICTURES[0]) == [1]


def test_cuda_gives_the_boxes_of_the_cpu(model):
    on_gpu = open_model(STARTER_MODEL, "auto")
    if on_gpu.device != "cuda":
        pytest.skip("needs an NVIDIA GPU")
    with ThreadPoolExecutor(on_gpu.threads_to_feed(2)) as pool:
        for rgb, (corners_px, scores) in zip(PICTURES, pool.map(on_gpu.run, PICTURES), strict=True):
            cpu_corners_px, cpu_scores = model.run(rgb)
            np.testing.assert_allclose(scores, cpu_scores, atol=half.SCORE_TOLERANCE)
            likely = cpu_scores.max(axis=1) > 0.05
            np.testing.assert_allclose(
                corners_px[likely], cpu_corners_px[likely], atol=half.CORNER_TOLERANCE_PX
            )
