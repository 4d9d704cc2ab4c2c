"""The state of a run on disk, so that the same command continues after an interruption."""

import logging
import pickle
from pathlib import Path
from typing import Any

import torch

from anthesis.files import replacing

log = logging.getLogger(__name__)


class Checkpoint:
    def __init__(self, model: Path, fingerprint: str) -> None:
        """`fingerprint` stands for the data and the recipe."""
        self.path = model.with_name(f"{model.name}.checkpoint")
        self._fingerprint = fingerprint

    def save(self, step: int, parts: dict[str, Any]) -> None:
        states = {name: part.state_dict() for name, part in parts.items()}
        with replacing(self.path) as partial:
            partial.write_bytes(b"")  # torch hides the reason why a folder cannot be written to
            torch.save({"fingerprint": self._fingerprint, "step": step} | states, partial)

    def restore(self, parts: dict[str, Any]) -> int:
        """The number of steps that are already done."""
        if not self.path.is_file():
            return 0
        try:
            stored = torch.load(self.path, "cpu", weights_only=True)
        except (RuntimeError, EOFError, OSError, pickle.UnpicklingError):
            stored = {}
        if stored.get("fingerprint") != self._fingerprint:
            log.info("Starting anew: %s is of other data or options, or damaged.", self.path)
            return 0
        for name, part in parts.items():
            part.load_state_dict(stored[name])
        log.info("Resuming after step %d, from %s.", stored["step"], self.path)
        return stored["step"]
