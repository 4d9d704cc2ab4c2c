"""Boxes as arrays of x_min, y_min, x_max, y_max, and the step from a network's output to them."""

from dataclasses import dataclass

import cv2
import numpy as np

from anthesis.arrays import Array
from anthesis.limits import LOWEST_SCORE, MAX_BOXES_PER_IMAGE

_DUPLICATE_IOU = 0.45
_DUPLICATE_CONTAINMENT = 0.85


@dataclass(frozen=True)
class Boxes:
    corners_px: Array
    scores: Array
    classes: Array


def areas(corners: Array) -> Array:
    return np.prod(corners[:, 2:] - corners[:, :2], axis=1)


def intersections(first: Array, second: Array) -> Array:
    low = np.maximum(first[:, None, :2], second[None, :, :2])
    high = np.minimum(first[:, None, 2:], second[None, :, 2:])
    return np.prod(np.clip(high - low, 0, None), axis=2)


def iou(first: Array, second: Array) -> Array:
    """Intersection over union of every pair."""
    shared = intersections(first, second)
    return shared / np.maximum(areas(first)[:, None] + areas(second) - shared, 1e-9)


def select(corners_px: Array, scores: Array, width_px: int, height_px: int) -> Boxes:
    """One box per object, best first, from a network's (box, 4) corners and (box, class) scores."""
    candidates, classes = np.divmod(np.flatnonzero(scores >= LOWEST_SCORE), scores.shape[1])
    inside_px = np.clip(corners_px[candidates], 0, (width_px, height_px) * 2)
    found = _without_duplicates(Boxes(inside_px, scores[candidates, classes], classes))
    return _rows(found, ~_nested_with_a_better_box(found.corners_px, found.classes))


def select_as_trained(
    corners_px: Array, scores: Array, width_px: int, height_px: int, duplicate_iou: float
) -> Boxes:
    """The same by other tools' rule: a box has one class, and is clipped after the comparison."""
    candidates = Boxes(corners_px, scores.max(axis=1), scores.argmax(axis=1))
    found = _without_duplicates(candidates, duplicate_iou)
    inside_px = np.clip(found.corners_px, 0, (width_px, height_px) * 2)
    is_seen = (inside_px[:, 2:] - inside_px[:, :2]).min(axis=1) > 0
    return _rows(Boxes(inside_px, found.scores, found.classes), is_seen)


def _without_duplicates(boxes: Boxes, duplicate_iou: float = _DUPLICATE_IOU) -> Boxes:
    origins_px = boxes.corners_px[:, :2]
    sizes_px = boxes.corners_px[:, 2:] - origins_px
    survivors = cv2.dnn.NMSBoxesBatched(
        # OpenCV parts the classes by a shift, which a box that starts below zero would undo.
        np.hstack([origins_px - origins_px.min(initial=0), sizes_px]).tolist(),
        (boxes.scores * (sizes_px.min(axis=1) >= 1)).tolist(),
        boxes.classes.tolist(),
        0,
        duplicate_iou,
    )
    return _rows(boxes, np.array(survivors, int)[:MAX_BOXES_PER_IMAGE])


def _rows(boxes: Boxes, which: Array) -> Boxes:
    return Boxes(boxes.corners_px[which], boxes.scores[which], boxes.classes[which])


def _nested_with_a_better_box(corners: Array, classes: Array) -> Array:
    """Part of an inflorescence is no second flower, though its IoU with the whole is low."""
    smaller = np.minimum.outer(areas(corners), areas(corners))
    nested = intersections(corners, corners) > _DUPLICATE_CONTAINMENT * smaller
    return np.tril(nested & (classes[:, None] == classes), k=-1).any(axis=1)
