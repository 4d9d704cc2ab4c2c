"""`anthesis train`."""

import os
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from anthesis.bundled import model_file
from anthesis.commands import data_options as reading
from anthesis.commands.predict import Device
from anthesis.errors import UserError
from anthesis.training.recipe import DEFAULT_STEPS, FINE_TUNING_STEPS, LARGEST_INPUT_PX, Recipe

if TYPE_CHECKING:
    from anthesis.inference.card import Kind

app = typer.Typer(no_args_is_help=True, help="Train a model, and write it as ONNX.")

_PURPOSES_AND_DATA: dict["Kind", tuple[str, str]] = {
    "detect": ("Train a detector on boxes.", "YOLO, Pascal VOC or COCO labels, or a boxes table."),
    "classify": ("Train a classifier.", "A folder for each class, or a table of image and class."),
    "regress": ("Train a regressor.", "A table of images and values, or a folder with one."),
    "segment": ("Train a segmenter on masks.", "A folder with images/ and masks/, or a table."),
}


def require_training_libraries() -> None:
    if not all(map(find_spec, ("torch", "timm", "onnxscript"))):
        raise UserError('This needs torch. In the clone, run: pip install ".[train]"')
    # By default torch's threads spin while they wait, which is very slow on a shared machine.
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")


def _command(kind: "Kind", data_help: str) -> Callable[..., None]:
    steps_help = f"Batches. Unset: {DEFAULT_STEPS[kind]}, or {FINE_TUNING_STEPS} with --from."

    def command(
        data: Annotated[Path, typer.Argument(help=data_help)],
        out: Annotated[Path, typer.Option(help="The model file to write.")],
        start_from: Annotated[
            Path | None, typer.Option("--from", help="A model to fine-tune, or the word `starter`.")
        ] = None,
        steps: Annotated[int | None, typer.Option(min=1, help=steps_help)] = None,
        input_size: Annotated[
            int | None,
            typer.Option(
                min=32, max=LARGEST_INPUT_PX, help="The longest side. Unset: by the data."
            ),
        ] = None,
        upright: Annotated[
            bool | None,
            typer.Option("--upright/--any-way-up", help="Whether images are never turned over."),
        ] = None,
        batch_size: Annotated[
            int | None, typer.Option(min=2, help="Unset: 16, or fewer of large samples.")
        ] = None,
        learning_rate: Annotated[
            float | None, typer.Option(min=0, help="Unset: by the kind of model.")
        ] = None,
        backbone: Annotated[
            str, typer.Option(help="A timm model. darknet53 gives FlowerPhenoNet's network.")
        ] = Recipe.backbone,
        pretrained: Annotated[bool, typer.Option(help="Download the backbone's weights.")] = True,
        seed: Annotated[int, typer.Option(min=0)] = Recipe.seed,
        device: Device = Device.auto,
        dry_run: Annotated[
            bool, typer.Option("--dry-run", help="Only report on the labels.")
        ] = False,
        images: reading.Images = None,
        column: reading.Columns = None,
        classes: reading.Classes = None,
        rename: reading.Renames = None,
        group: reading.Group = None,
        validate_on: reading.ValidateOn = None,
        hold_out: reading.HoldOut = None,
        box_format: reading.Format = None,
    ) -> None:
        from anthesis.datasets.reading import read_dataset

        if out.is_dir():
            raise UserError(f"--out {out} is a folder. Name a file, such as {out / 'model.onnx'}.")
        choices = reading.data_choices(
            images, column, classes, rename, group, validate_on, hold_out, box_format
        )
        labelled = read_dataset(data, kind, choices)
        typer.echo("\n".join([*labelled.notes, f"Labels: {', '.join(labelled.labels)}."]))
        if dry_run:
            return
        require_training_libraries()
        from anthesis.training.fit import train

        recipe = Recipe(
            *(backbone, pretrained, steps, batch_size, learning_rate, input_size, upright, seed),
            device=str(device),
            start_from=start_from and model_file(start_from),
        )
        summary = train(labelled, recipe, out).summary()
        typer.echo(f"Wrote {out}. On the validation images:\n{summary}")

    return command


for _kind, (_purpose, _data_help) in _PURPOSES_AND_DATA.items():
    app.command(_kind, help=_purpose)(_command(_kind, _data_help))
