"""A detector's training samples: random tiles of the pictures, alone or four to a mosaic."""

from dataclasses import dataclass, field

import numpy as np

from anthesis.arrays import Array
from anthesis.datasets.examples import LabelledBoxes
from anthesis.inference.boxes import areas
from anthesis.training.augment import busy_point, degrade, random_turn, random_zoom, relight, warp
from anthesis.training.pictures import Pictures

_CHANCE_TO_AIM_AT_A_BOX = 0.6
_SMALLEST_KEPT_SHARE = 0.5


@dataclass(frozen=True)
class Sample:
    rgb: Array
    corners_px: Array
    classes: Array
    slivers_px: Array
    # Parts of the sample, each with the classes that nobody looked for in it.
    unlabelled: list[tuple[tuple[int, int, int, int], Array]] = field(default_factory=list)


def draw_sample(
    pictures: Pictures[LabelledBoxes],
    side_px: int,
    rng: np.random.Generator,
    is_mosaic: bool,
    upright: bool,
) -> Sample:
    tiles = [(0, 0, side_px, side_px)]
    if is_mosaic:
        x, y = rng.integers(int(side_px * 0.35), int(side_px * 0.65), 2).tolist()
        tiles = [(0, 0, x, y), (x, 0, side_px, y), (0, y, x, side_px), (x, y, side_px, side_px)]
    rgb = np.empty((side_px, side_px, 3), np.uint8)
    crops, unlabelled = [], []
    for left, top, right, bottom in tiles:
        picture, boxes = pictures[int(rng.integers(len(pictures)))]
        crop = _crop(picture, boxes, np.array([right - left, bottom - top]), rng, upright)
        rgb[top:bottom, left:right] = relight(crop.rgb, rng)
        crops.append((crop, np.array([left, top] * 2)))
        if not boxes.is_labelled.all():
            unlabelled.append(((left, top, right, bottom), ~boxes.is_labelled))
    return Sample(
        degrade(rgb, rng),
        np.concatenate([crop.corners_px + offset for crop, offset in crops]),
        np.concatenate([crop.classes for crop, _ in crops]),
        np.concatenate([crop.slivers_px + offset for crop, offset in crops]),
        unlabelled,
    )


def _crop(
    rgb: Array, boxes: LabelledBoxes, size_px: Array, rng: np.random.Generator, upright: bool
) -> Sample:
    corners_px = boxes.corners.reshape(-1, 2, 2) * rgb.shape[1::-1]
    linear = random_turn(rng, upright) @ random_zoom(rng)
    seen_px = np.abs(np.linalg.inv(linear)) @ size_px
    if len(corners_px) and rng.random() < _CHANCE_TO_AIM_AT_A_BOX:
        aim = corners_px[rng.integers(len(corners_px))]
        spare_px = np.maximum(seen_px - (aim[1] - aim[0]), 0.1 * seen_px)
        centre_px = aim.mean(axis=0) + rng.uniform(-0.5, 0.5, 2) * spare_px
    else:
        centre_px = busy_point(rgb, rng) + rng.uniform(-0.3, 0.3, 2) * seen_px
    # Stay on the picture where it is large enough: the fill teaches nothing.
    slack_px = np.abs(rgb.shape[1::-1] - seen_px) / 2 + 0.12 * seen_px
    middle_px = np.divide(rgb.shape[1::-1], 2)
    centre_px = np.clip(centre_px, middle_px - slack_px, middle_px + slack_px)
    fill = rgb[0, rng.integers(rgb.shape[1])].tolist()
    cropped = warp(rgb, linear, centre_px, size_px, borderValue=fill)

    moved = np.sort((corners_px - centre_px) @ linear.T + size_px / 2, axis=1).reshape(-1, 4)
    clipped = np.clip(moved, 0, np.tile(size_px, 2))
    share = areas(clipped) / np.maximum(areas(moved), 1e-6)
    kept = (share >= _SMALLEST_KEPT_SHARE) & ((clipped[:, 2:] - clipped[:, :2]).min(axis=1) >= 2)
    return Sample(cropped, clipped[kept], boxes.classes[kept], clipped[~kept & (share > 0)])
