"""YOLO's text labels: beside the images as LabelImg saves them, or in a data.yaml tree."""

import contextlib
import re
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

import yaml

from anthesis.datasets.choices import DataChoices
from anthesis.datasets.drawings import SHARES, Drawing, DrawnBox
from anthesis.datasets.findings import UNLABELLED
from anthesis.datasets.parts import Part, part_named
from anthesis.datasets.tree import IMAGE_FOLDERS, Tree, absolute, images_under, text_lines
from anthesis.errors import UserError
from anthesis.tables.boxes_table import DEFAULT_LABEL

YAML_SUFFIXES = (".yaml", ".yml")
_LOOKS_LIKE_A_BOX = re.compile(r"\d+(?:\s+[-+.\deE]+){4,}").fullmatch
_LISTINGS = ("classes.txt", "obj.names", "classes.names", "_darknet.labels")


def read_yolo(tree: Tree, choices: DataChoices) -> list[Drawing]:
    settings_file, settings = _find_settings(tree)
    is_ours = settings_file is not None and settings_file.is_relative_to(tree.root)
    listed = _listed_images(tree, settings_file, settings) if settings_file and is_ours else {}
    pairs = {image: file for image in listed or tree.images if (file := _label_file(image))}
    for image in listed.keys() - pairs.keys() - set(tree.images):
        tree.findings.add(UNLABELLED, image)
    names = _ClassNames(tree, choices, settings_file, settings)
    placed, taken = [*pairs.items()], set(pairs.values())
    for file in (f for f in tree.files(".txt") if f not in taken and _holds_boxes(f, tree)):
        for image in tree.images_of(file):
            # Such a file is a backup, or a model's predictions.
            if image in pairs and set(names.of(file)) & set(names.of(pairs[image])):
                tree.findings.add("Further label files of a labelled image, not used", file)
            elif image in listed or not listed:
                placed.append((image, file))
    # After its box, a line of a pose set has the keypoints.
    most_words = 5 if "kpt_shape" in settings else None
    return [
        _read_file(
            tree, Drawing(image, file, [], SHARES, names.of(file), listed.get(image)), most_words
        )
        for image, file in placed
    ]


def _label_file(image: Path) -> Path | None:
    candidates = [image]
    for depth in reversed(range(len(image.parts) - 1)):
        if image.parts[depth].lower() in IMAGE_FOLDERS:
            candidates.append(Path(*image.parts[:depth], "labels", *image.parts[depth + 1 :]))
    files = (path.with_suffix(".txt") for path in candidates)
    return next((file for file in files if file.name not in _LISTINGS and file.is_file()), None)


def _holds_boxes(file: Path, tree: Tree) -> bool:
    """Licences, notes and lists of images are text files too."""
    try:
        lines = list(filter(None, text_lines(file)))
    except UserError:
        return False
    if lines:
        return any(map(_LOOKS_LIKE_A_BOX, lines[:5]))
    return bool(tree.nearest(file.stem, tree.folders(file)))


def _read_file(tree: Tree, blank: Drawing, most_words: int | None) -> Drawing:
    boxes, faults = [], []
    for number, line in enumerate(text_lines(blank.source), start=1):
        where = f"{tree.findings.name(blank.source)}, line {number}"
        try:
            if words := line.split()[:most_words]:
                boxes.append(_read_line(" ".join(words), blank.offered, where))
        except UserError as error:
            faults.append(f"{where}: {error}")
    return replace(blank, boxes=boxes, faults=faults)


def _read_line(line: str, names: tuple[str, ...], where: str) -> DrawnBox:
    not_a_box = UserError(f'"{line[:60]}" is not a box. Write class, x, y, width and height')
    try:
        kind, *numbers = (float(word.replace(",", ".")) for word in line.split())
    except ValueError as error:
        raise not_a_box from error
    if len(numbers) in (4, 5):  # the fifth is a model's score
        x, y, width, height = numbers[:4]
        corners = (x - width / 2, y - height / 2, x + width / 2, y + height / 2)
    elif len(numbers) >= 6 and len(numbers) % 2 == 0 and max(numbers) < 2:  # an outline
        xs, ys = numbers[::2], numbers[1::2]
        corners = (min(xs), min(ys), max(xs), max(ys))
    else:
        raise not_a_box
    if kind not in range(len(names)):
        raise UserError(f"class {kind:g} has no name. List them all in classes.txt or data.yaml")
    if max(numbers[:4]) > 1.5:
        raise UserError("the box is outside the image. Write shares of the image, from 0 to 1")
    return DrawnBox(names[int(kind)], corners, where)


