"""`anthesis propose`."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from anthesis.commands.options import ConfigFile, ConfigPairs, settings_from


def propose(
    arguments: Annotated[
        list[str] | None, typer.Argument(metavar="[FOLDER]", help="The same as --results.")
    ] = None,
    results: Annotated[Path | None, typer.Option(help="The results of a finished run.")] = None,
    out: Annotated[Path, typer.Option(help="The folder to add the images to.")] = Path("proposed"),
    count: Annotated[int, typer.Option(min=1, help="How many images.")] = 50,
    skip: Annotated[
        list[Path] | None, typer.Option(help="Another round's folder, whose images are left out.")
    ] = None,
    configfile: ConfigFile = None,
    config: ConfigPairs = None,
) -> None:
    """Pick the images most worth labelling, and pre-label them for LabelImg and CVAT."""
    from anthesis.labelling import proposal
    from anthesis.labelling.folder import CLASSES, LISTING
    from anthesis.layouts.notices import counted

    settings = settings_from(configfile, config, arguments, {"results": results})
    made = proposal.propose(settings.results, out, count, skip or [])
    listed, place = made.listed, shlex.quote(str(out))
    typer.echo(
        f"Proposed {counted(listed.height, 'image')} of "
        f"{counted(listed['plant_id'].n_unique(), 'plant')}; {out / LISTING} says why."
    )
    if copies := listed.filter(pixels="working copy").height:
        typer.echo(f"Working copies stand in for {copies:,}, whose source has gone or changed.")
    if made.n_lost:
        typer.echo(f"Left out {made.n_lost:,} with neither a source nor a working copy.", err=True)
    typer.echo(
        "The boxes are model-labelled, and training takes each file as true. Correct them all:\n"
        f"  labelImg {place} {shlex.quote(str(out / CLASSES))} {place}\n"
        f"or import {made.cvat_archive} into CVAT as YOLO 1.1. Then:\n"
        f"  anthesis train detect {place} --from starter --out tuned.onnx"
    )
