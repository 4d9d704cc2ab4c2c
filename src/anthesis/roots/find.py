"""The root, its stele and the stele's metaxylem vessels, in the image of one cross-section."""

from dataclasses import dataclass

import numpy as np

from anthesis.arrays import Array
from anthesis.inference.boxes import Boxes
from anthesis.inference.detector import detect
from anthesis.inference.prepare import stretch
from anthesis.inference.session import Model
from anthesis.store.decode import Frame

LABELS = ["root", "stele", "metaxylem"]
ROOT, STELE, METAXYLEM = range(3)
# The side of the close view, in steles.
CLOSE_VIEW_SIDE = 1.4


@dataclass(frozen=True)
class RootModels:
    section: Model  # finds `root` and `stele` in the whole image
    stele: Model  # finds `metaxylem` in a close view of the stele


def find_tissues(models: RootModels, frame: Frame) -> Boxes:
    """The boxes that count, in source pixels, with classes as in `LABELS`.

    There is one root at most, a stele only with a root, and vessels only with a stele.
    """
    height_px, width_px = frame.rgb.shape[:2]
    rows: list[tuple[Array, float, int]] = []
    whole = np.array([0, 0, width_px, height_px])
    for label in (ROOT, STELE):
        found = _look(models.section, frame.rgb, whole, label)
        if not found:
            break
        rows.append(found[0])
    else:
        corners = rows[STELE][0].reshape(2, 2)
        reach = np.ptp(corners, axis=0).max() * CLOSE_VIEW_SIDE / 2
        close = np.concatenate([corners.mean(axis=0) - reach, corners.mean(axis=0) + reach])
        close = np.clip(close, 0, np.tile(whole[2:], 2)).round().astype(int)
        rows += _look(models.stele, frame.rgb, close, METAXYLEM)
    scale = np.tile((frame.source_width_px / width_px, frame.source_height_px / height_px), 2)
    return Boxes(
        (np.reshape([row[0] for row in rows], (-1, 4)) * scale).round(2),
        np.array([row[1] for row in rows]),
        np.array([row[2] for row in rows], int),
    )


def _look(model: Model, rgb: Array, window: Array, label: int) -> list[tuple[Array, float, int]]:
    left, top, right, bottom = window
    factor = model.card.input_size_px / max(right - left, bottom - top)
    shape = (max(1, round((right - left) * factor)), max(1, round((bottom - top) * factor)))
    view = stretch(rgb[top:bottom, left:right], shape)
    found = detect(model, Frame(view, right - left, bottom - top))
    return [
        (corners_px + np.tile(window[:2], 2), score, label)
        for corners_px, score, number in zip(
            found.corners_px, found.scores, found.classes, strict=True
        )
        if model.card.labels[number] == LABELS[label] and score >= model.card.threshold
    ]
