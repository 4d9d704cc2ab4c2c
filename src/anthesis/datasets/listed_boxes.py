"""Our own boxes table, as labels."""

from pathlib import Path

import polars as pl

from anthesis.datasets.choices import DataChoices
from anthesis.datasets.drawings import Drawing, DrawnBox
from anthesis.datasets.image_tables import part_in_row, read_image_table
from anthesis.datasets.parts import part_in_file_name
from anthesis.datasets.tree import Tree
from anthesis.errors import UserError
from anthesis.tables.boxes_table import CORNERS, SIZES, clean_path, read_boxes_table
from anthesis.tables.user_table import TABLE_SUFFIXES, read_user_table


def read_listed_boxes(tree: Tree, _: DataChoices) -> list[Drawing]:
    files = [tree.data] if tree.data.is_file() else filter(_has_boxes, tree.files(*TABLE_SUFFIXES))
    return [drawing for file in files for drawing in _read_file(tree, file)]


def _has_boxes(file: Path) -> bool:
    try:
        read_user_table(file, dict.fromkeys(CORNERS, ()), CORNERS)
    except UserError:
        return False
    return True


def _read_file(tree: Tree, file: Path) -> list[Drawing]:
    boxes = read_boxes_table(file)
    cells = read_image_table(file).cells.with_columns(clean_path(pl.col("path")))
    rows = {row["path"]: row for row in cells.iter_rows(named=True)}
    whole = None if tree.data.is_file() else part_in_file_name(file.stem)
    drawings = []
    for (name,), own in boxes.group_by("path", maintain_order=True):
        row = rows.get(name, {})
        part = part_in_row(tree, row) or whole
        if image := tree.image_named(name, file, file.name, part):
            drawn = [
                DrawnBox(label, tuple(corners), f"{file.name}, {name}")
                for label, *corners in own.select("label", *CORNERS).drop_nulls().iter_rows()
            ]
            drawings.append(Drawing(image, file, drawn, own[SIZES].row(0), part=part, cells=row))
    return drawings
