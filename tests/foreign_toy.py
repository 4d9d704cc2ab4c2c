"""Toy detectors with the inputs, outputs and metadata of other tools' exports.

Each gives one box, around whatever is red, and scores it by its redness.
"""

import onnx
import onnx.parser

_FIND_RED = """
    numbers = Cast<to = 1>(images)
    scaled = Mul(numbers, unit)
    ranked = {ranked}(scaled{axis})
    all_planes = Transpose<perm = {order}>(ranked)
    planes = Slice(all_planes, first, second, first)
    redness = Conv(planes, red)
    by_column = ReduceMax<axes = [0, 1, 2], keepdims = 0>(redness)
    by_row = ReduceMax<axes = [0, 1, 3], keepdims = 0>(redness)
    score = ReduceMax<keepdims = 1>(by_row)
    cut = Mul(score, half)
    columns = Greater(by_column, cut)
    rows = Greater(by_row, cut)
    xs = Cast<to = 1>(columns)
    ys = Cast<to = 1>(rows)
    left_index = ArgMax(xs)
    top_index = ArgMax(ys)
    left = Cast<to = 1>(left_index)
    top = Cast<to = 1>(top_index)
    width = ReduceSum(xs)
    height = ReduceSum(ys)
    origin = Concat<axis = 0>(left, top)
    size = Concat<axis = 0>(width, height)
    end = Add(origin, size)
    halves = Mul(size, half)
    centre = Add(origin, halves)
    sure = Relu(score)
"""
_CONSTANTS = """
    float[1, 3, 1, 1] red = {1, -1, 0}, float[1] half = {0.5}, float[1] zero = {0},
    float[1] one = {1}, float[1] two = {2}, float[1] tiny = {0.001}, int64[1] first = {0},
    int64[1] second = {1}
"""


def ultralytics_metadata(names, imgsz=(64, 64), **more):
    return {"author": "Ultralytics", "task": "detect", "stride": 32, "imgsz": list(imgsz)} | {
        "names": dict(enumerate(names)),
        **more,
    }


def write_yolo(path, fields, metadata, boxes=84, in_columns=False, **image):
    """The box is the first of `boxes` rows, and again the second. The rest are zeros."""
    body = f"""
        row = Concat<axis = 0>({fields})
        as_row = Constant<value_ints = [1, 1, -1]>()
        single = Reshape(row, as_row)
        twice = Concat<axis = 1>(single, single)
        pads = Constant<value_ints = [0, 0, 0, 0, {boxes - 2}, 0]>()
        table = Pad({"single" if fields.startswith("origin") else "twice"}, pads)
        output0 = Transpose<perm = {[0, 2, 1] if in_columns else [0, 1, 2]}>(table)
    """
    return _write(path, "float[a, b, c] output0", body, metadata, **image)


def write_listed(path, number, metadata=None, has_batch_axis=False, unit="one", **image):
    """Named in Faster R-CNN's order though given in SSD's, as often happens."""
    lead, axis = ("1, ", "b, ") if has_batch_axis else ("", "")
    body = f"""
        corners = Concat<axis = 0>(origin, end)
        in_units = Mul(corners, {unit})
        as_boxes = Constant<value_ints = [{lead}1, 4]>()
        as_list = Constant<value_ints = [{lead}1]>()
        number = Constant<value_ints = [{number}]>()
        boxes = Reshape(in_units, as_boxes)
        labels = Reshape(sure, as_list)
        scores = Reshape(number, as_list)
    """
    outputs = f"float[{axis}n, 4] boxes, float[{axis}n] labels, int64[{axis}n] scores"
    return _write(path, outputs, body, metadata or {}, **{"shape": "3, y, x"} | image)


def _write(path, outputs, body, metadata, shape="1, 3, 64, 64", dtype="float"):
    has_batch_axis = shape.count(",") == 3
    find_red = _FIND_RED.format(
        ranked="Identity" if has_batch_axis else "Unsqueeze",
        axis="" if has_batch_axis else ", first",
        order=[0, 3, 1, 2] if shape.endswith(" 3") else [0, 1, 2, 3],
    )
    model = onnx.parser.parse_model(f"""
        <ir_version: 9, opset_import: ["" : 17]>
        toy ({dtype}[{shape}] images) => ({outputs})
        <{_CONSTANTS}, float[1] unit = {{{1 / 255 if dtype == "uint8" else 1}}}>
        {{ {find_red} {body} }}""")
    onnx.helper.set_model_props(model, {key: str(value) for key, value in metadata.items()})
    onnx.save(model, path)
    return path
