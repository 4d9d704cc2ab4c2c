"""From the bytes of a section's file to the frame that the models see."""

from dataclasses import replace

import cv2
import numpy as np

from anthesis.store.decode import Frame, decode

# Far above the models' input, since the stele is a fifth of the root and is looked at closely.
_LONGEST_SIDE_PX = 4096
_DIM = 128
_HOT_SHARE = 0.005  # a hot pixel or a white scale bar says nothing of the exposure


def decode_section(content: bytes) -> Frame:
    """Microscopes often fill only the low part of a 16-bit file, which is then brightened."""
    frame = decode(content, _LONGEST_SIDE_PX)
    brightest = np.quantile(frame.rgb[::4, ::4], 1 - _HOT_SHARE)
    if 0 < brightest < _DIM:
        return replace(frame, rgb=cv2.convertScaleAbs(frame.rgb, alpha=255 / brightest))
    return frame
