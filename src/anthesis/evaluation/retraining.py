"""Cross-validation and the learning curve: new models, each scored on groups it never saw."""

import logging
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from anthesis.datasets.collection import Collection
from anthesis.datasets.examples import Dataset
from anthesis.datasets.reading import split
from anthesis.datasets.splits import Examples, choose_validation, deal_folds, divide, first_share
from anthesis.errors import UserError
from anthesis.evaluation.assess import assess
from anthesis.evaluation.assessment import Figures
from anthesis.inference.session import open_model

Trainer = Callable[[Dataset[Any], Path], object]

_SHARES = (1 / 8, 1 / 4, 1 / 2, 1)
# With fewer, one group would be too large a step, or too much to give up for a threshold.
_ENOUGH_GROUPS = 8

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Round:
    name: str
    training_images: int  # with those that validated while it trained
    scored_images: int
    figures: Figures
    per_class: dict[str, Figures]


def cross_validate(found: Collection, count: int, train: Trainer, device: str) -> list[Round]:
    """Over all but the test part."""
    examples = [*found.parts["train"], *found.parts["val"]]
    if (groups := len({example.group for example in examples})) < count:
        raise UserError(
            f"--folds {count} needs as many groups, but by {found.grouped_by} there are {groups}. "
            "Ask for fewer folds, or give a finer --group."
        )
    plans = []
    for number, names in enumerate(deal_folds(examples, count), start=1):
        rest, scored = divide(examples, names)
        name = ", ".join(sorted(names)) if len(names) <= 2 else f"fold {number}"
        plans.append((name, _dataset(found, rest), scored))
    # All are checked before the first is trained.
    for name, dataset, scored in plans:
        if dataset is None or not scored:
            raise UserError(f"There are too few different images to hold out {name}. Label more.")
    return [_round(name, d, scored, train, device) for name, d, scored in plans if d]


def learning_curve(found: Collection, train: Trainer, device: str) -> list[Round]:
    """Every model is scored on the same images: the test part, or else the validation part."""
    training, validation, _ = split(found)
    scored = found.parts["test"] or validation
    pool = _finely_grouped([*training, *validation] if found.parts["test"] else training)
    subsets = {len(subset): subset for subset in (first_share(pool, share) for share in _SHARES)}
    datasets = {size: d for size, subset in subsets.items() if (d := _dataset(found, subset))}
    if len(datasets) < 2 or not scored:
        raise UserError(f"{found.data} has too few images for a learning curve. Label more.")
    return [_round(f"{size:,} images", d, scored, train, device) for size, d in datasets.items()]


def _dataset(found: Collection, examples: Examples) -> Dataset[Any] | None:
    """It validates on some of its own, so that nothing is chosen on the images that score it."""
    examples = _finely_grouped(examples)
    training, validation = divide(examples, choose_validation(examples))
    is_enough = bool(training and validation)
    if found.kind == "detect":
        is_enough = all(any(len(e.target.classes) for e in part) for part in (training, validation))
    return Dataset(found.kind, found.labels, training, validation) if is_enough else None


def _finely_grouped(examples: Examples) -> Examples:
    if len({example.group for example in examples}) >= _ENOUGH_GROUPS:
        return examples
    return [replace(example, group=example.content) for example in examples]


def _round(
    name: str, dataset: Dataset[Any], scored: Examples, train: Trainer, device: str
) -> Round:
    size = len(dataset.training) + len(dataset.validation)
    log.info(f"Training for {name}, to be scored on {len(scored):,} other images.")
    with tempfile.TemporaryDirectory(prefix="anthesis-") as folder:
        train(dataset, Path(folder, "model.onnx"))
        result = assess(open_model(Path(folder, "model.onnx"), device), scored, dataset.labels)
    log.info(f"{name}: {result.summary()}")
    return Round(name, size, result.image_count, result.figures, result.per_class)
