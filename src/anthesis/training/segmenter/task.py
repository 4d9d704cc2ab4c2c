"""Samples and the loss for a segmenter."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from anthesis.arrays import Array
from anthesis.datasets.examples import Dataset, MaskFile
from anthesis.datasets.masks import IGNORE, read_mask
from anthesis.inference.card import ModelCard
from anthesis.store.decode import Frame, shrink
from anthesis.training.augment import busy_point, degrade, random_turn, random_zoom, relight, warp
from anthesis.training.pictures import Pictures, survey
from anthesis.training.recipe import Recipe
from anthesis.training.segmenter.network import SegmenterNetwork
from anthesis.training.task import whole_strides

_USUAL_INPUT_PX = 640
_TILE_PX = 192
_CHANCE_TO_AIM_AT_A_CLASS = 0.6
# Doubtful pixels fall to the larger class, so without this a severity comes out low.
_MISS_WEIGHT = 1.8


@dataclass(frozen=True)
class Sample:
    rgb: Array
    mask: Array


class SegmentTask:
    def __init__(self, data: Dataset[MaskFile], recipe: Recipe, parent: ModelCard | None) -> None:
        longest_px = max(int(size_px.max()) for _, size_px in survey(data.training))
        input_px = recipe.input_size_px or max(32, min(longest_px, _USUAL_INPUT_PX))
        tile_px = whole_strides(min(_TILE_PX, input_px))
        self.sample_shape_px = (tile_px, tile_px)
        self._pictures: Pictures[Array] = Pictures(data.training, input_px, self._load)
        self._upright = bool(recipe.upright)
        self.card = ModelCard(
            kind="segment", labels=data.labels, input_size_px=input_px, backbone=recipe.backbone
        )

    def network(self, pretrained: bool) -> SegmenterNetwork:
        return SegmenterNetwork(self.card.backbone, len(self.card.labels), pretrained)

    def draw(self, rng: np.random.Generator, is_late: bool) -> Sample:
        rgb, mask = self._pictures[int(rng.integers(len(self._pictures)))]
        size_px = np.array(self.sample_shape_px)
        linear = random_turn(rng, self._upright) @ random_zoom(rng)
        centre_px = _aim(rgb, mask, rng) + rng.uniform(-0.35, 0.35, 2) * size_px
        mirrored = {"borderMode": cv2.BORDER_REFLECT}
        tile = relight(warp(rgb, linear, centre_px, size_px, **mirrored), rng)
        return Sample(
            tile if is_late else degrade(tile, rng),
            warp(mask, linear, centre_px, size_px, flags=cv2.INTER_NEAREST, **mirrored),
        )

    def loss(self, predicted: Tensor, samples: Sequence[Sample]) -> Tensor:
        """Cross-entropy, and a soft IoU in which a rare class weighs as much as the wall."""
        masks = torch.from_numpy(np.stack([sample.mask for sample in samples])).to(predicted.device)
        known = (masks != IGNORE)[:, None]
        classes = torch.arange(predicted.shape[1], device=masks.device).view(1, -1, 1, 1)
        truth = (masks[:, None] == classes).float()
        log_scores = functional.log_softmax(predicted.contiguous(), dim=1)
        scores = log_scores.exp() * known
        shared = (scores * truth).sum(dim=(0, 2, 3))
        missed = truth.sum(dim=(0, 2, 3)) - shared
        either = scores.sum(dim=(0, 2, 3)) + _MISS_WEIGHT * missed
        cross_entropy = -(log_scores * truth).sum() / known.sum().clamp(min=1)
        return cross_entropy + 1 - ((shared + 1) / (either + 1)).mean()

    def _load(self, frame: Frame, file: MaskFile) -> tuple[Array, Array]:
        rgb = shrink(frame.rgb, self.card.input_size_px)
        mask = cv2.resize(read_mask(file), rgb.shape[1::-1], interpolation=cv2.INTER_NEAREST_EXACT)
        return rgb, mask


def _aim(rgb: Array, mask: Array, rng: np.random.Generator) -> Array:
    """Often at a pixel of a class drawn evenly, since lesions are a small part of any image."""
    sparse = mask[::3, ::3]
    present = np.flatnonzero(np.bincount(sparse.ravel())[1:IGNORE]) + 1
    if not len(present) or rng.random() > _CHANCE_TO_AIM_AT_A_CLASS:
        return busy_point(rgb, rng)
    cell = rng.choice(np.flatnonzero(sparse == rng.choice(present)))
    return 3.0 * np.array(divmod(cell, sparse.shape[1])[::-1])
