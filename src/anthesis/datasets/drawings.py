"""Boxes as one file gives them for one image, whatever its format."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from anthesis.datasets.parts import Part


@dataclass(frozen=True)
class DrawnBox:
    name: str
    corners: tuple[float, ...]
    where: str
    is_difficult: bool = False
    is_crowd: bool = False


@dataclass(frozen=True)
class Drawing:
    image: Path
    source: Path
    boxes: list[DrawnBox]
    # The width and height that the corners refer to: (1, 1) for shares, None if not stated.
    canvas: tuple[float, float] | None
    offered: tuple[str, ...] = ()  # the classes that the labeller chose from, if stated
    part: Part | None = None
    faults: list[str] = field(default_factory=list)  # what could not be read as a box
    cells: Mapping[str, Any] = field(default_factory=dict)


SHARES = (1.0, 1.0)
