"""Whether the target `train` has work: only if the model is not what these labels last gave."""

import hashlib
import secrets
from dataclasses import replace
from datetime import datetime
from pathlib import Path

import xxhash

from anthesis.errors import UserError
from anthesis.planning.detector import sha256_of
from anthesis.planning.shards import Machine
from anthesis.planning.summary import say
from anthesis.planning.training_run import CLUSTER_THREADS, TrainingRun
from anthesis.settings.model import Settings
from anthesis.settings.targets import TrainingSettings
from anthesis.store.paths import digest

_NO_OPTIONS = ("out", "from", "steps", "seed", "device")


def check_training(training: TrainingSettings) -> None:
    if training.data is None or training.out is None:
        raise UserError(
            "`train` needs `training.data` and `training.out`. Set them in a settings file, or "
            "run: snakemake train --config 'training={data: LABELS, out: MODEL.onnx}'"
        )
    if not training.data.exists():
        raise UserError(f"The labels {training.data} do not exist. Check `training.data`.")
    if training.out.suffix != ".onnx" or {"{", "}"} & set(str(training.out)):
        raise UserError(
            f"`training.out` ({training.out}) must end in .onnx, and have no brace, which "
            "Snakemake misreads."
        )
    if training.start_from and Path(training.start_from).expanduser().resolve() == training.out:
        raise UserError(
            "`training.from` and `training.out` are one file, which would change with every run. "
            "Choose a new name for `out`."
        )
    for name in (name.lstrip("-") for name in training.options):
        if name in _NO_OPTIONS:
            setting = name if name == "device" else f"training.{name}"
            raise UserError(f"`training.options` holds `{name}`. Set `{setting}` instead.")


def plan_training(settings: Settings, machine: Machine) -> TrainingRun:
    run = TrainingRun(settings, CLUSTER_THREADS if machine.is_cluster else machine.cores)
    parent = run.start_from and (sha256_of(run.start_from) or run.start_from)
    fingerprint = digest(settings.training.kind, *run.options, parent, _labels_digest(run))
    made = {path.read_text() for path in run.folder.glob(f"*_{fingerprint}.sha256")}
    if sha256_of(run.out) in made:
        say(f"anthesis: {run.out} is up to date with its labels. To train again, delete it.")
        return run
    name = f"{datetime.now():%Y%m%dT%H%M%S}_{secrets.token_hex(2)}"
    return replace(run, due=[run.receipt.format(run=name, fingerprint=fingerprint)])


def _labels_digest(run: TrainingRun) -> str:
    data = run.settings.training.data
    assert data
    files = [data] if data.is_file() else sorted(p for p in data.rglob("*") if p.is_file())
    return digest(*(f"{path.relative_to(data)} {_content_hash(path)}" for path in files))


def _content_hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, xxhash.xxh3_64).hexdigest()  # type: ignore[arg-type]
