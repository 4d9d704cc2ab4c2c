"""`anthesis serve`."""

from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer

from anthesis.bundled import model_file
from anthesis.commands.predict import Device
from anthesis.errors import UserError

_FOR_ROOTS = "With `roots`"


def serve(
    model: Annotated[str, typer.Argument(help="An ONNX file, or the word `starter` or `roots`.")],
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free one.")] = 8765,
    device: Device = Device.auto,
    um_per_px: Annotated[
        float | None,
        typer.Option(min=0.001, max=1000, help="The scale.", rich_help_panel=_FOR_ROOTS),
    ] = None,
    section_model: Annotated[
        Path | None, typer.Option(help="Finds root and stele.", rich_help_panel=_FOR_ROOTS)
    ] = None,
    stele_model: Annotated[
        Path | None, typer.Option(help="Finds metaxylem.", rich_help_panel=_FOR_ROOTS)
    ] = None,
) -> None:
    """Show a page on this machine: drop images on it, see the results, and save them as CSV."""
    if not find_spec("flask"):
        raise UserError('The page needs Flask. In the clone, run: pip install ".[serve]"')
    from anthesis.inference.session import open_model
    from anthesis.roots.models import open_root_models
    from anthesis.serve.app import create_app
    from anthesis.serve.server import LOOPBACK, listen
    from anthesis.serve.subjects import model_subject, root_subject
    from anthesis.settings.targets import RootSettings

    if model == "roots":
        chosen = RootSettings(section_model=section_model, stele_model=stele_model)
        subject = root_subject(open_root_models(chosen, device), um_per_px)
    elif um_per_px or section_model or stele_model:
        raise UserError(
            "--um-per-px, --section-model and --stele-model are for `anthesis serve roots`. "
            "Leave them out."
        )
    else:
        path = model_file(Path(model))
        subject = model_subject(open_model(path, device), path)
    server = listen(create_app(subject), port)
    typer.echo(f"Open http://{LOOPBACK}:{server.port}/ in a browser here. Ctrl-C stops it.")
    server.serve_forever()
