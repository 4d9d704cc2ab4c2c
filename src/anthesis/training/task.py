"""What the training loop needs to know of a kind of model."""

import math
from collections.abc import Sequence
from typing import Any, Protocol

import numpy as np
from torch import Tensor

from anthesis.arrays import Array
from anthesis.inference.card import ModelCard
from anthesis.inference.prepare import COARSEST_STRIDE_PX
from anthesis.training.network import Network


class Sample(Protocol):
    @property
    def rgb(self) -> Array: ...


class Task(Protocol):
    card: ModelCard
    sample_shape_px: tuple[int, int]

    def network(self, pretrained: bool) -> Network: ...

    def draw(self, rng: np.random.Generator, is_late: bool) -> Sample:
        """Late in a run, samples are closer to what the model will really see."""

    def loss(self, predicted: Any, samples: Sequence[Any]) -> Tensor: ...


def whole_strides(length_px: float) -> int:
    return math.ceil(length_px / COARSEST_STRIDE_PX) * COARSEST_STRIDE_PX
