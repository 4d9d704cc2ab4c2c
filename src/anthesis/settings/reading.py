"""Settings from and to the text that users edit."""

import re
import textwrap
import typing
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import yaml
from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from anthesis.errors import UserError, suggest
from anthesis.settings.model import Settings


def parse_settings(config: Mapping[str, Any]) -> Settings:
    try:
        return Settings.model_validate(_without_blanks(config))
    except ValidationError as error:
        raise UserError(_explain(error.errors()[0])) from error


def read_settings_file(path: Path) -> dict[str, Any]:
    """With every value as it was typed, so that the id 007 does not become 7."""
    try:
        config = yaml.load(path.read_bytes(), yaml.BaseLoader) or {}
    except (OSError, yaml.YAMLError) as error:
        raise UserError(f"The settings file {path} cannot be read: {error}") from error
    if not isinstance(config, dict):
        raise UserError(f"The settings file {path} should hold `key: value` lines.")
    return config


def settings_file_text(chosen: Mapping[str, Any]) -> str:
    """A settings file that explains each key, with defaults for all but the `chosen` values."""
    return "\n".join(_describe(Settings, chosen)).lstrip() + "\n"


def _describe(section: type[BaseModel], chosen: Mapping[str, Any]) -> Iterator[str]:
    for name, field in section.model_fields.items():
        yield ""
        if isinstance(field.default, BaseModel):
            yield f"{name}:"
            lines = list(_describe(type(field.default), {}))[1:]
            yield from (f"  {line}".rstrip() for line in lines)
            continue
        meaning = " ".join((field.description or "").split())
        yield from textwrap.wrap(meaning, 96, initial_indent="# ", subsequent_indent="# ")
        value = chosen.get(name, field.default)
        value = str(value) if isinstance(value, Path) else value
        yield yaml.safe_dump({field.alias or name: value}, allow_unicode=True, width=9999).strip()


def _without_blanks(config: Mapping[str, Any]) -> dict[str, Any]:
    """A key left empty means its default."""

    def cleaned(value: Any) -> Any:
        if isinstance(value, list):
            return list(map(cleaned, value))
        return _without_blanks(value) if isinstance(value, Mapping) else value

    return {
        key: cleaned(value) for key, value in config.items() if value not in (None, "", "null", "~")
    }


def _keys(section: type[BaseModel]) -> Iterator[str]:
    for name, field in section.model_fields.items():
        yield field.alias or name
        for kind in (field.annotation, *typing.get_args(field.annotation)):
            if isinstance(kind, type) and issubclass(kind, BaseModel):
                yield from (f"{name}.{inner}" for inner in _keys(kind))


def _explain(problem: ErrorDetails) -> str:
    key = ".".join(part for part in problem["loc"] if isinstance(part, str))
    if problem["type"] == "missing":
        return f"The setting `{key}` is missing from {problem['input']!r}. Add it."
    if problem["type"] != "extra_forbidden":
        wanted = problem["msg"].removeprefix("Value error, ").removesuffix(".")
        ending = "" if wanted.endswith("?") else "."
        return f"The setting `{key}` cannot be {problem['input']!r}. {wanted}{ending}"
    # A stray `threshold` is far likelier to be the detector's than that of one of the `models`.
    known = [k for k in _keys(Settings) if key.startswith("models.") or not k.startswith("models.")]
    hint = suggest(key, known, cutoff=0.55) or f" The settings are: {', '.join(known)}."
    if nested := re.search(r"`(\w+)\.(\w+)`\?", hint):
        hint += f" On the command line, write '{nested[1]}={{{nested[2]}: ...}}'."
    return f"`{key}` is not a setting.{hint}"
