"""Camera fits by their inputs, so that a sample that is full is not fitted again every night."""

import json
from collections.abc import Callable, Mapping
from typing import ParamSpec, TypeVar, get_type_hints

import polars as pl
from pydantic import TypeAdapter

from anthesis.store.paths import digest
from anthesis.tables.frames import frame_digest

Inputs = ParamSpec("Inputs")
Fit = TypeVar("Fit")


class KnownFits:
    """`earlier` is a past run's `used`, which holds each fit as JSON."""

    def __init__(self, earlier: Mapping[str, str] | None = None) -> None:
        self._earlier = earlier or {}
        self.used: dict[str, str] = {}

    def call(self, fit: Callable[Inputs, Fit], *inputs: Inputs.args, **named: Inputs.kwargs) -> Fit:
        """Each input is a frame, or a value that its `repr` gives in full."""
        parts = (frame_digest(v) if isinstance(v, pl.DataFrame) else repr(v) for v in inputs)
        key = digest(fit.__name__, *parts, named)
        shape: TypeAdapter[Fit] = TypeAdapter(get_type_hints(fit)["return"])
        if key in self._earlier:
            self.used[key] = self._earlier[key]
        elif key not in self.used:
            plain = shape.dump_python(fit(*inputs, **named), warnings=False)
            self.used[key] = json.dumps(plain, default=lambda number: number.item())
        # A new fit goes through JSON too, so that it cannot differ from a remembered one.
        return shape.validate_python(json.loads(self.used[key]))
