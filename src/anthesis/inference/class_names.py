"""The class names of another tool's model: from its metadata, or from a file beside it."""

import ast
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from anthesis.errors import UserError
from anthesis.limits import MAX_INFO_TXT_BYTES
from anthesis.tables.user_table import column_name, decode_text, read_limited

_METADATA_KEYS = ("names", "class_names", "classes", "labels", "categories", "id2label")
_NUMBERED_LINE = re.compile(r"(\d+)\s*[\s:,;=]\s*(\S.*)")
# What torchvision's lists have at the numbers of no class.
_NO_CLASS = ("background", "bg", "n_a")


@dataclass(frozen=True)
class ClassNames:
    by_number: dict[int, str]
    is_numbered: bool  # or else a bare list, which was counted from 0
    source: str


def read_class_names(model: Path, metadata: Mapping[str, str]) -> ClassNames | None:
    """A file with the model's own name outranks its metadata; a classes.txt could be anyone's."""
    own = [model.with_suffix(suffix) for suffix in (".txt", ".names")]
    shared = [model.with_name(name) for name in ("classes.txt", "labels.txt", "obj.names")]
    written = next((metadata[key] for key in _METADATA_KEYS if metadata.get(key)), None)
    for path in own if written else own + shared:
        if path.is_file():
            text = decode_text(path, read_limited(path, MAX_INFO_TXT_BYTES))
            return _from_lines(text.lstrip("\ufeff").splitlines(), str(path))
    return _from_metadata(written, f"the metadata of {model}") if written else None


def _from_metadata(text: str, source: str) -> ClassNames:
    try:
        names = ast.literal_eval(text)
        if isinstance(names, dict):
            return ClassNames({int(key): str(name) for key, name in names.items()}, True, source)
    except (ValueError, SyntaxError, TypeError, RecursionError):
        names = None
    return _from_lines(
        list(map(str, names)) if isinstance(names, list | tuple) else re.split("[,\n]", text),
        source,
    )


def _from_lines(lines: list[str], source: str) -> ClassNames:
    lines = [line.strip() for line in lines if line.strip()]
    if not lines:
        raise UserError(f"There is no class name in {source}. Write one on each line.")
    matches = [match for line in lines if (match := _NUMBERED_LINE.fullmatch(line))]
    numbered = {int(match[1]): match[2] for match in matches}
    # "2 leaves" and "4 leaves" are names, so a numbering has to start where numberings do.
    if len(numbered) == len(lines) and min(numbered) <= 1:
        return ClassNames(numbered, True, source)
    return ClassNames(dict(enumerate(lines)), False, source)


def names_of_columns(names: ClassNames | None, count: int) -> dict[int, str | None]:
    """For a network that has one score for each of `count` classes."""
    if names is None:
        return dict.fromkeys(range(count), "")
    return dict(enumerate(name for _, name in sorted(names.by_number.items())))


def names_of_numbers(names: ClassNames | None, seen: set[int]) -> dict[int, str | None]:
    """For a network that gives class numbers, of which a trial picture brought out `seen`.

    Some count from 0 and some from 1, and a wrong guess would give every box its neighbour's name.
    """
    if names is None:
        return dict.fromkeys(range(max({1, *seen}) + 1), "")
    listed = {
        number: None if column_name(name) in _NO_CLASS else name
        for number, name in names.by_number.items()
    }
    if names.is_numbered or listed[0] is None or 0 in seen:
        return listed
    if len(listed) in seen:
        return {number + 1: name for number, name in listed.items()}
    if len(listed) == 1:
        return dict.fromkeys((0, 1), listed[0])
    raise UserError(
        f"The class names in {names.source} could count from 0 or from 1. List them with their "
        f"numbers, as in `1 {listed[0]}`, in a .txt file named after the model. Torchvision's "
        "count from 1."
    )


def as_labels(names: Mapping[int, str | None]) -> tuple[list[str], dict[int, int | None]]:
    """The labels, and each class's place among them. Names that give one column are one label."""
    labels: dict[str, str] = {}
    label_of_class: dict[int, int | None] = dict.fromkeys(names)
    for number, name in sorted(names.items()):
        if name is not None:
            label = name if column_name(name) else f"class_{number}"
            labels.setdefault(column_name(label), label)
            label_of_class[number] = list(labels).index(column_name(label))
    return list(labels.values()), label_of_class
