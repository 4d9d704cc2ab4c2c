"""Toy root sections of coloured rectangles, and toy models that give each colour's exact box."""

import cv2
import numpy as np
import onnx
import onnx.parser

from anthesis.inference.card import METADATA_KEY, ModelCard

SIDE_PX = 512
ROOT = (32, 64, 480, 448)  # 448 by 384
STELE = (176, 176, 336, 336)
VESSELS = ((192, 192, 232, 232), (272, 256, 304, 304))  # 40 square, and 32 by 48


def section(root=ROOT, stele=STELE, vessels=VESSELS, zoom=1):
    rgb = np.zeros((SIDE_PX, SIDE_PX, 3), np.uint8)
    colours = ((255, 0, 0), (255, 255, 0), (255, 255, 255), (0, 255, 0))
    for box, colour in zip((root, stele, *vessels), colours, strict=False):
        if box:
            rgb[box[1] : box[3], box[0] : box[2]] = colour
    return rgb.repeat(zoom, 0).repeat(zoom, 1)


def save(path, rgb):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(cv2.imencode(path.suffix, rgb[..., ::-1])[1].tobytes())
    return path


def write_root_models(folder, threshold=0.5):
    """As the `roots` settings."""
    tissues = {
        "section_model": [("root", (1, 0, 0)), ("stele", (0, 1, 0))],
        "stele_model": [("metaxylem", (0, 0, 1)), ("metaxylem", (-1, 1, 0))],
    }
    return {
        name: str(_write_model(folder / f"{name}.onnx", own, threshold))
        for name, own in tissues.items()
    }


def _write_model(path, tissues, threshold):
    """A tissue is the pixels whose weighted channels sum to over 127."""
    model = onnx.parser.parse_model("""
        <ir_version: 9, opset_import: ["" : 18]>
        toy (uint8[1, h, w, 3] images) => (float[1, n, 4] boxes, float[1, n, k] scores)
        <float half = {127}, int64[1] y = {1}, int64[1] x = {2}, int64[2] both = {1, 2},
         int64[4] ends = {0, 0, 1, 1}, int64[3] column = {1, -1, 1}> {
            numbers = Cast<to = 1>(images)
            mixed = MatMul(numbers, weights)
            is_in = Greater(mixed, half)
            mask = Cast<to = 1>(is_in)
            columns = ReduceMax<keepdims = 0>(mask, y)
            rows = ReduceMax<keepdims = 0>(mask, x)
            left = ArgMax<axis = 1>(columns)
            top = ArgMax<axis = 1>(rows)
            right = ArgMax<axis = 1, select_last_index = 1>(columns)
            bottom = ArgMax<axis = 1, select_last_index = 1>(rows)
            sides = Concat<axis = 1>(left, top, right, bottom)
            pixels = Transpose<perm = [0, 2, 1]>(sides)
            corners = Add(pixels, ends)
            boxes = Cast<to = 1>(corners)
            present = ReduceMax(mask, both)
            each = Reshape(present, column)
            scores = Mul(each, classes)
        }""")
    labels = list(dict.fromkeys(label for label, _ in tissues))
    constants = {
        "weights": np.transpose([weights for _, weights in tissues]),
        "classes": [[0.9 * (label == name) for name in labels] for label, _ in tissues],
    }
    for name, values in constants.items():
        model.graph.initializer.append(onnx.numpy_helper.from_array(np.float32(values), name))
    card = ModelCard(labels=labels, input_size_px=256, threshold=threshold)
    model.metadata_props.add(key=METADATA_KEY, value=card.model_dump_json())
    onnx.save(model, path)
    return path
