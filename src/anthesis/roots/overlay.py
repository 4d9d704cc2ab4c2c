"""A section with its boxes drawn, beside a close view of its stele."""

from dataclasses import replace

import numpy as np

from anthesis.arrays import Array
from anthesis.inference.boxes import Boxes
from anthesis.inference.pictures import boxed
from anthesis.inference.prepare import stretch
from anthesis.roots.find import LABELS, METAXYLEM, STELE
from anthesis.store.decode import Frame

_WIDEST_PX, _HEIGHT_PX = 1200, 768
_MARGIN = 0.12  # around the stele, as a share of its size


def overlay(frame: Frame, boxes: Boxes) -> Array:
    height_px, width_px = frame.rgb.shape[:2]
    factor = min(_WIDEST_PX / width_px, _HEIGHT_PX / height_px)
    is_vessel = boxes.classes == METAXYLEM
    whole = _drawn(frame.rgb, factor, _only(boxes, ~is_vessel), frame.source_width_px)
    if STELE not in boxes.classes:
        return whole
    to_frame = width_px / frame.source_width_px
    corners_px = boxes.corners_px[boxes.classes == STELE].reshape(2, 2) * to_frame
    reach_px = np.ptp(corners_px, axis=0).max() * (0.5 + _MARGIN) + 1
    left, top = np.maximum(corners_px.mean(axis=0) - reach_px, 0).astype(int)
    right, bottom = np.ceil(corners_px.mean(axis=0) + reach_px).astype(int)
    close = frame.rgb[top:bottom, left:right]
    vessels = _only(boxes, is_vessel)
    vessels = replace(vessels, corners_px=vessels.corners_px * to_frame - (left, top, left, top))
    return np.hstack([whole, _drawn(close, len(whole) / len(close), vessels, close.shape[1])])


def _only(boxes: Boxes, chosen: Array) -> Boxes:
    return Boxes(boxes.corners_px[chosen], boxes.scores[chosen], boxes.classes[chosen])


def _drawn(rgb: Array, factor: float, boxes: Boxes, boxes_width_px: int) -> Array:
    height_px, width_px = (max(1, round(side_px * factor)) for side_px in rgb.shape[:2])
    return boxed(stretch(rgb, (width_px, height_px)), boxes, LABELS, boxes_width_px)
