"""Every usable example of a labelled set, each in the part that its files or its user gave it."""

from collections import defaultdict
from dataclasses import dataclass, replace
from pathlib import Path

from anthesis.datasets.box_sets import read_boxes
from anthesis.datasets.choices import DataChoices
from anthesis.datasets.class_folders import read_classes
from anthesis.datasets.entries import Entries, Entry
from anthesis.datasets.examples import Example
from anthesis.datasets.findings import Findings
from anthesis.datasets.fingerprint import plain_target
from anthesis.datasets.groups import BY_IMAGE, find_grouping
from anthesis.datasets.image_tables import read_value_tables
from anthesis.datasets.mask_sets import read_masks
from anthesis.datasets.parts import Part, part_named
from anthesis.datasets.pixels import Pixels, inspect_images
from anthesis.datasets.splits import Examples
from anthesis.datasets.tree import Tree, text_lines
from anthesis.errors import UserError, suggest
from anthesis.inference.card import Kind
from anthesis.layouts.scan import DECODED_SUFFIXES

_Placed = list[tuple[Example[object], Part]]


@dataclass(frozen=True)
class Collection:
    data: Path
    kind: Kind
    labels: list[str]
    parts: dict[Part, Examples]  # `train` has all that was not set aside
    grouped_by: str
    findings: Findings


def collect(data: Path, kind: Kind, choices: DataChoices) -> Collection:
    tree = Tree(data, choices.images)
    found, pixels = _read(tree, kind, choices)
    entries = _with_listed_parts(tree, [entry for entry in found.entries if entry.path in pixels])
    if not entries:
        raise tree.findings.refusal(
            f"None of the labelled images in {data} can be used. If they lie in another folder, "
            "give it with --images."
        )
    grouping = find_grouping(tree, entries, choices.group)
    first_copies: dict[str, str] = {}
    placed: _Placed = []
    for entry, group in zip(entries, grouping.names, strict=True):
        digest = pixels[entry.path].digest
        alone = first_copies.setdefault(digest, tree.findings.name(entry.path))
        example = Example(entry.path, entry.target, group or alone, digest)
        placed.append((example, entry.part or "train"))
    if choices.validate_on:
        named = _named(tree, placed, choices.validate_on, "--validate-on")
        placed = [
            (example, "val" if example.path in named else "train" if part == "val" else part)
            for example, part in placed
        ]
    if choices.hold_out:
        named = _named(tree, placed, choices.hold_out, "--hold-out")
        # A test/ folder stays out of training, but is not scored with what was asked for.
        placed = [
            (example, "test" if example.path in named else part)
            for example, part in placed
            if example.path in named or part != "test"
        ]
    parts = _without_leaks(tree.findings, placed)
    if grouping.by != BY_IMAGE:
        trained = {example.group for example in parts["train"]}
        for group in sorted(trained & {e.group for e in (*parts["val"], *parts["test"])}):
            tree.findings.add(
                f"Groups (by {grouping.by}) both in and out of training, which flatters a model",
                group,
            )
    return Collection(data, kind, found.labels, parts, grouping.by, tree.findings)


def _read(tree: Tree, kind: Kind, choices: DataChoices) -> tuple[Entries, dict[Path, Pixels]]:
    if kind == "detect":
        return read_boxes(tree, choices)
    if kind == "segment":
        return read_masks(tree, choices)
    found = (read_classes if kind == "classify" else read_value_tables)(tree, choices)
    return found, inspect_images((entry.path for entry in found.entries), tree.findings)


def _with_listed_parts(tree: Tree, entries: list[Entry]) -> list[Entry]:
    """VOC's ImageSets and Darknet's train.txt and valid.txt."""
    if tree.data.is_file() or any(entry.part in ("val", "test") for entry in entries):
        return entries
    by_stem = defaultdict(list)
    for entry in entries:
        by_stem[entry.path.stem].append(entry.path)
    listed: dict[Path, Part] = {}
    lists = [(file, part) for file in tree.files(".txt") if (part := part_named(file.stem))]
    # Training comes last, so that an image listed twice never validates.
    for file, part in sorted(lists, key=lambda pair: pair[1] == "train"):
        for line in filter(None, text_lines(file)):
            name = Path(line.replace("\\", "/"))
            own = by_stem[name.stem if name.suffix.lower() in DECODED_SUFFIXES else name.name]
            in_folder = [path for path in own if path.parent.name == name.parent.name]
            listed |= dict.fromkeys(in_folder or own, part)
    return [replace(entry, part=listed.get(entry.path, entry.part)) for entry in entries]


def _named(tree: Tree, placed: _Placed, names: tuple[str, ...], option: str) -> set[Path]:
    known = [{example.group, *_folder_names(tree, example.path)} for example, _ in placed]
    everything = set().union(*known)
    wanted = {name.rstrip("/") for name in names}
    for name in sorted(wanted - everything):
        raise UserError(
            f"{option} {name} is no group or folder of {tree.data}.{suggest(name, everything)} "
            f"There are: {', '.join(sorted(everything)[:10])}."
        )
    return {example.path for (example, _), own in zip(placed, known, strict=True) if own & wanted}


def _folder_names(tree: Tree, path: Path) -> list[str]:
    folders = tree.folders(path)
    return [*folders, *("/".join(folders[: end + 1]) for end in range(len(folders)))]


def _without_leaks(findings: Findings, placed: _Placed) -> dict[Part, Examples]:
    """Of copies in different parts, the one that trains stays."""
    parts: dict[Part, Examples] = {"train": [], "val": [], "test": []}
    first: dict[str, tuple[Example[object], Part]] = {}
    for part, kept in parts.items():
        for example in (example for example, own in placed if own == part):
            twin, twins_part = first.setdefault(example.content, (example, part))
            case = f"{findings.name(example.path)} is the same as {findings.name(twin.path)}"
            if twins_part != part:
                findings.add(f"Duplicates of a {twins_part} image, left out of {part}", case)
                continue
            if twin is not example:
                findings.add(_kind_of_duplicate(twin.target, example.target), case)
            kept.append(example)
    return parts


def _kind_of_duplicate(first: object, second: object) -> str:
    # As text, in which one unknown value equals another.
    if str(plain_target(first)) == str(plain_target(second)):
        return "Duplicates, kept"
    if isinstance(first, int):
        return "Duplicates in two classes"
    return "Duplicates whose labels differ, both kept"
