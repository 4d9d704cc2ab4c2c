"""From a frame to the label of each pixel."""

import numpy as np

from anthesis.arrays import Array
from anthesis.inference.prepare import prepare
from anthesis.inference.session import Model
from anthesis.store.decode import Frame


def segment(model: Model, frame: Frame) -> Array:
    """Label numbers as bytes, 0 for the background, over the whole frame at the network's scale."""
    picture = prepare(frame.rgb, model.card.input_size_px)
    (mask,) = model.run(picture.rgb)
    return mask[: picture.height_px, : picture.width_px]


def areas_px(mask: Array, label_count: int, source_width_px: int, source_height_px: int) -> Array:
    """The area of each label, the background first, in the source image's pixels."""
    pixels = np.bincount(mask.ravel(), minlength=label_count)
    return pixels * (source_width_px * source_height_px / mask.size)
