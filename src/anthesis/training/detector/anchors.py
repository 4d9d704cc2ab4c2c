"""Anchor boxes by k-means, with 1 - IoU as the distance, as in YOLOv3."""

import numpy as np

from anthesis.arrays import Array


def fit_anchors(sizes_px: Array, count: int, rng: np.random.Generator) -> Array:
    """`count` widths and heights, smallest first, that overlap `sizes_px` best."""
    by_area = sizes_px[np.argsort(sizes_px.prod(axis=1))]
    quantiles = ((np.arange(count) + 0.5) / count * len(by_area)).astype(int)
    anchors = by_area[quantiles] * rng.uniform(0.98, 1.02, (count, 2))
    for _ in range(50):
        nearest = shape_iou(sizes_px, anchors).argmax(axis=1)
        for number in np.unique(nearest):
            anchors[number] = sizes_px[nearest == number].mean(axis=0)
    return anchors[np.argsort(anchors.prod(axis=1))]


def shape_iou(sizes: Array, anchors: Array) -> Array:
    """IoU of each size with each anchor, when they share a centre."""
    shared = np.minimum(sizes[:, None], anchors).prod(axis=2)
    return shared / (sizes.prod(axis=1)[:, None] + anchors.prod(axis=1) - shared)


def mean_iou(sizes_px: Array, anchors_px: Array) -> float:
    """How well the nearest anchor fits a box, on average."""
    return float(shape_iou(sizes_px, anchors_px).max(axis=1).mean())


def anchor_analysis(sizes_px: Array, rng: np.random.Generator) -> dict[int, float]:
    """Mean IoU against the number of anchors, by which FlowerPhenoNet chose nine."""
    return {count: mean_iou(sizes_px, fit_anchors(sizes_px, count, rng)) for count in range(1, 13)}
