"""A labelled set, whatever files it came from."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Generic, TypeVar

from anthesis.arrays import Array
from anthesis.inference.card import Kind

Target = TypeVar("Target")


@dataclass(frozen=True)
class LabelledBoxes:
    corners: Array  # as shares of the upright image's width and height
    classes: Array
    # By class: whether someone looked for it here. If not, its absence says nothing.
    is_labelled: Array


@dataclass(frozen=True)
class MaskFile:
    path: Path
    values: tuple[int, ...]  # the stored value or packed colour of each label


@dataclass(frozen=True)
class Example(Generic[Target]):
    """A target is `LabelledBoxes`, a class's number, values (NaN where unknown) or a `MaskFile`."""

    path: Path
    target: Target
    group: str  # the plant, accession or fold, which no split divides


@dataclass(frozen=True)
class Dataset(Generic[Target]):
    kind: Kind
    labels: list[str]
    training: list[Example[Target]]
    validation: list[Example[Target]]
    notes: list[str] = field(default_factory=list)  # what was wrong or left out, a line each
