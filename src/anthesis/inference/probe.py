"""A fixed picture on which a model is tried as it is opened."""

import cv2
import numpy as np

from anthesis.arrays import Array


def probe_picture(width_px: int, height_px: int) -> Array:
    """Blobs of many colours and sizes, on a dark wall at the left and a bright one at the right."""
    random = np.random.default_rng(0)
    wall = np.linspace(0, 255, width_px).astype(np.uint8)
    rgb = np.tile(wall[None, :, None], (height_px, 1, 3))
    for radius_px in np.geomspace(0.15, 0.005, 120) * min(width_px, height_px):
        centre_px = random.integers((width_px, height_px)).tolist()
        axes_px = np.ceil(radius_px * random.uniform(0.3, 1, 2)).astype(int).tolist()
        colour = random.integers(256, size=3).tolist()
        cv2.ellipse(rgb, centre_px, axes_px, random.uniform(0, 180), 0, 360, colour, cv2.FILLED)
    return rgb
