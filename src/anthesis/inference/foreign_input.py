"""How another tool's detector takes a picture."""

from dataclasses import dataclass
from typing import Literal

import cv2
import numpy as np
import onnxruntime

from anthesis.arrays import Array
from anthesis.store.decode import shrink

_TYPES: dict[str, type[np.generic]] = {
    "tensor(float)": np.float32,
    "tensor(float16)": np.float16,
    "tensor(uint8)": np.uint8,
}
_BORDER_GREY = (114, 114, 114)

# Letterbox: scale up or down to fit, and centre on grey. Whole: as it is, if the size is free.
Fit = Literal["letterbox", "stretch", "whole"]


@dataclass(frozen=True)
class Placement:
    """Where a picture lies in the network's input. Each is an x and a y."""

    origin_px: Array
    scale: Array
    canvas_px: Array

    def to_picture(self, corners_px: Array) -> Array:
        return (corners_px - np.tile(self.origin_px, 2)) / np.tile(self.scale, 2)


@dataclass(frozen=True)
class ImagePort:
    name: str
    dtype: type[np.generic]
    batch: int | None  # none without a batch axis
    has_planes: bool  # channels come before y and x
    fixed_px: tuple[int, int] | None  # width and height

    def place(self, rgb: Array, fit: Fit, side_px: int, stride_px: int) -> tuple[Array, Placement]:
        """The network's input, with the picture fitted as its training fitted them."""
        source_px, size_px = np.array(rgb.shape[1::-1]), np.array(self.fixed_px or (side_px,) * 2)
        if fit == "whole" and not self.fixed_px:
            rgb, spare_px = shrink(rgb, side_px), np.zeros(2, int)
        else:
            fitted_px = np.maximum(np.round(source_px * min(size_px / source_px)), 1).astype(int)
            fitted_px = size_px if fit == "stretch" else fitted_px
            rgb = cv2.resize(rgb, fitted_px.tolist(), interpolation=cv2.INTER_LINEAR)
            spare_px = size_px - fitted_px if self.fixed_px else -fitted_px % stride_px
        (left, top), (right, bottom) = (spare_px // 2).tolist(), (spare_px - spare_px // 2).tolist()
        canvas = cv2.copyMakeBorder(
            rgb, top, bottom, left, right, cv2.BORDER_CONSTANT, value=_BORDER_GREY
        )
        scale = rgb.shape[1::-1] / source_px
        return self._tensor(canvas), Placement(spare_px // 2, scale, np.array(canvas.shape[1::-1]))

    def _tensor(self, rgb: Array) -> Array:
        tensor = np.ascontiguousarray(rgb.transpose(2, 0, 1) if self.has_planes else rgb)
        if self.dtype is not np.uint8:
            tensor = (tensor / np.float32(255)).astype(self.dtype, copy=False)
        return tensor if self.batch is None else np.repeat(tensor[None], self.batch, axis=0)


def image_port(session: onnxruntime.InferenceSession) -> ImagePort | None:
    """None unless the model takes RGB images, and nothing else."""
    ports = session.get_inputs()
    if len(ports) != 1 or ports[0].type not in _TYPES or len(ports[0].shape) not in (3, 4):
        return None
    *batch, first, second, third = [
        side if isinstance(side, int) and side > 0 else 0 for side in ports[0].shape
    ]
    has_planes = first == 3 or third != 3
    if has_planes and first not in (0, 3):
        return None
    size_px = (third, second) if has_planes else (second, first)
    return ImagePort(
        ports[0].name,
        _TYPES[ports[0].type],
        (batch[0] or 1) if batch else None,
        has_planes,
        size_px if all(size_px) else None,
    )
