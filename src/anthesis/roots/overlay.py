"""A section with its boxes drawn, beside a close view of its stele."""

import cv2
import numpy as np

from anthesis.arrays import Array
from anthesis.inference.boxes import Boxes
from anthesis.inference.pictures import COLOURS
from anthesis.inference.prepare import stretch
from anthesis.roots.find import METAXYLEM, ROOT, STELE
from anthesis.store.decode import Frame

_WIDEST_PX, _HEIGHT_PX, _GUTTER_PX = 1200, 768, 12
_MARGIN = 0.12  # around the stele, as a share of its size
_LINE_PX = 3


def overlay(frame: Frame, boxes: Boxes) -> Array:
    height_px, width_px = frame.rgb.shape[:2]
    corners_px = boxes.corners_px.reshape(-1, 2, 2) * width_px / frame.source_width_px
    by_class = {n: corners_px[boxes.classes == n] for n in (ROOT, STELE, METAXYLEM)}
    factor = min(_WIDEST_PX / width_px, _HEIGHT_PX / height_px)
    whole = _drawn(frame.rgb, factor, {n: by_class[n] for n in (ROOT, STELE)})
    if not len(by_class[STELE]):
        return whole
    stele_px = by_class[STELE][0]
    reach_px = np.ptp(stele_px, axis=0).max() * (0.5 + _MARGIN) + 1
    left, top = np.maximum(stele_px.mean(axis=0) - reach_px, 0).astype(int)
    right, bottom = np.ceil(stele_px.mean(axis=0) + reach_px).astype(int)
    close = frame.rgb[top:bottom, left:right]
    inside = {n: by_class[n] - (left, top) for n in (STELE, METAXYLEM)}
    gutter = np.full((len(whole), _GUTTER_PX, 3), 255, np.uint8)
    return np.hstack([whole, gutter, _drawn(close, len(whole) / len(close), inside)])


def _drawn(rgb: Array, factor: float, by_class: dict[int, Array]) -> Array:
    """Lines are edged in black, as a stain can have any colour. Captions would hide vessels."""
    height_px, width_px = (max(1, round(side_px * factor)) for side_px in rgb.shape[:2])
    drawn = stretch(rgb, (width_px, height_px))
    for number, corners_px in by_class.items():
        for low, high in (corners_px * factor).round().astype(int).tolist():
            cv2.rectangle(drawn, low, high, (0, 0, 0), _LINE_PX + 2)
            cv2.rectangle(drawn, low, high, COLOURS[number].tolist(), _LINE_PX)
    return drawn
