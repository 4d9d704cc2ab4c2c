"""Where a run's boxes come from: a model, or a table."""

import hashlib
from pathlib import Path

import polars as pl

from anthesis.bundled import STARTER_MODEL
from anthesis.errors import UserError
from anthesis.inference.card import NOUNS, ModelCard
from anthesis.limits import LOWEST_SCORE
from anthesis.planning.plan import Detector, Plan
from anthesis.settings.model import Settings
from anthesis.tables.boxes_table import DEFAULT_LABEL, label_names


def model_path(settings: Settings) -> Path:
    return settings.model or STARTER_MODEL


def describe_model(settings: Settings, previous: Plan | None, runs_here: bool) -> Detector:
    path, chosen = model_path(settings), settings.detect.threshold
    if chosen is not None and chosen < LOWEST_SCORE:
        raise UserError(
            f"The setting `detect.threshold` cannot be {chosen}: a model's boxes are kept down to "
            f"{LOWEST_SCORE}. Choose that or more."
        )
    sha256, card = read_card(path, settings, previous, runs_here)
    if card.kind != "detect":
        raise UserError(
            f"`model` must be a detector, but {path} is a {NOUNS[card.kind]}. List it under "
            f"`models` instead, as in `--config models={path.name}`."
        )
    return Detector(
        labels=label_names(card.labels, path),
        threshold=chosen or card.threshold,
        sha256=sha256,
        input_size_px=settings.detect.input_size_px or card.input_size_px,
        card=card,
    )


def read_card(
    path: Path, settings: Settings, previous: Plan | None, runs_here: bool
) -> tuple[str, ModelCard]:
    """With the file's hash. Opens it only if it is new, or must prove that it can use CUDA here."""
    sha256 = sha256_of(path)
    known: dict[str | None, ModelCard | None] = {}
    if previous:
        known = {model.sha256: model.card for model in previous.models}
        known[previous.detector.sha256] = previous.detector.card
    needs_cuda = runs_here and settings.device == "cuda"
    # Another tool's model may take its names from a file beside it, which can change.
    if (card := known.get(sha256)) is None or card.label_of_class or needs_cuda:
        from anthesis.inference.session import open_model

        card = open_model(path, "cuda" if needs_cuda else "cpu").card
    return str(sha256), card


def describe_boxes(settings: Settings, boxes: pl.DataFrame) -> Detector:
    # The first label is the one that the summary and the report lead with.
    labels = sorted(
        boxes["label"].drop_nulls().unique(), key=lambda name: (name != DEFAULT_LABEL, name)
    )
    return Detector(labels=labels or [DEFAULT_LABEL], threshold=settings.detect.threshold or 0)


def sha256_of(path: Path) -> str | None:
    if not path.is_file():
        return None
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
