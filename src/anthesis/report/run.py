"""What the report says of a run, beyond its tables."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime

import polars as pl

from anthesis.timeline.extra_model import ExtraModel

Tables = Mapping[str, pl.DataFrame]


@dataclass(frozen=True)
class Run:
    name: str
    started: datetime
    labels: Sequence[str]  # of every detector
    day_meaning: str
    is_demo: bool = False
    has_pixels: bool = False
    growth_traits: Sequence[str] = ()
    models: Sequence[ExtraModel] = ()
    threshold: float = 0
    model_sha256: str | None = None  # none when the boxes came from a table
    is_starter_model: bool = False
    input_size_px: int = 0
    working_size_px: int = 0
    mask_methods: Sequence[str] = ()
    versions: Mapping[str, str] = field(default_factory=dict)
    notices: Sequence[str] = ()
    new_images: int = 0
    new_flags: int = 0
    newly_flowered: Sequence[str] = ()

    @property
    def daily_traits(self) -> list[str]:
        return [*self.growth_traits, *(trait for model in self.models for trait in model.traits)]

    @property
    def label(self) -> str:
        """The class whose first sighting the report is about."""
        return self.labels[0]