class _ClassNames:
    def __init__(
        self, tree: Tree, choices: DataChoices, settings_file: Path | None, settings: dict[str, Any]
    ) -> None:
        self._tree, self._expected = tree, choices.expected_labels
        self._stated = choices.classes or (_names_in(settings_file, settings) if settings else ())
        self._by_folder: dict[Path, tuple[str, ...]] = {}

    def of(self, label_file: Path) -> tuple[str, ...]:
        """LabelImg numbers the classes anew in each folder, so the nearest list counts."""
        folder = label_file.parent
        if not self._stated and folder not in self._by_folder:
            above = [path for path in folder.parents if path.is_relative_to(self._tree.root)]
            near = (path / name for path in (folder, *above) for name in _LISTINGS)
            listing = next(filter(Path.is_file, near), None)
            self._by_folder[folder] = _listed_names(listing) if listing else self._elsewhere
        return self._stated or self._by_folder[folder]

    @cached_property
    def _elsewhere(self) -> tuple[str, ...]:
        files = self._tree.files(".txt", ".names", ".labels")
        listings = {_listed_names(file) for file in files if file.name in _LISTINGS}
        if len(listings) > 1:
            raise UserError(
                f"The classes.txt files under {self._tree.root} differ. Make them one list."
            )
        if listings:
            return listings.pop()
        names = self._expected or (DEFAULT_LABEL,)
        self._tree.findings.say(
            f"No classes.txt or data.yaml names the classes, so they are: {', '.join(names)}."
        )
        return names


def _listed_names(listing: Path) -> tuple[str, ...]:
    return tuple(filter(None, text_lines(listing)))


def _find_settings(tree: Tree) -> tuple[Path | None, dict[str, Any]]:
    """One part of a set, such as images/val, is named by the data.yaml above it."""
    if tree.data.suffix.lower() in YAML_SUFFIXES and tree.data.is_file():
        return tree.data, _load(tree.data) or {"names": None}
    folder = tree.root
    while True:
        files = sorted(file for suffix in YAML_SUFFIXES for file in folder.glob(f"[!.]*{suffix}"))
        if folder / "data.yaml" in files:
            return folder / "data.yaml", _load(folder / "data.yaml") or {"names": None}
        for file in files:
            with contextlib.suppress(UserError):  # it may be any tool's
                if "names" in (settings := _load(file)):
                    return file, settings
        if not (part_named(folder.name) or folder.name.lower() in IMAGE_FOLDERS):
            return None, {}
        folder = folder.parent


def _load(file: Path) -> dict[str, Any]:
    try:
        # As text throughout: a class may be called `no` or `007`.
        settings = yaml.load(file.read_bytes(), yaml.BaseLoader)
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        where = f", line {mark.line + 1}," if mark else ""
        raise UserError(
            f"{file}{where} is not YAML. Save it as UTF-8, indent with spaces, and write the "
            "classes as in `names: [flower]`."
        ) from error
    return settings if isinstance(settings, dict) else {}


def _names_in(file: Path | None, settings: dict[str, Any]) -> tuple[str, ...]:
    names = settings.get("names")
    if isinstance(names, dict):
        names = [names.get(str(number)) for number in range(len(names))]
    if not (isinstance(names, list) and names and all(isinstance(name, str) for name in names)):
        raise UserError(f"{file} needs a list of classes, as in `names: [flower]`.")
    return tuple(names)


def _listed_images(tree: Tree, file: Path, settings: dict[str, Any]) -> dict[Path, Part | None]:
    """Empty where the paths are another machine's: the folders' names then decide."""
    listed: dict[Part, list[Path]] = {}
    for key, value in settings.items():
        if not (part := part_named(key)) or value in ("", "null", "~"):
            continue
        for written in map(str, value if isinstance(value, list) else [value]):
            if place := _locate(written, file.parent, str(settings.get("path", ""))):
                listed.setdefault(part, []).extend(_images_at(place, tree))
            elif part != "test":
                tree.findings.say(
                    f"{file.name} names {written}, which is not here, so the folders' names "
                    "decide what trains and what validates."
                )
                return {}
    if not listed.get("train"):
        return {}
    # An image listed twice trains, and so never validates.
    order: tuple[Part, ...] = ("test", "val", "train")
    parts: dict[Path, Part | None] = {i: part for part in order for i in listed.get(part, [])}
    if twice := set(listed.get("val", [])) & set(listed["train"]):
        tree.findings.say(
            f"{file.name} lists {len(twice):,} images for both training and validation, such as "
            f"{tree.findings.name(min(twice))}. They count as training images."
        )
    return parts


def _locate(written: str, folder: Path, stated_root: str) -> Path | None:
    written = written.replace("\\", "/")
    # Roboflow writes ../train/images for a folder that lies beside the file.
    inside = re.sub(r"^(\.\./)+", "", written)
    places = (folder / stated_root / inside, folder / inside, folder / stated_root / written)
    return next((absolute(place) for place in places if place.exists()), None)


def _images_at(place: Path, tree: Tree) -> list[Path]:
    if place.is_dir():
        return sorted(set(images_under(place)) - (set(tree.pictures) - set(tree.images)))
    lines = enumerate(text_lines(place), start=1)
    named = (tree.image_named(line, place, f"{place.name}, line {n}") for n, line in lines if line)
    return list(filter(None, named))
