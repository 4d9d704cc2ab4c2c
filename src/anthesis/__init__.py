"""Flowering phenotypes from greenhouse images."""

from os import PathLike
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from anthesis.results import Results

__version__ = "0.2.0"


def open_results(folder: "str | PathLike[str]" = "results") -> "Results":
    """The tables, images and masks of a run."""
    from anthesis import results  # every job imports this package, and most need no reader

    return results.open_results(folder)
