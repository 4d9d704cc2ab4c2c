"""The `anthesis` command."""

import logging
import os
import sys

import typer

from anthesis import __version__
from anthesis.commands import train
from anthesis.commands.areas import areas
from anthesis.commands.check import check
from anthesis.commands.evaluate import evaluate
from anthesis.commands.genetics import genetics
from anthesis.commands.init import init
from anthesis.commands.predict import predict
from anthesis.commands.propose import propose
from anthesis.commands.prune import prune
from anthesis.commands.quantize import quantize
from anthesis.commands.serve import serve
from anthesis.errors import UserError, explain_os_error
from anthesis.memory import skip_last_collection

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
for command in (init, check, predict, areas, evaluate, serve, propose, quantize, genetics, prune):
    app.command()(command)
app.add_typer(train.app, name="train")


@app.callback(invoke_without_command=True)
def _options(version: bool = typer.Option(False, "--version", help="Print the version.")) -> None:
    """Flowering phenotypes from greenhouse images. The analysis itself is run by `snakemake`."""
    if version:
        typer.echo(f"anthesis {__version__}")
        raise typer.Exit


def main() -> None:
    # Our matrices are small, and OpenBLAS's threads slow them down many times on a busy machine.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    skip_last_collection()
    logging.basicConfig(format="%(message)s", level=logging.ERROR)
    logging.getLogger("anthesis").setLevel(logging.INFO)
    try:
        app()
    except UserError as error:
        sys.exit(f"anthesis: {error}")
    except OSError as error:
        sys.exit(f"anthesis: {explain_os_error(error)}")
