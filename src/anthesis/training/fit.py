"""From a labelled set to a model file, for every kind of model."""

import logging
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import onnx
import torch
import xxhash

from anthesis.datasets.examples import Dataset
from anthesis.datasets.fingerprint import dataset_digest
from anthesis.errors import UserError
from anthesis.evaluation.assess import assess
from anthesis.evaluation.assessment import Assessment
from anthesis.files import replacing
from anthesis.inference.card import NOUNS, Kind, ModelCard
from anthesis.inference.session import open_model
from anthesis.store.paths import digest
from anthesis.training.checkpoint import Checkpoint
from anthesis.training.detector.task import DetectTask
from anthesis.training.export import export, inherit, write_model
from anthesis.training.loop import choose_device, learn
from anthesis.training.recipe import Recipe
from anthesis.training.segmenter.task import SegmentTask
from anthesis.training.task import Task
from anthesis.training.whole_image.task import ClassifyTask, RegressTask

_TASKS: dict[Kind, Callable[[Dataset[Any], Recipe, ModelCard | None], Task]] = {
    "detect": DetectTask,
    "classify": ClassifyTask,
    "regress": RegressTask,
    "segment": SegmentTask,
}

log = logging.getLogger(__name__)


def train(data: Dataset[Any], recipe: Recipe, out: Path) -> Assessment:
    """`out` is replaced only by a finished model, which is returned as assessed on validation."""
    choose_device(recipe.device)
    torch.manual_seed(recipe.seed)
    parent = open_model(recipe.start_from).card if recipe.start_from else None
    if parent and not parent.backbone:
        raise UserError(f"{recipe.start_from} was not made by `anthesis train`. Give one that was.")
    recipe = recipe.completed(data.kind)
    recipe = replace(recipe, backbone=parent.backbone) if parent else recipe
    task = _TASKS[data.kind](data, recipe, parent)
    card = task.card.model_copy(update={"recipe": recipe.for_card()})
    log.info(
        "Training a %s that sees images at up to %d px, on samples of %d x %d px.",
        *(NOUNS[data.kind], card.input_size_px, *task.sample_shape_px),
    )
    network = task.network(pretrained=recipe.pretrained and not parent)
    if parent and recipe.start_from:
        inherit(network, card, recipe.start_from, parent)
    if parent or recipe.pretrained:
        network.freeze_first_layers()
    checkpoint = Checkpoint(out, _fingerprint(data, card, recipe))
    trained = learn(network, task, recipe, checkpoint)

    log.info("Exporting, and checking the file on the validation images.")
    with replacing(out) as partial:
        export(trained, card, partial)
        assessment = assess(open_model(partial), data.validation, data.labels, "best")
        if card.kind == "detect":
            card = card.model_copy(update={"threshold": assessment.best_threshold})
            write_model(onnx.load(partial, "protobuf"), card, partial)
    checkpoint.path.unlink()
    return assessment


def _fingerprint(data: Dataset[Any], card: ModelCard, recipe: Recipe) -> str:
    parent = recipe.start_from and xxhash.xxh3_64_hexdigest(recipe.start_from.read_bytes())
    return digest(card.model_dump_json(), parent, dataset_digest(data))
