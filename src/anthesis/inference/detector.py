"""From a frame to its boxes."""

from itertools import pairwise, product

import numpy as np

from anthesis.arrays import Array
from anthesis.inference.boxes import Boxes, select, select_as_trained
from anthesis.inference.prepare import prepare
from anthesis.inference.session import Model
from anthesis.limits import LOWEST_SCORE
from anthesis.store.decode import Frame

# Larger pictures go through the network in tiles, which bounds its memory.
_TILE_PX = 2048
# Each tile sees this far into its neighbours, so that an object on the seam is whole in one.
_MARGIN_PX = 256


def detect(model: Model, frame: Frame) -> Boxes:
    """Every box down to the lowest score, in the source image's pixels."""
    if model.foreign:
        height_px, width_px = frame.rgb.shape[:2]
        corners_px, scores = model.run(frame.rgb)
        duplicate_iou = model.foreign.head.duplicate_iou
        found = select_as_trained(corners_px, scores, width_px, height_px, duplicate_iou)
    else:
        picture = prepare(frame.rgb, model.card.input_size_px)
        width_px, height_px = picture.width_px, picture.height_px
        found = select(*_run_in_tiles(model, picture.rgb), width_px, height_px)
    scale = (frame.source_width_px / width_px, frame.source_height_px / height_px)
    # Rounded, so that the last bits of one processor's arithmetic do not show in the tables.
    corners_px = (found.corners_px * np.tile(scale, 2)).round(2)
    return Boxes(corners_px, found.scores.astype(float).round(4), found.classes)


def _run_in_tiles(model: Model, rgb: Array) -> tuple[Array, Array]:
    """A box belongs to the tile that holds its centre."""
    all_corners_px, all_scores = [], []
    for (top, bottom), (left, right) in product(*map(_spans, rgb.shape[:2])):
        x, y = int(max(left - _MARGIN_PX, 0)), int(max(top - _MARGIN_PX, 0))
        x_end, y_end = (int(min(end + _MARGIN_PX, max(rgb.shape))) for end in (right, bottom))
        corners_px, scores = model.run(rgb[y:y_end, x:x_end])
        # Nearly all of the candidates are background, and need no arithmetic.
        likely = np.unique(np.flatnonzero(scores >= LOWEST_SCORE) // scores.shape[1])
        corners_px, scores = corners_px[likely] + np.array([x, y, x, y], np.float32), scores[likely]
        centres_px = (corners_px[:, :2] + corners_px[:, 2:]) / 2
        own = ((centres_px >= (left, top)) & (centres_px < (right, bottom))).all(axis=1)
        all_corners_px.append(corners_px[own])
        all_scores.append(scores[own])
    return np.concatenate(all_corners_px), np.concatenate(all_scores)


def _spans(length_px: int) -> list[tuple[float, float]]:
    """The outer tiles reach past the picture, as boxes can."""
    return list(pairwise([-np.inf, *range(_TILE_PX, length_px - _MARGIN_PX, _TILE_PX), np.inf]))
