"""A labelled set, whatever files it came from."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Generic, TypeVar

import numpy as np

from anthesis.arrays import Array
from anthesis.inference.card import Kind

Target = TypeVar("Target")


@dataclass(frozen=True)
class LabelledBoxes:
    corners: Array  # as shares of the upright image's width and height
    classes: Array
    # By class: whether someone looked for it here. If not, its absence says nothing.
    is_labelled: Array
    # Rows of `corners` that are learnt from, but that a model is not marked down for missing.
    difficult: tuple[int, ...] = ()
    # Regions that hold many objects without a box each. Their class is not `is_labelled`.
    crowd_corners: Array = field(default_factory=lambda: np.zeros((0, 4)))
    crowd_classes: Array = field(default_factory=lambda: np.zeros(0, int))


@dataclass(frozen=True)
class MaskFile:
    path: Path
    values: tuple[int, ...]  # the stored value or packed colour of each label
    numbers: tuple[int, ...] | None = None  # the label of each value, if not 0, 1, 2...
    by_colour: bool = False  # whether a palette's colours count, and not its indices


@dataclass(frozen=True)
class Example(Generic[Target]):
    """A target is `LabelledBoxes`, a class's number, values (NaN where unknown) or a `MaskFile`."""

    path: Path
    target: Target
    group: str  # the plant, accession or fold, which no split divides
    content: str = ""  # a digest of the pixels, by which copies are known


@dataclass(frozen=True)
class Dataset(Generic[Target]):
    kind: Kind
    labels: list[str]
    training: list[Example[Target]]
    validation: list[Example[Target]]
    notes: list[str] = field(default_factory=list)  # what was wrong or left out, a line each
    test: list[Example[Target]] = field(default_factory=list)  # which training never sees
