"""`anthesis prune`."""

from pathlib import Path
from typing import Annotated

import typer

from anthesis.commands.options import ConfigFile, ConfigPairs, settings_from


def prune(
    arguments: Annotated[
        list[str] | None, typer.Argument(metavar="[FOLDER]", help="The same as --results.")
    ] = None,
    results: Annotated[Path | None, typer.Option(help="The results folder.")] = None,
    archived: Annotated[
        bool, typer.Option("--archived", help="Also forget images that have left the export.")
    ] = False,
    configfile: ConfigFile = None,
    config: ConfigPairs = None,
) -> None:
    """Drop cached work that nothing refers to."""
    from anthesis.layouts.notices import counted
    from anthesis.planning.prune import prune as prune_store
    from anthesis.planning.sections.plan import SectionStore
    from anthesis.store.paths import Store

    settings = settings_from(configfile, config, arguments, {"results": results})
    if SectionStore(settings.results).plan.exists():
        typer.echo(f"{settings.results} holds root sections, whose runs leave nothing to prune.")
        return
    pruned = prune_store(Store(settings.results), archived)
    typer.echo(f"Freed {pruned.bytes_freed / 1e6:,.1f} MB in {settings.results}.")
    if archived:
        typer.echo(
            f"Forgot {counted(pruned.images_forgotten, 'image')}. "
            "Run `snakemake` to bring the tables up to date."
        )
