"""From the boxes that a file gives to sound ones, as shares of the upright image."""

from dataclasses import replace
from pathlib import Path

import numpy as np
from PIL import ExifTags, Image

from anthesis.arrays import Array
from anthesis.datasets.drawings import SHARES, Drawing
from anthesis.datasets.findings import Findings

_ROUNDING = 0.02  # of the image's side
_QUARTER_TURNS = {6: "clockwise", 8: "anticlockwise"}


def checked(drawing: Drawing, size_px: tuple[int, int], findings: Findings) -> Drawing:
    """A stray click or a repeat is dropped. A box that may stand for an object is a fault."""
    corners = np.reshape([box.corners for box in drawing.boxes], (-1, 4))
    boxes, faults, seen = [], list(drawing.faults), set()
    for box, own in zip(
        drawing.boxes, _as_shares(corners, drawing, size_px, findings), strict=True
    ):
        sides, centre = own[2:] - own[:2], (own[2:] + own[:2]) / 2
        if not np.isfinite(own).all():
            faults.append(f"{box.where}: the box lacks one of its four numbers")
        elif not box.name:
            faults.append(f"{box.where}: the box's class has no name")
        elif (sides < 0).any():
            faults.append(f"{box.where}: the box ends before it starts")
        elif (abs(centre - 0.5) > 0.5).any():
            faults.append(f"{box.where}: the box lies outside the image")
        elif (sides * size_px < 0.5).any():
            findings.add("Boxes with no width or no height, dropped", box.where)
        elif (box.name, box.corners) in seen:
            findings.add("Boxes given twice, counted once", box.where)
        else:
            if (abs(own - 0.5) > 0.5 + _ROUNDING).any():
                findings.add("Boxes that reach past the image, cut at its edge", box.where)
            seen.add((box.name, box.corners))
            boxes.append(replace(box, corners=tuple(own.clip(0, 1))))
    return replace(drawing, boxes=boxes, canvas=SHARES, faults=faults)


def _as_shares(
    corners: Array, drawing: Drawing, size_px: tuple[int, int], findings: Findings
) -> Array:
    canvas = drawing.canvas
    if canvas == SHARES or not len(corners):
        return corners
    if canvas is None or canvas == size_px or not all(side > 0 for side in canvas):
        return corners / np.tile(size_px, 2)
    case = (
        f"{findings.name(drawing.image)} is {size_px[0]}x{size_px[1]}, and "
        f"{drawing.source.name} says {canvas[0]:g}x{canvas[1]:g}"
    )
    stated, real = corners / np.tile(canvas, 2), corners / np.tile(size_px, 2)
    if canvas == size_px[::-1] and (turn := _turn(drawing.image)):
        findings.add("Photos labelled on their side, whose boxes were turned upright", case)
        left, top, right, bottom = stated.T
        if turn == "clockwise":
            return np.column_stack([1 - bottom, left, 1 - top, right])
        return np.column_stack([top, 1 - right, bottom, 1 - left])
    same_shape = abs(canvas[0] * size_px[1] / (canvas[1] * size_px[0]) - 1) < _ROUNDING
    fits_stated, fits_real = ((shares <= 1 + _ROUNDING).all() for shares in (stated, real))
    if fits_stated and (same_shape or not fits_real):
        findings.add("Images resized since they were labelled, whose boxes were scaled too", case)
        return stated
    findings.add("Labels with the wrong image size, read in the image's own pixels", case)
    return real


def _turn(image: Path) -> str | None:
    with Image.open(image) as opened:
        return _QUARTER_TURNS.get(opened.getexif().get(ExifTags.Base.Orientation, 1))
