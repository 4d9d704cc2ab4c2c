"""Samples and losses for classifiers and regressors."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from anthesis.arrays import Array
from anthesis.datasets.examples import Dataset
from anthesis.inference.card import ModelCard
from anthesis.inference.prepare import COARSEST_STRIDE_PX, border_colour, stretch
from anthesis.training.augment import degrade, random_turn, relight, warp
from anthesis.training.pictures import Pictures, survey
from anthesis.training.recipe import Recipe
from anthesis.training.whole_image.network import ClassifierNetwork, RegressorNetwork

_BLENDING_CHANCE = 0.5
_LABEL_SMOOTHING = 0.05


@dataclass(frozen=True)
class Sample:
    rgb: Array
    target: Any


class _WholeImageTask:
    # The spread of random changes: the log of the zoom, radians, and shares of a side.
    zoom, rotation, shift = 0.0, 0.0, 0.0
    usual_pixels = 272**2

    def __init__(self, data: Dataset[Any], recipe: Recipe, parent: ModelCard | None) -> None:
        sizes_px = np.array([size_px for _, size_px in survey(data.training)])
        inherited_px = parent.input_shape_px if parent and not recipe.input_size_px else None
        shape_px = inherited_px or self._shape(np.median(sizes_px, axis=0), recipe.input_size_px)
        self.sample_shape_px = shape_px
        self._pictures: Pictures[Any] = Pictures(
            data.training, max(shape_px), lambda frame, value: (stretch(frame.rgb, shape_px), value)
        )
        self._targets = np.array([example.target for example in data.training])
        self._chances = np.full(len(data.training), 1 / len(data.training))
        self._upright = bool(recipe.upright)
        self.card = ModelCard(
            kind=data.kind,
            labels=data.labels,
            input_size_px=max(shape_px),
            input_shape_px=shape_px,
            backbone=recipe.backbone,
        )

    def draw(self, rng: np.random.Generator, is_late: bool) -> Sample:
        rgb, target = self._pictures[int(rng.choice(len(self._chances), p=self._chances))]
        size_px, strength = np.array(self.sample_shape_px), 0.4 if is_late else 1.0
        angle = rng.normal(0, self.rotation * strength)
        linear = np.exp(rng.normal(0, self.zoom * strength)) * np.array(
            [(np.cos(angle), -np.sin(angle)), (np.sin(angle), np.cos(angle))]
        )
        linear = linear @ random_turn(rng, self._upright, size_px[0] == size_px[1])
        centre_px = size_px * (0.5 + rng.normal(0, self.shift * strength, 2))
        # A mirrored or smeared border would add plant that the label knows nothing of.
        border = border_colour(rgb)
        moved = warp(rgb, linear, centre_px, size_px, flags=cv2.INTER_CUBIC, borderValue=border)
        relit = relight(moved, rng)
        return Sample(relit if is_late else degrade(relit, rng), target)

    def _shape(self, size_px: Array, longest_side_px: int | None) -> tuple[int, int]:
        """The images' usual shape in whole strides, at this size or else at a usual area."""
        usual = min(1, np.sqrt(self.usual_pixels / size_px.prod()))
        scale = longest_side_px / size_px.max() if longest_side_px else usual
        strides = np.maximum((size_px * scale / COARSEST_STRIDE_PX).round(), 2).astype(int)
        width_px, height_px = (strides * COARSEST_STRIDE_PX).tolist()
        return width_px, height_px


class ClassifyTask(_WholeImageTask):
    zoom, rotation, shift = 0.12, 0.15, 0.04
    usual_pixels = 320**2  # diseases differ in the texture of small spots

    def __init__(self, data: Dataset[int], recipe: Recipe, parent: ModelCard | None) -> None:
        super().__init__(data, recipe, parent)
        # Rare classes are drawn more often, though not so often that they are over-reported.
        weights = np.bincount(self._targets)[self._targets] ** -0.3
        self._chances = weights / weights.sum()

    def network(self, pretrained: bool) -> ClassifierNetwork:
        return ClassifierNetwork(self.card.backbone, len(self.card.labels), pretrained)

    def draw(self, rng: np.random.Generator, is_late: bool) -> Sample:
        """Often a blend of two images and of their classes, which cannot be learnt by heart."""
        first, classes = super().draw(rng, is_late), np.eye(len(self.card.labels))
        if is_late or rng.random() > _BLENDING_CHANCE:
            return Sample(first.rgb, classes[first.target])
        second, share = super().draw(rng, is_late), rng.uniform(0.5, 1)
        return Sample(
            cv2.addWeighted(first.rgb, share, second.rgb, 1 - share, 0),
            share * classes[first.target] + (1 - share) * classes[second.target],
        )

    def loss(self, predicted: Tensor, samples: Sequence[Sample]) -> Tensor:
        classes = torch.as_tensor(np.array([sample.target for sample in samples])).to(predicted)
        return functional.cross_entropy(predicted, classes, label_smoothing=_LABEL_SMOOTHING)


class RegressTask(_WholeImageTask):
    # No zoom: it would change an area or a length, and leave its label as it was.
    zoom, rotation, shift = 0.0, 0.08, 0.025

    def __init__(self, data: Dataset[Array], recipe: Recipe, parent: ModelCard | None) -> None:
        super().__init__(data, recipe, parent)
        self._spread = np.maximum(np.nanstd(self._targets, axis=0), 1e-9)

    def network(self, pretrained: bool) -> RegressorNetwork:
        lowest = np.nanmin(self._targets, axis=0)
        # An amount starts from zero. Values that are negative, or far from zero, start lower.
        below = lowest - 2 * self._spread
        floor = np.where(lowest >= 0, np.maximum(below, 0), below)
        unit = np.maximum(np.nanmean(self._targets, axis=0) - floor, self._spread)
        return RegressorNetwork(
            self.card.backbone, torch.tensor(floor), torch.tensor(unit), pretrained
        )

    def loss(self, predicted: Tensor, samples: Sequence[Sample]) -> Tensor:
        truth = torch.as_tensor(np.array([sample.target for sample in samples])).to(predicted)
        errors = (predicted - truth.nan_to_num()) / torch.as_tensor(self._spread).to(predicted)
        errors = errors * truth.isfinite()
        return functional.smooth_l1_loss(errors, torch.zeros_like(errors), beta=0.2)
