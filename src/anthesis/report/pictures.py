"""A snapshot's views as one JPEG sheet, and a mask as a path that the page draws over it."""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from anthesis.arrays import Array
from anthesis.traits.scale import HALF_COVERED, bounds

TILE_PX = 720  # the longest side, at most
JPEG_QUALITY = 80
_BLOCK_PX = 16  # tiles start on JPEG's blocks, so that none bleeds into the next
_OUTLINE_ERROR_PX = 0.8
_LEAST_PIECE_PX = 4
_MOST_PIECES = 200  # a failed mask can be thousands of specks

Tile = tuple[int, int, int, int]  # x, y, width, height


def contact_sheet(pictures: Sequence[Array]) -> tuple[bytes, tuple[int, int], list[Tile]]:
    """The JPEG, its width and height, and where each RGB picture lies in it."""
    small = [shrunk(picture) for picture in pictures]
    cell_height, cell_width = (
        math.ceil(max(picture.shape[axis] for picture in small) / _BLOCK_PX) * _BLOCK_PX
        for axis in (0, 1)
    )
    n_columns = math.ceil(math.sqrt(len(small)))
    n_rows = math.ceil(len(small) / n_columns)
    sheet = np.zeros((n_rows * cell_height, n_columns * cell_width, 3), np.uint8)
    tiles = []
    for number, picture in enumerate(small):
        row, column = divmod(number, n_columns)
        x, y, (height, width) = column * cell_width, row * cell_height, picture.shape[:2]
        sheet[y : y + height, x : x + width] = picture
        tiles.append((x, y, width, height))
    bgr = cv2.cvtColor(sheet, cv2.COLOR_RGB2BGR)
    jpeg = cv2.imencode(".jpg", bgr, [cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY])[1]
    return jpeg.tobytes(), (sheet.shape[1], sheet.shape[0]), tiles


def outline(mask: Array) -> str:
    """An SVG path through the mask's edge pixels, in the pixels of its picture's tile."""
    plant = (shrunk(mask) >= HALF_COVERED).view(np.uint8)
    if not plant.any():
        return ""
    rows, columns = bounds(plant)
    contours, _ = cv2.findContours(
        plant[rows, columns],
        cv2.RETR_LIST,
        cv2.CHAIN_APPROX_NONE,
        offset=(columns.start, rows.start),
    )
    pieces = []
    for contour in sorted(contours, key=len, reverse=True)[:_MOST_PIECES]:
        if len(contour) >= _LEAST_PIECE_PX:
            corners = cv2.approxPolyDP(contour, _OUTLINE_ERROR_PX, closed=True)[:, 0]
            steps = np.diff(corners, axis=0).ravel().tolist() or [0, 0]
            pieces.append(f"M{corners[0, 0]} {corners[0, 1]}l{' '.join(map(str, steps))}z")
    return "".join(pieces).replace(" -", "-")


def shrunk(picture: Array) -> Array:
    """By a whole factor, which is ten times faster than by any other."""
    factor = math.ceil(max(picture.shape[:2]) / TILE_PX)
    if factor == 1:
        return picture
    height, width = (max(side // factor, 1) for side in picture.shape[:2])
    whole = picture[: height * factor, : width * factor]
    return cv2.resize(whole, (width, height), interpolation=cv2.INTER_AREA)
