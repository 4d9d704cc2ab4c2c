"""A classifier, a regressor and segmenters for the toy chamber, which all count coloured pixels.

A lesion is brown, and any other colour that is far from grey is sound plant.
"""

import onnx
import onnx.parser
from toy import HEIGHT_PX, WIDTH_PX

from anthesis.inference.card import METADATA_KEY, ModelCard

LESION_RGB = (120, 60, 20)
# `lesion` and `leaf` are 1 or 0 for each pixel, as image x 1 x y x x.
_PIXELS = """
    numbers = Cast<to = 1>(images)
    planes = Transpose<perm = [0, 3, 1, 2]>(numbers)
    red, green, blue = Split<axis = 1, num_outputs = 3>(planes)
    redness = Sub(red, green)
    is_reddish = Greater(redness, least)
    is_dark = Less(red, bright)
    is_lesion = And(is_reddish, is_dark)
    lesion = Cast<to = 1>(is_lesion)
    greenness = Sub(green, red)
    is_leaf = Greater(greenness, least)
    leaf = Cast<to = 1>(is_leaf)"""
_CONSTANTS = (
    "float least = {15}, float bright = {200}, int64[1] channel = {1}, int64[2] yx = {2, 3}"
)


def _write(path, outputs, body, **card):
    model = onnx.parser.parse_model(f"""
        <ir_version: 9, opset_import: ["" : 18]>
        toy (uint8[n, y, x, 3] images) => ({outputs}) <{_CONSTANTS}> {{ {_PIXELS} {body} }}""")
    card = ModelCard(**{"input_size_px": HEIGHT_PX} | card)
    model.metadata_props.add(key=METADATA_KEY, value=card.model_dump_json())
    onnx.save(model, path)
    return path


def write_segmenter(path, labels=("background", "leaf", "lesion"), **card):
    """With two labels it marks only lesions."""
    numbers = "Sum(leaf, lesion, lesion)" if len(labels) == 3 else "Identity(lesion)"
    body = f"labels = {numbers}\n plane = Squeeze(labels, channel)\n mask = Cast<to = 2>(plane)"
    return _write(path, "uint8[n, y, x] mask", body, kind="segment", labels=labels, **card)


def write_regressor(path, label="leaf area"):
    """Its value is the number of green pixels."""
    body = "maps = Identity(leaf)\n values = ReduceSum<keepdims = 0>(leaf, yx)"
    outputs = "float[n, 1] values, float[n, 1, y, x] maps"
    shape_px = (WIDTH_PX, HEIGHT_PX)
    return _write(path, outputs, body, kind="regress", labels=[label], input_shape_px=shape_px)


def write_classifier(path):
    """Each class's score is its share of the plant, a lesion's pixels counting 15 times."""
    body = """
        heavy = Mul(lesion, least)
        maps = Concat<axis = 1>(leaf, heavy)
        sums = ReduceSum<keepdims = 0>(maps, yx)
        total = ReduceSum(sums, channel)
        scores = Div(sums, total)"""
    outputs = "float[n, 2] scores, float[n, 2, y, x] maps"
    card = {"labels": ["Healthy", "Leaf rust"], "input_shape_px": (WIDTH_PX, HEIGHT_PX)}
    return _write(path, outputs, body, kind="classify", **card)
