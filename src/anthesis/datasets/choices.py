"""What a user can say about a labelled set that its files do not."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from anthesis.errors import UserError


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


def data_choices(
    images: Path | None = None,
    columns: list[str] | None = None,
    classes: list[str] | None = None,
    renames: list[str] | None = None,
    group: str | None = None,
    validate_on: list[str] | None = None,
    hold_out: list[str] | None = None,
    box_format: str | None = None,
) -> DataChoices:
    pairs = {}
    for pair in _items(renames):
        old, _, new = (word.strip() for word in pair.partition("="))
        if not old or not new:
            raise UserError(f"--rename takes OLD=NEW, such as lm=metaxylem, not `{pair}`.")
        pairs[old] = new
    return DataChoices(
        images,
        _items(columns),
        _items(classes),
        pairs,
        group,
        _items(validate_on),
        _items(hold_out),
        box_format and str(box_format),
    )


def _items(given: list[str] | None) -> tuple[str, ...]:
    """An option may be repeated, or hold several items with commas."""
    return tuple(item.strip() for text in given or [] for item in text.split(",") if item.strip())
