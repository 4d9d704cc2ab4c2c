"""Tables with a row for each image: its class, its values, or only its plant."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from anthesis.datasets.choices import DataChoices
from anthesis.datasets.entries import Entries, Entry, final_names
from anthesis.datasets.findings import UNLABELLED, NoSuchLabelsError
from anthesis.datasets.parts import Part, part_in_file_name, part_named
from anthesis.datasets.tree import Tree
from anthesis.errors import UserError, suggest
from anthesis.tables.user_table import (
    PLANT_HEADERS,
    ROW,
    TABLE_SUFFIXES,
    UserTable,
    column_name,
    read_user_table,
)

_HEADERS = {
    "path": (
        *("image_path", "file_path", "file_name", "file", "fn", "image", "image_file"),
        *("image_name", "img", "photo", "picture", "image_id", "name", "id"),
    ),
    "split": ("subset", "set", "partition"),
    "plant_id": tuple(name for name in PLANT_HEADERS if name != "id"),
}
_CLASS_COLUMNS = ("label", "class", "class_name", "category", "target")
_VALUE_COLUMNS = ("value", "label", "target")
_NUMBER = r"^[-+\u2212]?[\d.,'\s]+([eE][-+]?\d+)?$"
_NEVER_TARGETS = {
    *(ROW, *_HEADERS, "id", "image_id", "index", "column_1", "unnamed_0", "fold", "group"),
    *("accession", "genotype", "treatment", "replicate", "block", "row", "column"),
    *("date", "time", "timestamp", "day", "view", "angle", "image_width", "image_height"),
}


def read_image_table(path: Path) -> UserTable:
    table = read_user_table(path, _HEADERS, ["path"])
    if table.cells.is_empty():
        raise UserError(f"{path.name} has a header but no rows. Give each image one.")
    return table


def find_tables(tree: Tree) -> list[UserTable]:
    """The one that was named; or train.csv and val.csv; or the only one that names images."""
    if tree.data.is_file():
        if tree.data.suffix.lower() not in (*TABLE_SUFFIXES, ".txt"):
            raise NoSuchLabelsError(
                f"{tree.data} is not a table. Give a CSV, Excel or Parquet file."
            )
        return [read_image_table(tree.data)]
    files = [file for file in tree.files(*TABLE_SUFFIXES) if len(tree.folders(file)) <= 1]
    tables = []
    for file in files:
        try:
            tables.append(read_image_table(file))
        except UserError:
            if len(files) == 1 or part_named(file.stem):
                raise
    parts = [(_part_of_table(tree, table.path), table) for table in tables]
    if any(part == "train" for part, _ in parts):
        # A competition's test.csv has no answers.
        return [table for part, table in parts if part and (part != "test" or _candidates(table))]
    if len(tables) > 1:
        names = ", ".join(table.path.name for table in tables)
        raise UserError(f"{tree.data} holds several tables of images ({names}). Give one of them.")
    return tables


def read_class_tables(tree: Tree, tables: list[UserTable], choices: DataChoices) -> Entries:
    if len(choices.columns) > 1:
        raise UserError("A classifier learns one column. Give --column once.")
    candidates = _candidates(tables[0])
    usual = [name for name in _CLASS_COLUMNS if name in candidates][:1]
    columns = _chosen(tables, choices) or usual or candidates
    if len(columns) != 1:
        raise _no_target(tables[0], "the class")
    tree.findings.say(f"The class is read from the column `{columns[0]}`.")
    # 2 and 2.0 are one grade.
    cells = [table.text(columns[0]).str.replace(r"^(-?\d+)[.,]0+$", "$1") for table in tables]
    return number_classes(table_entries(tree, tables, [each.to_list() for each in cells]), choices)


def number_classes(entries: list[Entry], choices: DataChoices) -> Entries:
    """From entries whose targets are names."""
    # The commonest spelling first, as that is the one kept.
    found = [name for name, _ in Counter(entry.target for entry in entries).most_common()]
    given = {str(number): name for number, name in enumerate(choices.classes)}
    named = {name: given[name] if set(found) <= set(given) else name for name in found}
    names = final_names(named.values(), choices.renames)
    labels = list(
        dict.fromkeys(names[named[name]] for name in sorted(found, key=_in_natural_order))
    )
    numbers = {name: labels.index(names[named[name]]) for name in found}
    return Entries(labels, [Entry(e.path, numbers[e.target], e.part, e.cells) for e in entries])


def read_value_tables(tree: Tree, choices: DataChoices) -> Entries:
    tables = [_with_a_column_a_value(table) for table in find_tables(tree)]
    if not tables:
        raise NoSuchLabelsError(
            f"{tree.data} holds no table of values. Give one with a column of image paths and a "
            "column of numbers, or a folder with train.csv and val.csv."
        )
    columns = _chosen(tables, choices) or _value_columns(tables[0], choices)
    _require(tables, columns)
    tree.findings.say(f"The values are read from: {', '.join(columns)}. --column chooses others.")
    targets = []
    for table in tables:
        values = np.column_stack([table.numbers(name).to_numpy() for name in columns])
        targets.append([None if np.isnan(row).all() else row for row in values])
    labels = list(final_names(columns, choices.renames).values())
    if len(set(labels)) < len(labels):
        raise UserError("--rename gives two values one name. Give each its own.")
    entries = table_entries(tree, tables, targets)
    return Entries(["value"] if labels == ["label"] else labels, entries)


def _with_a_column_a_value(table: UserTable) -> UserTable:
    """`predict` gives an image a row for each of several values, under `label` and `value`."""
    cells = table.cells
    if not {"label", "value"} <= set(cells.columns) or cells["label"].has_nulls():
        return table
    named = cells.with_columns(pl.Series("label", map(column_name, cells["label"]), pl.String))
    if named["path"].drop_nulls().is_unique().all() or not (
        named.select("path", "label").is_unique().all()
    ):
        return table
    values = named.pivot("label", index="path", values="value")
    firsts = cells.drop("label", "value").filter(pl.col("path").is_first_distinct())
    return replace(table, cells=firsts.join(values, on="path", how="left", maintain_order="left"))


def _value_columns(table: UserTable, choices: DataChoices) -> list[str]:
    candidates = _candidates(table)
    expected = [name for name in map(column_name, choices.expected_labels) if name in candidates]
    # A stray word must be refused by its row, and not hide a column.
    numeric = [
        name
        for name in candidates
        if 2 * table.text(name).str.contains(_NUMBER).sum() > table.text(name).count()
    ]
    if columns := expected or [name for name in _VALUE_COLUMNS if name in numeric][:1] or numeric:
        return columns
    raise _no_target(table, "the numbers to learn")


def _candidates(table: UserTable) -> list[str]:
    return [name for name in table.cells.columns if name not in _NEVER_TARGETS]


def _chosen(tables: list[UserTable], choices: DataChoices) -> list[str]:
    columns = list(dict.fromkeys(map(column_name, choices.columns)))
    _require(tables, columns)
    return columns


def _require(tables: list[UserTable], columns: list[str]) -> None:
    for table in tables:
        known = table.cells.drop(ROW).columns
        for name in (name for name in columns if name not in known):
            raise UserError(
                f"{table.path.name} has no column `{name}`.{suggest(name, known)} It has: "
                f"{', '.join(known[:20])}."
            )


def _no_target(table: UserTable, what: str) -> UserError:
    known = ", ".join(table.cells.drop(ROW, "path").columns[:20]) or "no others"
    return UserError(
        f"{table.path.name}: which column holds {what}? Name it with --column. It has: {known}."
    )


def table_entries(tree: Tree, tables: list[UserTable], targets: list[list[Any]]) -> list[Entry]:
    by_image = defaultdict(list)
    for table, column in zip(tables, targets, strict=True):
        for entry in _rows(tree, table, column):
            by_image[entry.path].append(entry)
    entries: list[Entry] = []
    for path, rows in by_image.items():
        if len({str(row.target) for row in rows}) > 1:
            tree.findings.add("Images whose rows disagree, left out", path)
        else:
            # One entry for each part, so that an image in two of them is reported as a copy.
            entries += {row.part: row for row in rows}.values()
    return entries


def _rows(tree: Tree, table: UserTable, targets: list[Any]) -> Iterator[Entry]:
    whole = None if tree.data.is_file() else _part_of_table(tree, table.path)
    for cells, target in zip(table.cells.iter_rows(named=True), targets, strict=True):
        where = f"{table.path.name}, row {cells[ROW]}"
        part = part_in_row(tree, cells) or whole
        if cells["path"] is None:
            tree.findings.add("Rows that name no image, left out", where)
        elif target is None:
            tree.findings.add(UNLABELLED, f"{cells['path']} ({where})")
        elif image := tree.image_named(cells["path"], table.path, where, part):
            yield Entry(image, target, part or tree.part_of(image), cells)


def part_in_row(tree: Tree, cells: Mapping[str, Any]) -> Part | None:
    written = cells.get("split") or ""
    if written and not part_named(written):
        tree.findings.add("Words under `split` that are not train, val or test, ignored", written)
    return part_named(written)


def _part_of_table(tree: Tree, file: Path) -> Part | None:
    return part_in_file_name(file.stem) or tree.part_of(file)


def _in_natural_order(name: str) -> tuple[int, str]:
    return (int(name) if name.isdecimal() else -1), name.casefold()
