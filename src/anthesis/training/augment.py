"""Random changes to a picture: of place, scale and direction, of light, and of sharpness."""

import cv2
import numpy as np

from anthesis.arrays import Array

_THUMBNAIL_CELLS = 32


def random_turn(rng: np.random.Generator, upright: bool, quarter_turns: bool = True) -> Array:
    """A 2 x 2 matrix that mirrors, and unless `upright` also turns. Boxes stay boxes under it."""
    turn = np.diag(rng.choice([-1.0, 1.0], 2))
    if upright:
        turn[1, 1] = 1
    elif quarter_turns and rng.random() < 0.5:
        turn = turn[::-1]
    return turn


def random_zoom(rng: np.random.Generator) -> Array:
    """Uneven scaling stands for cameras whose pixels are not square."""
    return np.diag(np.exp(rng.uniform(-0.3, 0.4) + rng.normal(0, 0.07, 2)))


def warp(
    picture: Array, linear: Array, centre_px: Array, size_px: Array, **options: object
) -> Array:
    """A view of this width and height, with `centre_px` in its middle."""
    # OpenCV counts from pixel centres, and we from pixel corners.
    shift = (size_px - 1) / 2 - linear @ (centre_px - 0.5)
    return cv2.warpAffine(picture, np.column_stack([linear, shift]), size_px.tolist(), **options)


def busy_point(rgb: Array, rng: np.random.Generator) -> Array:
    """A random point, most likely where there is detail: an empty wall teaches little."""
    cells = _THUMBNAIL_CELLS
    thumbnail = cv2.resize(rgb, (cells, cells)).astype(np.float32)
    detail = np.abs(cv2.Laplacian(thumbnail, -1)).sum(axis=2) + 2 * np.ptp(thumbnail, axis=2)
    weights = np.maximum(detail - np.median(detail), 0.05).ravel().astype(float)
    row, column = divmod(rng.choice(cells**2, p=weights / weights.sum()), cells)
    return (np.array([column, row]) + 0.5) / cells * rgb.shape[1::-1]


def relight(rgb: Array, rng: np.random.Generator) -> Array:
    """Exposure, white balance, contrast, saturation and haze."""
    levels = np.linspace(0, 1, 256)[:, None] ** np.exp(rng.normal(0, 0.15))
    levels = levels * np.exp(rng.normal(0, 0.18) + rng.normal(0, 0.04, 3))
    haze = rng.uniform(0, 0.2) * (rng.random() < 0.15)
    table = np.clip((levels * (1 - haze) + haze) * 255, 0, 255).astype(np.uint8)
    saturation = np.exp(rng.normal(0, 0.15))
    mixing = saturation * np.eye(3) + (1 - saturation) / 3
    return cv2.transform(cv2.LUT(rgb, table[:, None]), mixing)


def degrade(rgb: Array, rng: np.random.Generator) -> Array:
    """Blur, sensor noise and JPEG artefacts."""
    if rng.random() < 0.3:
        rgb = cv2.GaussianBlur(rgb, (0, 0), rng.uniform(0.4, 0.9))
    if rng.random() < 0.4:
        reach = int(rng.integers(2, 9))
        noise = rng.integers(-reach, reach + 1, rgb.shape, dtype=np.int8)
        rgb = cv2.add(rgb, noise, dtype=cv2.CV_8U)
    if rng.random() < 0.2:
        quality = [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(60, 95))]
        encoded = cv2.imencode(".jpg", rgb[..., ::-1], quality)[1]
        rgb = cv2.imdecode(encoded, cv2.IMREAD_COLOR_RGB)
    return rgb
