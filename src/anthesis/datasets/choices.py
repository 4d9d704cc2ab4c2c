"""What a user can say about a labelled set that its files do not."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True)
class DataChoices:
    images: Path | None = None  # where the images are, if not with the labels
    columns: tuple[str, ...] = ()  # of a table: the class, or the values
    # Names for numbered classes, in order. For masks also as name=value or name=#rrggbb.
    classes: tuple[str, ...] = ()
    renames: Mapping[str, str] = field(default_factory=dict)  # two names may become one
    group: str | None = None  # a column, a pattern with {plant_id}, `folder` or `image`
    validate_on: tuple[str, ...] = ()  # groups or folders
    hold_out: tuple[str, ...] = ()  # groups or folders that training never sees
    box_format: str | None = None  # yolo, voc, coco or table
    # A model's own labels, for numbered classes and columns that nothing else names.
    expected_labels: tuple[str, ...] = ()


DEFAULT_CHOICES = DataChoices()
