"""Which images belong together: those of one plant, accession or fold."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import polars as pl

from anthesis.datasets.entries import Entry
from anthesis.datasets.image_tables import read_image_table
from anthesis.datasets.parts import FOLD
from anthesis.datasets.tree import Tree
from anthesis.errors import UserError, suggest
from anthesis.layouts.named import NAMED_LAYOUTS
from anthesis.layouts.pattern import pattern_layout
from anthesis.tables.user_table import PLANT_HEADERS, ROW, column_name

BY_IMAGE = "image"
_PROPOSED = "proposed.csv"
_COLUMNS = ("fold", "accession", "group", "plant_id")  # the coarsest first
_IN_PATHS = {
    "fold": rf"(?:^|/)({FOLD})/",
    "accession, from the paths": r"(?:^|[/ _-])(accession[ _-]?[a-z]*\d+)",
    "plant, from the paths": r"(?:^|[/ _-])((?:plant|pot)[ _-]?(?:id[ _-]?)?[a-z]?\d+(?:-\d+)*)",
}
_IN_NAMES = {
    "plant, from the name before the date or day": (
        r"([^/]*\d[^/]*?)[ _-]+(?:(?:19|20)\d\d-[01]\d-[0-3]\d|(?:day|das|dap)[ _-]?\d)[^/]*$"
    ),
    "the photo that Roboflow's copies were made from": r"([^/]+)\.rf\.[0-9a-f]+\.\w+$",
}


@dataclass(frozen=True)
class Grouping:
    by: str
    names: Sequence[str | None]  # for each entry; one without a group stands alone


def find_grouping(tree: Tree, entries: list[Entry], choice: str | None) -> Grouping:
    paths = [tree.findings.name(entry.path) for entry in entries]
    rows = _rows(tree, entries)
    if choice:
        grouping = _chosen(choice, paths, rows)
        if choice != BY_IMAGE and (alone := sum(name is None for name in grouping.names)):
            tree.findings.say(f"--group gives {alone:,} images no group, so each stands alone.")
        return grouping
    usable = []
    for grouping in _guesses(paths, rows):
        named = [name for name in grouping.names if name]
        # A few chance matches among other names are not a scheme.
        is_scheme = 2 * len(named) >= len(paths) and len(set(named)) > 1
        joins_images = len(set(named)) < len(named) or "plant_id" in grouping.by
        if is_scheme and joins_images and not _is_the_class(grouping, entries):
            usable.append(grouping)
            if len(set(named)) > 2:
                return grouping
    return usable[0] if usable else Grouping(BY_IMAGE, [None] * len(paths))


def _is_the_class(grouping: Grouping, entries: list[Entry]) -> bool:
    classes = [entry.target for entry in entries if isinstance(entry.target, int)]
    return bool(classes) and len({*zip(classes, grouping.names, strict=True)}) == len({*classes})


def _rows(tree: Tree, entries: list[Entry]) -> list[Mapping[str, Any]]:
    """`anthesis propose` lists the plant of each image that it writes."""
    listed: dict[Path, Mapping[str, Any]] = {}
    above = [folder / _PROPOSED for folder in (tree.root, tree.root.parent)]
    below = [*tree.root.glob(f"*/{_PROPOSED}")] if tree.data.is_dir() else []
    by_name = {entry.path.name: entry.path for entry in entries}
    for file in filter(Path.is_file, [*above, *below]):
        for row in read_image_table(file).cells.drop_nulls("path").iter_rows(named=True):
            if path := by_name.get(Path(row["path"]).name):
                listed[path] = row
    return [{**listed.get(entry.path, {}), **entry.cells} for entry in entries]


def _guesses(paths: list[str], rows: list[Mapping[str, Any]]) -> Iterator[Grouping]:
    for column in _COLUMNS:
        yield _by_column(column, rows)
    for by, pattern in _IN_PATHS.items():
        yield _by_search(by, pattern, paths)
    for layout in NAMED_LAYOUTS:
        plants = dict(layout.match(pl.Series(paths)).select("path", "plant_id").iter_rows())
        yield Grouping(f"plant, as the {layout.name} layout names it", [*map(plants.get, paths)])
    for by, pattern in _IN_NAMES.items():
        yield _by_search(by, pattern, paths)


def _by_column(column: str, rows: list[Mapping[str, Any]]) -> Grouping:
    cells = [row.get(column) for row in rows]
    return Grouping(f"the column `{column}`", [None if c is None else str(c) for c in cells])


def _by_search(by: str, pattern: str, paths: list[str]) -> Grouping:
    found = (re.search(pattern, path, re.IGNORECASE) for path in paths)
    return Grouping(by, [match[1] if match else None for match in found])


def _chosen(choice: str, paths: list[str], rows: list[Mapping[str, Any]]) -> Grouping:
    if "{" in choice:
        return _by_pattern(choice, paths)
    columns = {name for row in rows for name in row} - {ROW}
    column = column_name(choice)
    if column in columns or (column in PLANT_HEADERS and "plant_id" in columns):
        return _by_column(column if column in columns else "plant_id", rows)
    if choice == "folder":
        return Grouping("folder", [Path(path).parent.as_posix() for path in paths])
    if choice == BY_IMAGE:
        return Grouping(BY_IMAGE, [None] * len(paths))
    if column == "fold" and any((folds := _by_search("fold", _IN_PATHS["fold"], paths)).names):
        return folds
    raise UserError(
        f"--group {choice} is not a column of the labels.{suggest(choice, columns)} Give a column, "
        "a pattern such as '{plant_id}_*', `folder` or `image`."
    )


def _by_pattern(pattern: str, paths: list[str]) -> Grouping:
    as_plant = re.sub(r"\{(?:group|accession|fold)\}", "{plant_id}", pattern)
    layout = pattern_layout([as_plant, f"**/{as_plant}"])
    # The shortest reading: in P1_day3_side, {plant_id}_* is P1, or one plant would be many groups.
    shortest = (regex.replace("<plant_id>[^/]+", "<plant_id>[^/]+?") for regex in layout.patterns)
    matched = replace(layout, patterns=tuple(shortest)).match(pl.Series(paths))
    groups = dict(matched.select("path", "plant_id").iter_rows())
    if not groups:
        raise UserError(f"--group {pattern} fits no image's path, such as {paths[0]}. Correct it.")
    return Grouping(f"the pattern {pattern}", [*map(groups.get, paths)])
