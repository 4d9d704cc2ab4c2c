"""From a frame to the answer of a model of any kind, in one form that can be stored."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from anthesis.arrays import Array
from anthesis.inference.detector import detect
from anthesis.inference.segmenter import segment
from anthesis.inference.session import Model
from anthesis.inference.whole_image import estimate
from anthesis.store.decode import Frame

# Shrinking by a whole factor leaves a picture a little under the size asked for.
_NEAR_ENOUGH = 0.75


@dataclass(frozen=True)
class RawAnswer:
    # Scores or values by label. A detector's are a row for each box: corners, score, label number.
    values: Array
    picture: Array  # a segmenter's label numbers, or the maps of a classifier or a regressor


def raw_answer(model: Model, frame: Frame) -> RawAnswer:
    nothing = np.empty(0)
    if model.card.kind in ("classify", "regress"):
        found = estimate(model, frame)
        return RawAnswer(found.values, found.maps)
    frame = _at_learnt_scale(frame, model.card.input_size_px)
    if model.card.kind == "segment":
        return RawAnswer(nothing, segment(model, frame).astype(np.uint8))
    boxes = detect(model, frame)
    return RawAnswer(np.column_stack([boxes.corners_px, boxes.scores, boxes.classes]), nothing)


def _at_learnt_scale(frame: Frame, input_size_px: int) -> Frame:
    """A working copy may be smaller than the model would have seen the source. Enlarging brings
    back no detail, but gives things the size at which the model knows them."""
    wanted_px = min(input_size_px, max(frame.source_width_px, frame.source_height_px))
    factor = wanted_px / max(frame.rgb.shape[:2])
    if factor * _NEAR_ENOUGH <= 1:
        return frame
    return replace(frame, rgb=cv2.resize(frame.rgb, None, fx=factor, fy=factor))
