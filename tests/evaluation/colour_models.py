"""Models that read off an image's colour, so that every figure follows from arithmetic."""

import cv2
import numpy as np
import onnx
import onnx.parser

from anthesis.inference.card import METADATA_KEY, ModelCard

SIDE_PX = 32
_MEANS = """
    numbers = Cast<to = 1>(images)
    maps = Transpose<perm = [0, 3, 1, 2]>(numbers)
    means = ReduceMean<axes = [2, 3], keepdims = 0>(maps)
"""
_GRAPHS = {
    # The strongest channel; the mean of each channel; each pixel's strongest channel.
    "classify": ("float[1, 3] scores, float[1, 3, h, w] maps", f"{_MEANS} scores = Softmax(means)"),
    "regress": ("float[1, 3] values, float[1, 3, h, w] maps", f"{_MEANS} values = Identity(means)"),
    "segment": (
        "uint8[1, h, w] mask",
        "best = ArgMax<axis = 3, keepdims = 0>(images) mask = Cast<to = 2>(best)",
    ),
}


def write_colour_model(path, kind, labels=("red", "green", "blue")):
    outputs, body = _GRAPHS[kind]
    model = onnx.parser.parse_model(f"""
        <ir_version: 8, opset_import: ["" : 17]>
        colours (uint8[1, h, w, 3] images) => ({outputs}) {{ {body} }}""")
    card = ModelCard(kind=kind, labels=labels, input_size_px=SIDE_PX, input_shape_px=[SIDE_PX] * 2)
    model.metadata_props.add(key=METADATA_KEY, value=card.model_dump_json())
    onnx.save(model, path)
    return path


def save(path, rgb):
    """`rgb` is a picture, or one colour for all of it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    pixels = np.full((SIDE_PX, SIDE_PX, 3), rgb) if np.ndim(rgb) == 1 else rgb
    cv2.imwrite(str(path), pixels.astype(np.uint8)[..., ::-1] if pixels.ndim == 3 else pixels)
