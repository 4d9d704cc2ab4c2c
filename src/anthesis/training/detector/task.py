"""The scale, tiles and anchors that suit a set of boxes."""

import logging
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from anthesis.arrays import Array
from anthesis.datasets.examples import Dataset, LabelledBoxes
from anthesis.inference.card import ModelCard
from anthesis.limits import WORKING_SIZE_PX
from anthesis.store.decode import shrink
from anthesis.training.detector.anchors import anchor_analysis, fit_anchors, mean_iou
from anthesis.training.detector.crops import Sample, draw_sample
from anthesis.training.detector.loss import detection_loss
from anthesis.training.detector.network import ANCHORS_PER_SCALE, DetectorNetwork
from anthesis.training.network import STRIDES_PX
from anthesis.training.pictures import Pictures, survey
from anthesis.training.recipe import LARGEST_INPUT_PX, Recipe
from anthesis.training.task import whole_strides

_SMALLEST_TILE_PX = 256
_USUAL_INPUT_PX = 640
# Small objects are lost under the first width, and gain nothing past the second.
_FEWEST_PX, _AMPLE_PX = 12, 20
_LARGE_OBJECT_PX = 300
_MOSAIC_CHANCE = 0.5
_MOST_ANCHOR_BOXES = 5000

log = logging.getLogger(__name__)


class DetectTask:
    def __init__(self, data: Dataset[LabelledBoxes], recipe: Recipe, parent: ModelCard | None):
        surveyed = survey([image for image in data.training if len(image.target.classes)])
        longest_px = max(int(size_px.max()) for _, size_px in surveyed)
        shares = [_sizes(boxes) * size_px / size_px.max() for boxes, size_px in surveyed]
        input_px = recipe.input_size_px or choose_input_size(np.concatenate(shares), longest_px)
        self._pictures: Pictures[LabelledBoxes] = Pictures(
            data.training, input_px, lambda frame, boxes: (shrink(frame.rgb, input_px), boxes)
        )
        loaded = (self._pictures[index] for index in range(len(self._pictures)))
        sizes_px = np.concatenate([_sizes(boxes) * rgb.shape[1::-1] for rgb, boxes in loaded])
        sizes_px = np.maximum(sizes_px, 1)
        # Tiles cost less than whole frames, most of which are wall, but must hold large objects.
        tile_px = max(_SMALLEST_TILE_PX, 1.3 * np.quantile(sizes_px, 0.95))
        tile_px = whole_strides(min(tile_px, input_px, longest_px))
        self.sample_shape_px = (tile_px, tile_px)
        # A mosaic would cut objects that fill the tile to pieces.
        self._mosaic_chance = _MOSAIC_CHANCE * (np.median(sizes_px) < tile_px / 3)
        self._upright = bool(recipe.upright)
        self.card = ModelCard(
            labels=data.labels,
            input_size_px=input_px,
            backbone=recipe.backbone,
            anchors_px=_choose_anchors(sizes_px, parent, recipe.seed).round(1).tolist(),
        )

    def network(self, pretrained: bool) -> DetectorNetwork:
        card = self.card
        anchors_px = torch.tensor(card.anchors_px)
        return DetectorNetwork(card.backbone, anchors_px, len(card.labels), pretrained)

    def draw(self, rng: np.random.Generator, is_late: bool) -> Sample:
        is_mosaic = rng.random() < self._mosaic_chance and not is_late
        return draw_sample(self._pictures, self.sample_shape_px[0], rng, is_mosaic, self._upright)

    def loss(self, predicted: tuple[Tensor, Tensor, Tensor], samples: Sequence[Sample]) -> Tensor:
        return detection_loss(*predicted, list(samples))


def choose_input_size(shares: Array, longest_px: int) -> int:
    """The least that keeps small objects' pixels. `shares` are boxes' sides over the image's."""
    small = max(np.quantile(shares.min(axis=1), 0.1), 1e-6)
    large = max(np.quantile(shares.max(axis=1), 0.95), 1e-6)
    ample_px = max(min(_USUAL_INPUT_PX, _LARGE_OBJECT_PX / large), _AMPLE_PX / small)
    size_px = max(min(ample_px, WORKING_SIZE_PX), _FEWEST_PX / small)
    return max(32, min(whole_strides(size_px), longest_px, LARGEST_INPUT_PX))


def _sizes(boxes: LabelledBoxes) -> Array:
    return boxes.corners[:, 2:] - boxes.corners[:, :2]


def _choose_anchors(sizes_px: Array, parent: ModelCard | None, seed: int) -> Array:
    """A parent's are kept while they fit nearly as well as new ones: its head has learnt them."""
    rng = np.random.default_rng(seed)
    sizes_px = rng.permutation(sizes_px)[:_MOST_ANCHOR_BOXES]
    fits = anchor_analysis(sizes_px, rng)
    log.info("Mean IoU by number of anchors: %s", ", ".join(f"{n}: {fits[n]:.2f}" for n in fits))
    anchors_px = fit_anchors(sizes_px, len(STRIDES_PX) * ANCHORS_PER_SCALE, rng)
    if parent and parent.anchors_px:
        inherited_px = np.array(parent.anchors_px)
        if mean_iou(sizes_px, inherited_px) >= 0.75 * mean_iou(sizes_px, anchors_px):
            return inherited_px
    return anchors_px
