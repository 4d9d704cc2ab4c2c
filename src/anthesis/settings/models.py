"""The entries of `models`: further models that run beside the detector."""

from pathlib import Path
from typing import Annotated, Literal

import yaml
from pydantic import BeforeValidator, Field

from anthesis.settings.section import Location, Section

ViewChoice = Literal["side", "top"] | float


def _as_list(typed: object) -> object:
    """Text is split at commas, and anything else that is no list is a list of one."""
    if isinstance(typed, str):
        return [word.strip() for word in typed.split(",") if word.strip()]
    return typed if isinstance(typed, list | tuple) else [typed]


def _view(typed: object) -> object:
    word = str(typed).strip().lower()
    try:
        return word if word in ("side", "top") else float(word)
    except ValueError:
        raise ValueError("Write side, top, or a side view's angle in degrees") from None


class ModelEntry(Section):
    path: Location
    name: str | None = None
    """Goes in front of its labels in the names of columns and events."""
    views: Annotated[
        list[Annotated[ViewChoice, BeforeValidator(_view)]], BeforeValidator(_as_list)
    ] = []
    """side, top, or angles of side views. Unset means all."""
    threshold: float | None = Field(None, gt=0, le=100)
    """The least score that counts; for a segmenter, the least severity in percent."""
    plant_mask: bool = False
    """Whether all that this segmenter finds is the plant, in place of the built-in mask."""
    plant_labels: Annotated[list[str], BeforeValidator(_as_list)] | None = None
    """A segmenter's labels for sound tissue. Unset: those with names like plant and leaf."""


def _as_entries(typed: object) -> object:
    # From the command line, a list or a mapping may arrive as it was typed.
    if isinstance(typed, str) and typed.lstrip().startswith(("[", "{")):
        try:
            typed = yaml.load(typed, yaml.BaseLoader)
        except yaml.YAMLError:
            raise ValueError("Write it like [{path: lesions.onnx, views: [top]}]") from None
    entries = _as_list(typed)
    assert isinstance(entries, list | tuple)
    return [{"path": entry} if isinstance(entry, str | Path) else entry for entry in entries]


ModelEntries = Annotated[list[ModelEntry], BeforeValidator(_as_entries)]
