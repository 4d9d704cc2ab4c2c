"""From a folder or a table to a set that is fit to train on."""

from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from anthesis.datasets.choices import DEFAULT_CHOICES, DataChoices
from anthesis.datasets.collection import Collection, collect
from anthesis.datasets.examples import Dataset
from anthesis.datasets.groups import BY_IMAGE
from anthesis.datasets.splits import Examples, choose_validation, divide
from anthesis.inference.card import Kind
from anthesis.layouts.notices import counted
from anthesis.limits import MAX_BOXES_PER_IMAGE


def read_dataset(data: Path, kind: Kind, choices: DataChoices = DEFAULT_CHOICES) -> Dataset[Any]:
    found = collect(data, kind, choices)
    if kind == "classify":
        _require_two_of_each_class(found)
    training, validation, how = split(found)
    if not training or not validation:
        raise found.findings.refusal(
            f"{data} needs labelled images both to train on and to validate on. Give at least two "
            "different ones, outside test/."
        )
    if kind == "detect":
        _check_boxes(found, training, validation)
    elif kind == "classify":
        _check_classes(found, training, validation)
    elif kind == "regress":
        _check_values(found, training, validation)
    elif len(found.labels) < 2:
        raise found.findings.refusal(f"The masks in {data} show only background. Check them.")
    test = found.parts["test"]
    sizes = f"{len(training):,} images train and {len(validation):,} validate"
    sizes += f"; {len(test):,} are held out" if test else ""
    notes = [*found.findings.lines(), *_tally(found, training), f"{sizes}. {how}"]
    return Dataset(kind, found.labels, training, validation, notes, test)


def split(found: Collection) -> tuple[Examples, Examples, str]:
    """Training, validation, and how they were chosen."""
    examples = found.parts["train"]
    if found.parts["val"]:
        return examples, found.parts["val"], "The split is the one given."
    if found.grouped_by != BY_IMAGE:
        if groups := choose_validation(examples):
            shown = ", ".join(sorted(groups)[:5]) + ", ..." * (len(groups) > 5)
            total = counted(len({example.group for example in examples}), "group")
            how = f"The split is by {found.grouped_by}: of {total}, validation has {shown}."
            return *divide(examples, groups), how
        examples = [replace(e, group=e.content) for e in examples]
    how = (
        "The split is by image, as no plants or folds were found that could be kept apart. If "
        "several images show one plant, validation flatters the model: give --group."
    )
    return *divide(examples, choose_validation(examples)), how


def _tally(found: Collection, training: Examples) -> list[str]:
    if found.kind not in ("detect", "classify"):
        return []
    counts = _boxes(training) if found.kind == "detect" else Counter(e.target for e in training)
    each = ", ".join(f"{label} {counts[number]:,}" for number, label in enumerate(found.labels))
    return [f"{'Boxes' if found.kind == 'detect' else 'Images'} to learn from: {each}."]


def _boxes(examples: Examples) -> Counter[int]:
    return Counter(number for example in examples for number in example.target.classes.tolist())


def _require_two_of_each_class(found: Collection) -> None:
    usable = [*found.parts["train"], *found.parts["val"]]
    counts = Counter(target for target, _ in {(e.target, e.content) for e in usable})
    if len(found.labels) < 2:
        raise found.findings.refusal(
            f"{found.data} has only the class `{found.labels[0]}`. A classifier needs two or more."
        )
    if rare := [label for number, label in enumerate(found.labels) if counts[number] < 2]:
        are_numbers = len(rare) > 5 and all(name[-1].isdigit() for name in rare)
        raise found.findings.refusal(
            f"In {found.data}, the class `{rare[0]}` has only "
            f"{counted(counts[found.labels.index(rare[0])], 'example')}"
            + (f", and {len(rare) - 1:,} more classes have too few" if rare[1:] else "")
            + ". A class needs at least two, one to learn from and one to check on. "
            + (
                "For measurements, use `anthesis train regress`."
                if are_numbers
                else f"Add images, remove the class, or merge it with --rename '{rare[0]}=OTHER'."
            )
        )


def _check_classes(found: Collection, training: Examples, validation: Examples) -> None:
    trained, checked = ({example.target for example in part} for part in (training, validation))
    for number, label in enumerate(found.labels):
        if number not in trained:
            raise found.findings.refusal(
                f"In {found.data}, the class `{label}` has no image to train on. Add some, or "
                "check that its name is spelt the same in every part."
            )
        if number not in checked:
            found.findings.add("Classes with no validation image, and so unchecked", label)


def _check_boxes(found: Collection, training: Examples, validation: Examples) -> None:
    trained, checked = _boxes(training), _boxes(validation)
    if not trained or not checked:
        raise found.findings.refusal(
            f"{found.data} needs boxes both to train on and to validate on. Label at least two "
            "images that show the object."
        )
    for example in (*training, *validation):
        if len(example.target.classes) > MAX_BOXES_PER_IMAGE:
            found.findings.add(
                f"Images with over {MAX_BOXES_PER_IMAGE:,} boxes, the most that a model reports; "
                "cut such images into parts",
                example.path,
            )
    for number, label in enumerate(found.labels):
        if trained[number] < 2:
            case = f"{label} has {'only one example' if trained[number] else 'none'}"
            found.findings.add("Classes with too few training boxes to be learnt", case)
        elif not checked[number]:
            found.findings.add("Classes with no validation box, and so unchecked", label)


def _check_values(found: Collection, training: Examples, validation: Examples) -> None:
    trained, checked = (np.array([e.target for e in part]).T for part in (training, validation))
    for label, learnt, held in zip(found.labels, trained, checked, strict=True):
        if len(np.unique(learnt[~np.isnan(learnt)])) < 2:
            raise found.findings.refusal(
                f"In {found.data}, `{label}` does not vary among the training images, so there is "
                "nothing to learn. Choose the values with --column."
            )
        if np.isnan(held).all():
            found.findings.add("Values that no validation image has, and so unchecked", label)
