"""The options that say how labelled images are read, the same for `train` and `evaluate`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from anthesis.datasets.choices import data_choices as data_choices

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
