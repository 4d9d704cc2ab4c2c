"""Whether a root that reaches the image's edge is cut by it, or only cropped closely."""

import numpy as np

from anthesis.arrays import Array
from anthesis.inference.boxes import Boxes
from anthesis.roots.find import ROOT
from anthesis.store.decode import Frame

# As shares of the root's diameter. A box is only this exact, so it cannot tell the two apart.
_NEAR = 0.02
# A circle that lies on the edge for this long has lost 2% of its box's mean side. A box that
# stops short of the edge speaks against a cut, so the chord must then be longer.
_LONGEST_CHORD, _CHORD_PER_GAP = 0.4, 10
_CORNER = 0.15  # of the box's side at each end, where a neighbour or debris may lie
_LEAST_ROUNDNESS = 0.8  # a deeper cut may run through air spaces, which look like the slide
_STEP = 0.01  # about a cell
_TISSUE = 0.6  # of the step that a tenth of those in the root exceed


def is_root_cut(frame: Frame, boxes: Boxes) -> bool:
    """By the length over which tissue lies on an edge that the root's box is near."""
    if not (boxes.classes == ROOT).any():
        return False
    height_px, width_px = frame.rgb.shape[:2]
    box_px = boxes.corners_px[boxes.classes == ROOT][0] * width_px / frame.source_width_px
    left, top, right, bottom = box_px.round().astype(int).tolist()
    sides_px = (right - left, bottom - top)
    diameter_px = sum(sides_px) / 2
    edges = (
        (left, frame.rgb[top:bottom, 0]),
        (top, frame.rgb[0, left:right]),
        (width_px - right, frame.rgb[top:bottom, -1]),
        (height_px - bottom, frame.rgb[-1, left:right]),
    )
    near = [(gap_px, pixels) for gap_px, pixels in edges if gap_px <= _NEAR * diameter_px]
    if not near:
        return False
    if min(sides_px) <= max(_LEAST_ROUNDNESS * max(sides_px), 1):
        return True
    step_px = max(round(_STEP * diameter_px), 1)
    columns = frame.rgb[top:bottom, left:right:step_px]
    least = _TISSUE * np.quantile(_steps(columns, step_px), 0.9)
    return any(
        _chord_px(_steps(pixels, step_px) > least)
        > _LONGEST_CHORD * diameter_px + _CHORD_PER_GAP * gap_px
        for gap_px, pixels in near
    )


def _steps(rgb: Array, step_px: int) -> Array:
    """Changes of colour along the first axis. Cell walls make them, and uneven light does not."""
    return np.abs(rgb[step_px:].astype(int) - rgb[:-step_px]).max(axis=-1)


def _chord_px(is_tissue: Array) -> int:
    corner_px = round(_CORNER * len(is_tissue))
    places = np.flatnonzero(is_tissue[corner_px : len(is_tissue) - corner_px])
    return int(np.ptp(places)) if len(places) else 0
