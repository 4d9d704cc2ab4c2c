"""An int8 copy of a model, for small devices."""

import logging
import tempfile
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import onnx
from onnxruntime import quantization

from anthesis.arrays import Array
from anthesis.errors import UserError
from anthesis.files import replacing
from anthesis.inference.card import METADATA_KEY, ModelCard
from anthesis.inference.prepare import prepare, read_frame, stretch
from anthesis.inference.session import Model, open_model
from anthesis.limits import WORKING_SIZE_PX

_CALIBRATION_IMAGES = 64
_TIMED_ROUNDS = 5


class _Images(quantization.CalibrationDataReader):  # type: ignore[misc]
    def __init__(self, pictures: Sequence[Array]) -> None:
        self._pictures: Iterator[Array] = iter(pictures)

    def get_next(self) -> dict[str, Array] | None:
        return next(({"images": rgb[None]} for rgb in self._pictures), None)


def calibration_pictures(card: ModelCard, paths: Sequence[Path]) -> list[Array]:
    """Images from all over the set, as the network sees them."""
    chosen = np.unique(np.linspace(0, len(paths) - 1, _CALIBRATION_IMAGES).astype(int))
    frames = (read_frame(paths[index], card.input_size_px) for index in chosen)
    if card.input_shape_px:
        return [stretch(frame.rgb, card.input_shape_px) for frame in frames]
    return [_middle(prepare(frame.rgb, card.input_size_px).rgb) for frame in frames]


def _middle(rgb: Array) -> Array:
    """Whole frames of 24 megapixels would take many gigabytes."""
    top, left = (max(side_px - WORKING_SIZE_PX, 0) // 2 for side_px in rgb.shape[:2])
    return rgb[top : top + WORKING_SIZE_PX, left : left + WORKING_SIZE_PX].copy()


def quantise(path: Path, pictures: Sequence[Array], out: Path) -> None:
    """Weights and activations become int8, but for the last layers and what follows them."""
    card = open_model(path).card
    logging.getLogger().setLevel(logging.ERROR)
    if any(node.op_type == "QuantizeLinear" for node in onnx.load(path).graph.node):
        raise UserError(f"{path} is int8 already. Give the model that `anthesis train` wrote.")
    with tempfile.TemporaryDirectory() as scratch, replacing(out) as partial:
        folded, small = Path(scratch, "folded.onnx"), Path(scratch, "int8.onnx")
        quantization.quant_pre_process(path, folded, skip_symbolic_shape=True)
        quantization.quantize_static(
            folded,
            small,
            _Images(pictures),
            op_types_to_quantize=["Conv", "Add", "Relu", "Resize"],
            nodes_to_exclude=_after_the_features(onnx.load(folded).graph),
            per_channel=True,
            activation_type=quantization.QuantType.QUInt8,
        )
        model = onnx.load(small)
        onnx.helper.set_model_props(model, {METADATA_KEY: card.model_dump_json()})
        partial.write_bytes(model.SerializeToString())
        if card.kind == "regress":
            _remove_bias(model.graph, *(_values(file, pictures) for file in (path, partial)))
            partial.write_bytes(model.SerializeToString())


def milliseconds_an_image(model: Model, pictures: Sequence[Array]) -> float:
    """The CPU time of the network alone, on one thread, in the fastest of a few rounds."""
    rounds = []
    for _ in range(_TIMED_ROUNDS):
        started = time.thread_time()
        for rgb in pictures[:8]:
            model.run(rgb)
        rounds.append((time.thread_time() - started) / len(pictures[:8]))
    return 1000 * min(rounds)


def _values(path: Path, pictures: Sequence[Array]) -> Array:
    model = open_model(path)
    return np.array([model.run(rgb)[0] for rgb in pictures])


def _remove_bias(graph: onnx.GraphProto, exact: Array, rounded: Array) -> None:
    """Rounding shifts a regressor's values alike, and it ends by adding the constant `floor`."""
    floor = next(tensor for tensor in graph.initializer if tensor.name == "floor")
    shifted = onnx.numpy_helper.to_array(floor) + (exact - rounded).mean(axis=0)
    floor.CopyFrom(onnx.numpy_helper.from_array(shifted, floor.name))


def _after_the_features(graph: onnx.GraphProto) -> list[str]:
    """The nodes that feed no convolution: 256 levels are too few for a corner or a value."""
    feeds_a_convolution: set[str] = set()
    last = []
    for node in reversed(graph.node):
        is_feature = not feeds_a_convolution.isdisjoint(node.output)
        if is_feature or node.op_type == "Conv":
            feeds_a_convolution.update(node.input)
        if not is_feature:
            last.append(node.name)
    return last
