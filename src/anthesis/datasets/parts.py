"""The words by which folders, files and tables say what trains, validates and tests."""

import re
from collections.abc import Iterable
from typing import Literal

Part = Literal["train", "val", "test"]

# In this order, so that an image under both train/ and test/ stays out of training.
_WORDS: dict[Part, str] = {
    "test": "test(?:ing)?",
    "val": "val(?:id(?:ation)?)?",
    "train": "train(?:ing)?",
}
FOLD = r"fold[ _-]?\d+"


def part_named(name: str) -> Part | None:
    """Also COCO's val2017 and Darknet's obj_valid_data."""
    whole = r"(?i)(?:obj_)?{}(?:20\d\d|[ _-]?(?:set|data|images|masks|labels))?"
    return next((p for p, word in _WORDS.items() if re.fullmatch(whole.format(word), name)), None)


def part_among(names: Iterable[str]) -> Part | None:
    named = set(map(part_named, names))
    return next((part for part in _WORDS if part in named), None)


def part_in_file_name(stem: str) -> Part | None:
    return part_among(re.split(r"[ _.-]", stem))


def only_divides(folder: str) -> bool:
    """Whether a folder's name is that of a part or a fold, and so says nothing of its content."""
    return bool(part_named(folder) or re.fullmatch(FOLD, folder, re.IGNORECASE))
