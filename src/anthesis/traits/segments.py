"""The plant, and the area of each label on it, from a segmenter's label numbers."""

import cv2
import numpy as np

from anthesis.arrays import Array
from anthesis.settings.cameras import MaskRule
from anthesis.store.decode import Frame
from anthesis.traits.scale import HALF_COVERED, region_px, working_window


def within_region(labels: Array, rule: MaskRule, width_px: int, height_px: int) -> Array:
    """With background outside the rule's region, where a neighbour's leaves may be."""
    frame = Frame(labels, width_px, height_px)
    window = working_window(frame, region_px(frame, rule))
    kept = np.zeros_like(labels)
    kept[window] = labels[window]
    return kept


def plant_of(labels: Array, frame: Frame) -> Array:
    """All but the background, as the coverage of each pixel of the working copy."""
    plant = (labels > 0).astype(np.uint8) * 255
    return cv2.resize(plant, frame.rgb.shape[1::-1], interpolation=cv2.INTER_LINEAR)


def label_shares(labels: Array, label_count: int, plant_mask: Array | None) -> Array:
    """Shares of the frame: first the whole plant's, and then each label's but the background's.

    Without `plant_mask`, the plant is all that has a label. With it, a patch counts if it touches
    the mask, and then adds to it: a mask made by colour has holes where the lesions are.
    """
    plant = labels > 0
    if plant_mask is not None:
        labels = cv2.resize(labels, plant_mask.shape[::-1], interpolation=cv2.INTER_NEAREST_EXACT)
        plant = plant_mask >= HALF_COVERED
        labels = labels * _touches(labels > 0, plant)
        plant |= labels > 0
    pixels = np.bincount(labels.ravel(), minlength=label_count)[:label_count]
    pixels[0] = np.count_nonzero(plant)
    return pixels / labels.size


def _touches(patches: Array, plant: Array) -> Array:
    """The pixels of those patches that lie on or beside the plant."""
    if not patches.any():
        return patches
    count, numbers = cv2.connectedComponents(patches.view(np.uint8))
    is_touching = np.zeros(count, bool)
    is_touching[numbers[cv2.dilate(plant.view(np.uint8), None).view(bool)]] = True
    return is_touching[numbers] & patches
