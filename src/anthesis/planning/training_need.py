"""Whether the target `train` has work: only if the model is not what these labels last gave."""

import secrets
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from anthesis.datasets.choices import data_choices
from anthesis.datasets.fingerprint import dataset_digest
from anthesis.datasets.reading import read_dataset
from anthesis.errors import UserError
from anthesis.planning.detector import sha256_of
from anthesis.planning.shards import Machine
from anthesis.planning.summary import say
from anthesis.planning.training_run import CLUSTER_THREADS, TrainingRun, option_name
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
    for name in map(option_name, training.options):
        if name in _NO_OPTIONS:
            setting = name if name == "device" else f"training.{name}"
            raise UserError(f"`training.options` holds `{name}`. Set `{setting}` instead.")
        if name in ("dry-run", "help"):
            raise UserError(f"`training.options` holds `{name}`, which makes no model. Remove it.")


def plan_training(settings: Settings, machine: Machine) -> TrainingRun:
    run = TrainingRun(settings, CLUSTER_THREADS if machine.is_cluster else machine.cores)
    parent = run.start_from and sha256_of(run.start_from)
    if run.start_from and not parent:
        raise UserError(f"The model {run.start_from} does not exist. Check `training.from`.")
    fingerprint = digest(*run.options, parent, _labels_digest(settings.training))
    made = {path.read_text() for path in run.folder.glob(f"*_{fingerprint}.sha256")}
    if sha256_of(run.out) in made:
        say(f"anthesis: {run.out} is up to date with its labels. To train again, delete it.")
        return run
    name = f"{datetime.now():%Y%m%dT%H%M%S}_{secrets.token_hex(2)}"
    return replace(run, due=[run.receipt.format(run=name, fingerprint=fingerprint)])


def _labels_digest(training: TrainingSettings) -> str:
    """Read as the command reads them, so bad labels are named before a job waits for its GPU."""
    assert training.data
    given = {
        option_name(name): value if isinstance(value, list) else [str(value)]
        for name, value in training.options.items()
    }
    last = {name: values[-1] for name, values in given.items() if values}
    choices = data_choices(
        images=Path(last["images"]) if "images" in last else None,
        columns=given.get("column"),
        classes=given.get("classes"),
        renames=given.get("rename"),
        group=last.get("group"),
        validate_on=given.get("validate-on"),
        hold_out=given.get("hold-out"),
        box_format=last.get("format"),
    )
    return dataset_digest(read_dataset(training.data, training.kind, choices))
