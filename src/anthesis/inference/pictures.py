"""A model's answer, drawn over the image."""

from collections.abc import Sequence

import cv2
import numpy as np

from anthesis.arrays import Array
from anthesis.inference.boxes import Boxes
from anthesis.inference.whole_image import Estimate

# Okabe and Ito's colours, which colour-blind readers can tell apart.
COLOURS = np.array(
    [(86, 180, 233), (213, 94, 0), (240, 228, 66), (204, 121, 167), (0, 114, 178), (230, 159, 0)],
    np.uint8,
)
_MOST_CAPTIONS = 40


def boxed(rgb: Array, boxes: Boxes, labels: Sequence[str], source_width_px: int) -> Array:
    """`boxes` are in the source's pixels, and `rgb` may be a smaller copy."""
    drawn, line_px = rgb.copy(), max(1, round(max(rgb.shape) / 500))
    corners_px = (boxes.corners_px * rgb.shape[1] / source_width_px).round().astype(int).tolist()
    for (left, top, right, bottom), score, number in zip(
        corners_px, boxes.scores, boxes.classes, strict=True
    ):
        colour = COLOURS[number % len(COLOURS)].tolist()
        cv2.rectangle(drawn, (left, top), (right, bottom), colour, line_px)
        if len(corners_px) <= _MOST_CAPTIONS:
            caption = f"{labels[number]} " * (len(labels) > 1) + f"{score:.2f}"
            place = (left, max(top - 2 * line_px, 10 * line_px))
            cv2.putText(drawn, caption, place, 0, 0.3 * line_px, colour, 1, cv2.LINE_AA)
    return drawn


def tinted(rgb: Array, mask: Array) -> Array:
    """Label 1 takes the first of `COLOURS`, and the background stays as it is."""
    mask = cv2.resize(mask, rgb.shape[1::-1], interpolation=cv2.INTER_NEAREST_EXACT)
    mixed = cv2.addWeighted(rgb, 0.5, COLOURS[(mask.astype(int) - 1) % len(COLOURS)], 0.5, 0)
    return np.where(mask[..., None] > 0, mixed, rgb)


def explained(rgb: Array, estimate: Estimate, label_number: int) -> Array:
    """Bright where the evidence for that label lay, and dimmed elsewhere."""
    weights = estimate.maps[label_number].astype(np.float32)
    heat = cv2.resize(weights / max(weights.max(), 1e-12), rgb.shape[1::-1])
    colours = cv2.applyColorMap(cv2.convertScaleAbs(heat, alpha=255), cv2.COLORMAP_INFERNO)
    return cv2.addWeighted(rgb, 0.55, colours[..., ::-1], 0.6, 0)
