"""`anthesis predict`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from anthesis.errors import UserError
from anthesis.limits import LOWEST_SCORE

Device = StrEnum("Device", ["auto", "cpu", "cuda"])
_SKIPS_SHOWN = 10


def predict(
    model: Annotated[Path, typer.Argument(help="A model's ONNX file.")],
    images: Annotated[Path, typer.Argument(help="An image, or a folder of them.")],
    out: Annotated[Path, typer.Option(help="The table to write, .parquet or .csv.")],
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
    from anthesis.files import replacing
    from anthesis.inference.folder import predict_folder
    from anthesis.inference.session import open_model

    if out.suffix.lower() not in (".parquet", ".csv"):
        raise UserError(f"--out {out} must end in .parquet or .csv.")
    if pictures and pictures.resolve().is_relative_to(images.resolve()):
        raise UserError(
            f"--pictures {pictures} lies inside {images}, where the pictures would be taken for "
            "images. Choose a folder outside it."
        )
    opened = open_model(model, device, "detect" if threshold else None)
    table, unreadable = predict_folder(opened, images, threshold, pictures)
    with replacing(out) as partial:
        (table.write_csv if out.suffix.lower() == ".csv" else table.write_parquet)(partial)
    for line in unreadable[:_SKIPS_SHOWN]:
        typer.echo(f"Unreadable, and left out: {line}", err=True)
    kind = opened.card.kind
    found = f"{table['score'].count():,} boxes on" if kind == "detect" else "the results of"
    typer.echo(
        f"Wrote {found} {table['path'].n_unique():,} images to {out}."
        + (f" {len(unreadable):,} could not be read." if unreadable else "")
    )
    if not pictures and kind in ("classify", "regress"):
        typer.echo("Add --pictures FOLDER to see where the model looked in each image.")
