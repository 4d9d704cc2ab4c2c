"""Divides examples without dividing a group, and the same way on every machine."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from typing import Any

import xxhash

from anthesis.datasets.examples import Example, LabelledBoxes

Examples = list[Example[Any]]

_VALIDATION_SHARE = 0.15


def choose_validation(examples: Examples) -> set[str]:
    """Groups that hold about 15% of each class. None takes the last of a class from training."""
    groups = _strata_by_group(examples)
    totals = sum(groups.values(), Counter[Hashable]())
    chosen, taken = set[str](), Counter[Hashable]()
    for stratum, total in reversed(totals.most_common()):
        wanted = max(stratum != "empty", round(total * _VALIDATION_SHARE))
        spare = [name for name, own in groups.items() if own[stratum] and name not in chosen]
        # Those that fit come first. After them, the smallest serves if none did.
        for name in sorted(spare, key=lambda name: max(groups[name][stratum], 1.5 * wanted)):
            own = groups[name]
            is_closer = taken[stratum] + own[stratum] / 2 <= wanted or (
                wanted and not taken[stratum]
            )
            if is_closer and all(taken[key] + count < totals[key] for key, count in own.items()):
                chosen.add(name)
                taken += own
    return chosen


def deal_folds(examples: Examples, count: int) -> list[set[str]]:
    """The groups of each fold. The largest goes first, to the fold with least of its classes."""
    groups = _strata_by_group(examples)
    folds = [(set[str](), Counter[Hashable]()) for _ in range(count)]
    for name, own in sorted(groups.items(), key=lambda item: -item[1].total()):
        names, held = min(
            folds, key=lambda fold: (sum(fold[1][key] for key in own), fold[1].total())
        )
        names.add(name)
        held += own
    return sorted((names for names, _ in folds), key=sorted)


def first_share(examples: Examples, share: float) -> Examples:
    """Whole groups, with some of every class. A larger share holds all of a smaller one."""
    groups = _strata_by_group(examples)
    totals = sum(groups.values(), Counter[Hashable]())
    chosen, before = set(), Counter[Hashable]()
    for name, own in groups.items():
        if any(before[key] < share * totals[key] for key in own):
            chosen.add(name)
        before += own
    return [example for example in examples if example.group in chosen]


def divide(examples: Examples, groups: set[str]) -> tuple[Examples, Examples]:
    """The rest, and those of `groups` that have no copy among the rest."""
    rest = [example for example in examples if example.group not in groups]
    seen = {example.content for example in rest} - {""}
    return rest, [e for e in examples if e.group in groups and e.content not in seen]


def _strata_by_group(examples: Examples) -> dict[str, Counter[Hashable]]:
    """In the order of a hash, which new images do not upset."""
    groups: defaultdict[str, Counter[Hashable]] = defaultdict(Counter)
    for example in examples:
        groups[example.group].update(_strata(example.target))
    order = sorted(groups, key=lambda name: xxhash.xxh3_64_intdigest(name.encode()))
    return {name: groups[name] for name in order}


def _strata(target: object) -> Sequence[Hashable]:
    if isinstance(target, LabelledBoxes):
        return sorted(set(target.classes.tolist())) or ["empty"]
    return [target if isinstance(target, int) else "any"]
