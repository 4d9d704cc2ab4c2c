"""A classifier's set: a folder for each class, or else a table."""

from anthesis.datasets.choices import DataChoices
from anthesis.datasets.entries import Entries, Entry
from anthesis.datasets.findings import NoSuchLabelsError
from anthesis.datasets.image_tables import find_tables, number_classes, read_class_tables
from anthesis.datasets.parts import only_divides
from anthesis.datasets.tree import IMAGE_FOLDERS, Tree
from anthesis.layouts.scan import shown_name
from anthesis.tables.user_table import TABLE_SUFFIXES


def read_classes(tree: Tree, choices: DataChoices) -> Entries:
    entries = [] if tree.data.is_file() or choices.columns else _by_folder(tree)
    if len({entry.target for entry in entries}) < 2 and (tables := find_tables(tree)):
        return read_class_tables(tree, tables, choices)
    if not entries:
        raise NoSuchLabelsError(
            f"{tree.data} has no {'table' if choices.columns else 'class folders'}. Put the images "
            "of each class in a folder named after it, or give a table with the columns path and "
            "label."
        )
    for table in (file for file in tree.files(*TABLE_SUFFIXES) if not tree.folders(file)):
        tree.findings.add(
            "Tables not used, as the folders name the classes; give one to use it", table
        )
    for path in sorted(set(tree.images) - {entry.path for entry in entries}):
        tree.findings.add("Images outside the class folders, left out", path)
    return number_classes(entries, choices)


def _by_folder(tree: Tree) -> list[Entry]:
    """The class is the first folder that tells images apart. Those below it may be plants."""
    folders = {
        path: names
        for path in tree.images
        if (names := [name for name in tree.folders(path) if _may_be_a_class(name)])
    }
    while len({names[0] for names in folders.values()}) == 1 and all(
        names[1:] for names in folders.values()
    ):
        folders = {path: names[1:] for path, names in folders.items()}
    return [
        Entry(path, shown_name(names[0]), tree.part_of(path)) for path, names in folders.items()
    ]


def _may_be_a_class(folder: str) -> bool:
    return not only_divides(folder) and folder.lower() not in IMAGE_FOLDERS
