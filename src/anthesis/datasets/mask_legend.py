"""Which class each value or colour in a set's masks stands for."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from anthesis.datasets.choices import DataChoices
from anthesis.datasets.masks import COLOUR, IGNORE, pack, spell
from anthesis.datasets.tree import Tree, text_lines
from anthesis.errors import UserError

BACKGROUND = "background"
_MOST_CLASSES = 32
_USUAL_NAMES = {2: (BACKGROUND, "plant"), 3: (BACKGROUND, "plant", "lesion")}
_EXAMPLE = "--classes background=0,leaf=1,lesion=2"


def read_legend(
    tree: Tree, choices: DataChoices, pixels: Counter[int], on_edges: Counter[int]
) -> dict[int, str]:
    """The background comes first. A value that is absent from the legend is ignored."""
    if any("=" in name for name in choices.classes):
        return _with_background(_stated(choices.classes))
    if not choices.classes and (legend := _label_map(tree)) and set(pixels) & set(legend) - {0}:
        return _with_background(legend)
    given = choices.classes or _listed_names(tree)
    if _is_blurred_black_and_white(pixels):
        tree.findings.say("The masks' edges are blurred, as by JPEG, so they are cut at mid-grey.")
        names = list(_name([0, 255], given, choices).values())
        return {value: names[value >= 128] for value in range(256)}
    if len(pixels) > max(_MOST_CLASSES, len(given) + 1):
        raise UserError(
            f"The masks in {tree.data} hold {len(pixels):,} different values, so they are not one "
            f"value for each class. Save them as PNG without smoothing, or give {_EXAMPLE}."
        )
    values = sorted(pixels)
    others = [value for value in values if value != IGNORE]
    # Beside class numbers, 255 is the custom for "not labelled". Beside greys it is one more.
    if 0 < max(others, default=0) < _MOST_CLASSES and len(_with_first(given)) != len(values):
        values = others
    if 0 not in values:
        first = on_edges.most_common(1)[0][0] if max(values) >= COLOUR else 0
        values = [first, *(value for value in values if value != first)]
    if not given and on_edges[values[0]] < 0.1 * on_edges.total():
        tree.findings.say(
            f"{spell(values[0])} is taken as the background, though little of the masks' edges has "
            "it. Otherwise name each, as in --classes background=255,plant=0."
        )
    return _name(values, given, choices)


def _name(values: list[int], given: Sequence[str], choices: DataChoices) -> dict[int, str]:
    names = _with_first(given or choices.expected_labels)
    if max(values) < len(names):
        return dict(enumerate(names))
    if len(names) == len(values):
        return dict(zip(values, names, strict=True))
    if given:
        raise UserError(
            f"The masks hold {len(values)} values ({', '.join(map(spell, values))}), but there are "
            f"{len(names)} names ({', '.join(names)}). Say which is which, as in {_EXAMPLE}."
        )
    numbered = (BACKGROUND, *(f"class_{spell(value).lstrip('#')}" for value in values[1:]))
    return dict(zip(values, _USUAL_NAMES.get(len(values), numbered), strict=True))


def _with_first(names: Sequence[str]) -> list[str]:
    has_it = bool(names) and _is_background(names[0])
    return [BACKGROUND, *names[has_it:]] if names else []


def _is_background(name: str) -> bool:
    return name.strip("_").lower() in (BACKGROUND, "bg")


def _with_background(legend: dict[int, str]) -> dict[int, str]:
    first = {value: BACKGROUND for value, name in legend.items() if _is_background(name)}
    if not first and 0 in legend:
        raise UserError(f"One of the masks' classes must be the background, as in {_EXAMPLE}.")
    first = first or {0: BACKGROUND}
    return first | {value: name for value, name in legend.items() if value not in first}


def _stated(classes: Sequence[str]) -> dict[int, str]:
    legend = {}
    for pair in classes:
        name, _, value = (word.strip() for word in pair.partition("="))
        if name and re.fullmatch(r"#[0-9a-fA-F]{6}", value):
            legend[int(pack(np.frombuffer(bytes.fromhex(value[1:]), np.uint8)))] = name
        elif name and value.isdecimal():
            legend[int(value)] = name
        else:
            raise UserError(f"--classes: `{pair}` is not like leaf=1 or lesion=#ff0000.")
    return legend


def _label_map(tree: Tree) -> dict[int, str]:
    """CVAT's labelmap.txt, with lines such as `leaf:0,128,0::`."""
    file = tree.root / "labelmap.txt"
    lines = text_lines(file) if file.is_file() else []
    found = filter(None, (re.match(r"([^#:][^:]*):(\d+),(\d+),(\d+)", line) for line in lines))
    return {int(pack(np.array(line.groups()[1:], int))): line[1] for line in found}


def _listed_names(tree: Tree) -> list[str]:
    """A classes.txt at the top may name boxes, so it counts only if it has the background."""
    for name in ("class_names.txt", "masks/classes.txt", "classes.txt", "labelmap.txt"):
        if (tree.root / name).is_file():
            lines = [line for line in text_lines(tree.root / name) if line and line[0] != "#"]
            names = [line.partition(":")[0] for line in lines]
            if names and (name.startswith("masks/") or _is_background(names[0])):
                return names
    return []


def _is_blurred_black_and_white(pixels: Counter[int]) -> bool:
    near_ends = sum(count for value, count in pixels.items() if not 24 < value < 231)
    is_grey = 231 <= max(pixels) <= 255
    is_blurred = len(pixels) > _MOST_CLASSES or sum(231 <= value < 255 for value in pixels) > 2
    between = [count for value, count in pixels.items() if 24 < value < 231]
    # A third class, however rare, would stand out among the greys.
    has_third = len(between) > 2 and max(between) > 0.5 * sum(between)
    return is_grey and is_blurred and near_ends > 0.9 * pixels.total() and not has_third
