"""The target `train`, as its rule sees it: one `anthesis train` command."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from anthesis.bundled import PACKAGE, STARTER_MODEL
from anthesis.settings.model import Settings

CLUSTER_THREADS = 4
_OPPOSITES = {"upright": "any-way-up", "any-way-up": "upright"}


@dataclass(frozen=True)
class TrainingRun:
    """The rule's output is a receipt, since Snakemake deletes an output before its job starts."""

    settings: Settings
    threads: int = CLUSTER_THREADS
    due: list[str] = field(default_factory=list)  # the receipt to make, if there is work

    @property
    def out(self) -> Path:
        assert self.settings.training.out
        return self.settings.training.out

    @property
    def folder(self) -> Path:
        """For receipts and logs."""
        return self.out.with_name(f"{self.out.name}.runs")

    @property
    def receipt(self) -> str:
        return f"{self.folder}/{{run}}_{{fingerprint}}.sha256"

    @property
    def log(self) -> str:
        return f"{self.folder}/{{run}}_{{fingerprint}}.log"

    @property
    def needs_gpu(self) -> bool:
        return self.settings.device == "cuda"

    @property
    def options(self) -> list[str]:
        """Those that decide what is learnt."""
        training = self.settings.training
        chosen = {"steps": training.steps, "seed": training.seed, **training.options}
        return [word for name in sorted(chosen) for word in _option(name, chosen[name])]

    @property
    def job(self) -> dict[str, str | list[str]]:
        """For the script. No shell reads these words."""
        training = self.settings.training
        places = {"out": self.out, "from": self.start_from, "device": self.settings.device}
        words = [word for name, value in places.items() for word in _option(name, value)]
        arguments = ["train", training.kind, str(training.data), *words, *self.options]
        return {"package": str(PACKAGE.parent), "out": str(self.out), "arguments": arguments}

    @property
    def start_from(self) -> Path | None:
        typed = self.settings.training.start_from
        if typed == "starter":
            return STARTER_MODEL
        return None if typed is None else Path(typed).expanduser().resolve()


def option_name(typed: str) -> str:
    return typed.lstrip("-").replace("_", "-")


def _option(name: str, value: object) -> Iterator[str]:
    name = option_name(name)
    if isinstance(value, list):
        yield from (f"--{name}={item}" for item in value)
    elif str(value).lower() in ("true", "false"):
        yield f"--{name if str(value).lower() == 'true' else _OPPOSITES.get(name, f'no-{name}')}"
    elif value is not None:
        yield f"--{name}={value}"
