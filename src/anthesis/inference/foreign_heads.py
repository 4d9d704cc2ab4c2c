"""The forms in which other tools' detectors give boxes: telling them apart, and reading each."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial

import numpy as np

from anthesis.arrays import Array
from anthesis.inference.foreign_input import Fit

# Of the usual YOLO heads, and of those for small objects, for large ones, and the tiny ones.
_STRIDES_PX = ((8, 16, 32), (4, 8, 16, 32), (8, 16, 32, 64), (16, 32))
_CLASSIC_ANCHORS = 3
_CLASSIC_KEYS = {"stride", "names"}  # all the metadata that YOLOv5 writes

# Corners in the input's pixels, scores and class numbers.
Candidates = tuple[Array, Array, Array]


@dataclass(frozen=True)
class Head:
    """The defaults are Ultralytics' own, so that a model counts here what it counts there."""

    read: Callable[[list[Array], Array], Candidates]  # from the outputs and the input's size
    class_count: int | None = None  # known where each class has a column
    duplicate_iou: float = 0.7
    threshold: float = 0.25
    fit: Fit = "letterbox"
    counts_from_zero: bool = True


def yolo_head(
    output: Array, canvas_px: Array, metadata: Mapping[str, str], class_count: int | None
) -> Head | None:
    """Without class names, the number of boxes has to be that of a YOLO grid on this input."""
    if output.ndim != 3:
        return None
    rows, columns = output.shape[1:]
    grids = [sum(np.prod(canvas_px // stride) for stride in strides) for strides in _STRIDES_PX]
    is_classic_grid = rows / _CLASSIC_ANCHORS in grids
    is_said_final = metadata.get("end2end") == "True" or "'nms': True" in metadata.get("args", "")
    if metadata.get("head") == "RTDETRDecoder":
        is_known = columns == 6 and (output[..., 5] % 1 == 0).all()
        return Head(_read_detr, duplicate_iou=1, fit="stretch") if is_known else None
    if not is_said_final and rows > 4:
        if rows - 4 == class_count and columns != 6:
            return Head(_read_columns, class_count)
        if class_count is None and columns in grids:
            return Head(_read_columns, rows - 4)
    # A classic head with one class has six columns too, but its last holds scores, close to 1.
    if columns == 6 and (output[..., 5] % 1 == 0).all() and (is_said_final or not is_classic_grid):
        is_classic = class_count == 1 and (output[..., 5].any() or set(metadata) == _CLASSIC_KEYS)
        if not is_classic:
            return Head(_read_final, duplicate_iou=1)
    is_classic = columns - 5 == class_count if class_count else is_classic_grid and columns > 5
    return Head(_read_classic, columns - 5, duplicate_iou=0.45) if is_classic else None


def listed_head(outputs: list[Array], names: list[str]) -> Head | None:
    """Types outrank names, which whoever exports a model gives by hand, often in another order."""
    if len(outputs) < 3:
        return None

    def named(among: list[int], *words: str) -> list[int]:
        called = [n for n in among if any(word in names[n].lower() for word in words)]
        return called if len(among) > 1 else among

    rank = min(max(output.ndim for output in outputs), 3)
    corners = [n for n, output in enumerate(outputs) if output.shape[-1:] == (4,)]
    corners = [n for n in corners if 2 <= outputs[n].ndim <= rank]
    corners = named([n for n in corners if _has_lists(outputs, outputs[n].shape[:-1])], "box")
    if len(corners) != 1:
        return None
    lists = [
        n for n, output in enumerate(outputs) if output.shape == outputs[corners[0]].shape[:-1]
    ]
    whole = [n for n in lists if outputs[n].dtype.kind in "iu"]
    classes = named(whole or lists, "label", "class")
    scores = named([n for n in lists if n not in whole + classes], "score", "conf", "prob")
    if len(classes) != 1 or len(scores) != 1:
        return None
    read = partial(_read_lists, corners[0], scores[0], classes[0])
    return Head(read, threshold=0.5, fit="whole", counts_from_zero=False)


def _has_lists(outputs: list[Array], shape: tuple[int, ...]) -> bool:
    return sum(output.shape == shape for output in outputs) >= 2


def _read_columns(outputs: list[Array], canvas_px: Array) -> Candidates:
    """YOLOv8 and later: a column for each box, of centre, size and each class's score."""
    table = outputs[0][0].astype(np.float32, copy=False)
    return _corners(table[:4].T), table[4:].max(axis=0), table[4:].argmax(axis=0)


def _read_classic(outputs: list[Array], canvas_px: Array) -> Candidates:
    """YOLOv5: a row for each box, of centre, size, objectness and each class's score."""
    table = outputs[0][0].astype(np.float32, copy=False)
    scores = table[:, 4] * table[:, 5:].max(axis=1)
    return _corners(table[:, :4]), scores, table[:, 5:].argmax(axis=1)


def _read_final(outputs: list[Array], canvas_px: Array) -> Candidates:
    """End-to-end heads: a row for each object, of corners, score and class."""
    table = outputs[0][0].astype(np.float32, copy=False)
    return table[:, :4], table[:, 4], table[:, 5]


def _read_detr(outputs: list[Array], canvas_px: Array) -> Candidates:
    """The same, but with centres and sizes, as shares of the input."""
    shares, scores, classes = _read_final(outputs, canvas_px)
    return _corners(shares) * np.tile(canvas_px, 2), scores, classes


def _read_lists(
    corners: int, scores: int, classes: int, outputs: list[Array], canvas_px: Array
) -> Candidates:
    first = 0 if outputs[corners].ndim == 3 else slice(None)
    return (
        outputs[corners][first].astype(np.float32),
        outputs[scores][first].astype(np.float32),
        outputs[classes][first],
    )


def _corners(centres_and_sizes: Array) -> Array:
    centres, halves = centres_and_sizes[:, :2], centres_and_sizes[:, 2:] / 2
    return np.hstack([centres - halves, centres + halves])
