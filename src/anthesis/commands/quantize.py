"""`anthesis quantize`."""

from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer

from anthesis.bundled import model_file
from anthesis.commands import data_options as reading
from anthesis.errors import UserError


def quantize(
    model: Annotated[
        Path, typer.Argument(help="A model that `anthesis train` wrote, or `starter`.")
    ],
    data: Annotated[Path, typer.Argument(help="Its labelled images.")],
    out: Annotated[Path, typer.Option(help="The int8 model file to write.")],
    images: reading.Images = None,
    column: reading.Columns = None,
    classes: reading.Classes = None,
    rename: reading.Renames = None,
    group: reading.Group = None,
    validate_on: reading.ValidateOn = None,
    hold_out: reading.HoldOut = None,
    box_format: reading.Format = None,
) -> None:
    """Write an int8 copy for small devices, and compare its accuracy, size and speed."""
    if not find_spec("onnx"):
        raise UserError('This needs onnx. In the clone, run: pip install ".[train]"')
    from anthesis.datasets.reading import split
    from anthesis.evaluation.assess import assess
    from anthesis.evaluation.selection import collect_for
    from anthesis.inference.quantisation import (
        calibration_pictures,
        milliseconds_an_image,
        quantise,
    )
    from anthesis.inference.session import open_model

    model = model_file(model)
    if out.is_dir():
        raise UserError(f"--out {out} is a folder. Name a file, such as {out / 'int8.onnx'}.")
    if out.resolve() == model.resolve():
        raise UserError(f"--out would replace {model}, which int8 cannot give back. Name another.")
    card = open_model(model).card
    if not card.backbone:
        raise UserError(f"{model} was not made by `anthesis train`. Give one that was.")
    choices = reading.data_choices(
        images, column, classes, rename, group, validate_on, hold_out, box_format
    )
    found = collect_for(card, data, choices)
    training, validation, how = split(found)
    if not training or not validation:
        raise UserError(f"{data} needs images both to calibrate on and to validate on. Add some.")
    pictures = calibration_pictures(card, [example.path for example in training])
    quantise(model, pictures, out)
    typer.echo(f"Wrote {out}, calibrated on {len(pictures)} training images. {how}")
    height_px, width_px = pictures[0].shape[:2]
    for name, path in (("float32", model), ("int8", out)):
        opened = open_model(path)
        typer.echo(
            f"{name}: {path.stat().st_size / 1e6:.2f} MB; "
            f"{milliseconds_an_image(opened, pictures):.2f} ms an image of "
            f"{width_px} x {height_px} px here; on validation: "
            f"{assess(opened, validation, found.labels).summary()}"
        )
