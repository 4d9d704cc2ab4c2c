"""`anthesis predict`."""

from collections.abc import Callable
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from anthesis.bundled import model_file
from anthesis.errors import UserError
from anthesis.files import replacing
from anthesis.limits import LOWEST_SCORE

if TYPE_CHECKING:
    import polars as pl

Device = StrEnum("Device", ["auto", "cpu", "cuda"])
Images = Annotated[Path, typer.Argument(help="An image, or a folder of them.")]
Table = Annotated[Path, typer.Option(help="The table to write, .parquet or .csv.")]
_SKIPS_SHOWN = 10


def predict(
    model: Annotated[Path, typer.Argument(help="A model's ONNX file, or the word `starter`.")],
    images: Images,
    out: Table,
    threshold: Annotated[
        float | None, typer.Option(min=LOWEST_SCORE, max=1, help="Unset: the detector's own.")
    ] = None,
    pictures: Annotated[
        Path | None,
        typer.Option(help="A folder for each image with its boxes, mask, or map of evidence."),
    ] = None,
    device: Device = Device.auto,
) -> None:
    """Run a model on images. A detector's table is one that `detections=` reads."""
    from anthesis.inference.folder import predict_folder
    from anthesis.inference.session import open_model

    if pictures and pictures.resolve().is_relative_to(images.resolve()):
        raise UserError(
            f"--pictures {pictures} lies inside {images}, where the pictures would be taken for "
            "images. Choose a folder outside it."
        )
    opened = open_model(model_file(model), device, "detect" if threshold else None)
    write_table(out, lambda: predict_folder(opened, images, threshold, pictures), "the results of")
    if not pictures and opened.card.kind in ("classify", "regress"):
        typer.echo("Add --pictures FOLDER to see where the model looked in each image.")


def write_table(out: Path, make: Callable[[], tuple["pl.DataFrame", list[str]]], what: str) -> None:
    """`make` gives the table, and a line for each file that could not be read."""
    from anthesis.tables.csv_copy import csv_bytes

    if out.suffix.lower() not in (".parquet", ".csv"):
        raise UserError(f"--out {out} must end in .parquet or .csv.")
    table, unreadable = make()
    with replacing(out) as partial:
        if out.suffix.lower() == ".csv":
            partial.write_bytes(csv_bytes(table))
        else:
            table.write_parquet(partial)
    for line in unreadable[:_SKIPS_SHOWN]:
        typer.echo(f"Unreadable, and left out: {line}", err=True)
    what = f"{table['x_min'].count():,} boxes on" if "x_min" in table else what
    typer.echo(
        f"Wrote {what} {table['path'].n_unique():,} images to {out}."
        + (f" {len(unreadable):,} could not be read." if unreadable else "")
    )
