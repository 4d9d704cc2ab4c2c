"""A labelled set as it was read, before it is grouped and split."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from anthesis.datasets.parts import Part
from anthesis.errors import UserError, suggest


@dataclass(frozen=True)
class Entry:
    path: Path
    target: Any
    part: Part | None
    cells: Mapping[str, Any] = field(default_factory=dict)  # its row, if it came from a table


@dataclass(frozen=True)
class Entries:
    labels: list[str]
    entries: list[Entry]


def final_names(names: Iterable[str], renames: Mapping[str, str]) -> dict[str, str]:
    """What each name becomes. `Leaf tip` and `leaf_tip` are one class, as in the tables."""
    names = list(dict.fromkeys(names))
    wanted = {name_key(old): new for old, new in renames.items()}
    for old in renames:
        if name_key(old) not in map(name_key, names):
            raise UserError(
                f"--rename names `{old}`, which the labels do not.{suggest(old, names)} They have: "
                f"{', '.join(names[:20])}."
            )
    spellings: dict[str, str] = {}
    renamed = {name: wanted.get(name_key(name), name) for name in names}
    return {name: spellings.setdefault(name_key(new), new) for name, new in renamed.items()}


def name_key(name: str) -> str:
    """Signs are kept: `N+` and `N-` are two classes, and so are `<5` and `>5`."""
    folded = unicodedata.normalize("NFKC", name).strip().casefold()
    return re.sub(r"(?<=\w)[ _-]+(?=\w)", "_", folded)
