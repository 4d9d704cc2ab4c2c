"""The options that say how labelled images are read, the same for `train` and `evaluate`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from anthesis.datasets.choices import DataChoices
from anthesis.errors import UserError

BoxFormat = StrEnum("BoxFormat", ["yolo", "voc", "coco", "table"])


def _option(name: str, metavar: str, text: str) -> Any:
    return typer.Option(name, metavar=metavar, help=text, rich_help_panel="Reading the labels")


Images = Annotated[
    Path | None, _option("--images", "FOLDER", "Where the images are, if not with the labels.")
]
Columns = Annotated[
    list[str] | None, _option("--column", "NAME", "A table's column with the class, or a value.")
]
Classes = Annotated[
    list[str] | None,
    _option("--classes", "A,B", "Names for numbered classes, in order. For masks also leaf=1."),
]
Renames = Annotated[
    list[str] | None, _option("--rename", "OLD=NEW", "Rename a class, or merge two into one.")
]
Group = Annotated[
    str | None,
    _option(
        "--group",
        "HOW",
        "What no split divides: a column, a pattern such as '{plant_id}_*', `folder` or `image`.",
    ),
]
ValidateOn = Annotated[
    list[str] | None, _option("--validate-on", "NAME", "Groups or folders that validate.")
]
HoldOut = Annotated[
    list[str] | None,
    _option(
        "--hold-out", "NAME", "Groups or folders that `train` never sees and `evaluate` scores."
    ),
]
Format = Annotated[
    BoxFormat | None,
    _option("--format", "FORMAT", "yolo, voc, coco or table, where a folder holds several."),
]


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
