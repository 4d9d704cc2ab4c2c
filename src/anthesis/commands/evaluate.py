"""`anthesis evaluate`."""

import json
from dataclasses import replace
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from anthesis.bundled import model_file
from anthesis.commands import data_options
from anthesis.commands.predict import Device
from anthesis.errors import UserError
from anthesis.limits import LOWEST_SCORE

if TYPE_CHECKING:
    from anthesis.evaluation.retraining import Trainer
    from anthesis.inference.card import ModelCard

Split = StrEnum("Split", ["train", "val", "test", "all"])


def evaluate(
    model: Annotated[Path, typer.Argument(help="A model's ONNX file, or the word `starter`.")],
    data: Annotated[Path, typer.Argument(help="Labelled images, as `anthesis train` takes them.")],
    out: Annotated[
        Path | None,
        typer.Option(
            help="The report, with its figures beside it as JSON. Unset: MODEL-evaluation.html."
        ),
    ] = None,
    against: Annotated[
        Path | None, typer.Option(help="A second model, scored on the same images.")
    ] = None,
    split: Annotated[
        Split | None, typer.Option(help="Unset: the validation part, else the test part, else all.")
    ] = None,
    threshold: Annotated[
        float | None, typer.Option(min=LOWEST_SCORE, max=1, help="Unset: the detector's own.")
    ] = None,
    folds: Annotated[
        int | None, typer.Option(min=2, help="Cross-validate by group: trains this many models.")
    ] = None,
    learning_curve: Annotated[
        bool, typer.Option("--learning-curve", help="Train on 1/8, 1/4, 1/2 and all of the images.")
    ] = False,
    steps: Annotated[
        int | None, typer.Option(min=1, help="For each of those models. Unset: as MODEL had.")
    ] = None,
    device: Device = Device.auto,
    images: data_options.Images = None,
    columns: data_options.Columns = None,
    classes: data_options.Classes = None,
    renames: data_options.Renames = None,
    group: data_options.Group = None,
    validate_on: data_options.ValidateOn = None,
    hold_out: data_options.HoldOut = None,
    box_format: data_options.Format = None,
) -> None:
    """Score a model on labelled images, and write a report."""
    from anthesis.evaluation import retraining
    from anthesis.evaluation.assess import assess
    from anthesis.evaluation.outcome import Outcome
    from anthesis.evaluation.page import render
    from anthesis.evaluation.selection import collect_for, select
    from anthesis.files import write_whole
    from anthesis.inference.session import open_model

    out = out or Path(f"{model.stem}-evaluation.html")
    page_file, json_file = _report_files(out, data)
    if steps and not (folds or learning_curve):
        raise UserError("--steps is for the models that --folds and --learning-curve train.")
    first = open_model(model_file(model), device, "detect" if threshold else None)
    models = {model.name: first}
    if against:
        second = open_model(model_file(against), device, first.card.kind)
        names = [
            path.name if against.name != model.name else str(path) for path in (model, against)
        ]
        models = {names[0]: first, names[1] + " again" * (against == model): second}
    train = _trainer(first.card, steps, device) if folds or learning_curve else None
    choices = data_options.data_choices(
        images, columns, classes, renames, group, validate_on, hold_out, box_format
    )
    found = collect_for(first.card, data, choices)
    examples, scored_on = select(found, split, choices.hold_out)
    typer.echo("\n".join([*found.findings.lines(), scored_on]))

    def write(outcome: Outcome) -> Outcome:
        write_whole(page_file, render(outcome).encode(errors="replace"))
        write_whole(json_file, json.dumps(outcome.as_json(), indent=2).encode())
        return outcome

    # Written after each stage, so that a failure late in hours of training loses little.
    assessed = {
        name: assess(own, examples, found.labels, threshold) for name, own in models.items()
    }
    outcome = write(Outcome(scored_on, found.findings.lines(), assessed))
    if train and folds:
        rounds = retraining.cross_validate(found, folds, train, device)
        outcome = write(replace(outcome, folds=rounds))
    if train and learning_curve:
        rounds = retraining.learning_curve(found, train, device)
        outcome = write(replace(outcome, learning_curve=rounds))
    typer.echo("\n".join([*outcome.notes(), *(f"\n{table.text()}" for table in outcome.tables())]))
    typer.echo(f"\nWrote {page_file} and {json_file}.")


def _report_files(out: Path, data: Path) -> tuple[Path, Path]:
    if out.is_dir() or not out.suffix:
        out = out / "evaluation.html"
    if out.suffix.lower() not in (".html", ".json"):
        raise UserError(f"--out {out} must end in .html, or be a folder.")
    if out.with_suffix(".json").resolve() == data.resolve():
        raise UserError(f"--out {out} would put its figures over {data}. Choose another name.")
    return out.with_suffix(".html"), out.with_suffix(".json")


def _trainer(card: "ModelCard", steps: int | None, device: str) -> "Trainer":
    """By the model's recipe, but never from its weights, which have seen the images."""
    from anthesis.commands.train import require_training_libraries
    from anthesis.training.recipe import Recipe

    require_training_libraries()
    from anthesis.training.fit import train

    recipe = replace(Recipe.like(card), device=str(device))
    start = "the starter model" if recipe.start_from else f"the backbone {recipe.backbone}"
    typer.echo(f"Each new model starts from {start}.")
    return lambda dataset, out: train(dataset, replace(recipe, steps=steps or recipe.steps), out)
