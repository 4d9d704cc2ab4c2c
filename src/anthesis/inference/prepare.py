"""The preprocessing, shared by training and inference."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from anthesis.arrays import Array
from anthesis.limits import WORKING_SIZE_PX
from anthesis.store.decode import Frame, decode, read_source, shrink

COARSEST_STRIDE_PX = 32


@dataclass(frozen=True)
class NetworkInput:
    """8-bit RGB, whose picture fills `width_px` by `height_px` from the top left."""

    rgb: Array
    width_px: int
    height_px: int


def read_frame(path: Path, input_size_px: int) -> Frame:
    """A loose image, shrunk as the workflow's working copy is, so that both give one answer."""
    return decode(read_source(path), max(WORKING_SIZE_PX, input_size_px))


def prepare(rgb: Array, input_size_px: int) -> NetworkInput:
    """Shrink to fit, keeping the shape, and pad to whole strides. The network does the rest."""
    small = shrink(rgb, input_size_px)
    height_px, width_px = small.shape[:2]
    bottom, right = -height_px % COARSEST_STRIDE_PX, -width_px % COARSEST_STRIDE_PX
    padded = cv2.copyMakeBorder(small, 0, bottom, 0, right, cv2.BORDER_REPLICATE)
    return NetworkInput(padded, width_px, height_px)


def stretch(rgb: Array, shape_px: tuple[int, int]) -> Array:
    """To exactly this width and height, so that a value cannot depend on the working size."""
    is_larger = rgb.shape[1] * rgb.shape[0] > shape_px[0] * shape_px[1]
    return cv2.resize(
        rgb, shape_px, interpolation=cv2.INTER_AREA if is_larger else cv2.INTER_LINEAR
    )


def border_colour(rgb: Array) -> list[float]:
    """The usual colour along the image's edges, which is the backdrop's."""
    return np.median(np.concatenate([rgb[0], rgb[-1], rgb[:, 0], rgb[:, -1]]), axis=0).tolist()
