"""Makes a plan the one that jobs read, and clears away what earlier runs no longer need."""

import shutil
from collections.abc import Iterable
from pathlib import Path

from anthesis.errors import UserError
from anthesis.files import replacing
from anthesis.planning.detector import model_path, sha256_of
from anthesis.planning.planner import Planned
from anthesis.store.bundle import write_bundle
from anthesis.store.marker import Marker, read_marker, write_marker
from anthesis.store.paths import Store
from anthesis.store.watering import write_watering

_RUNS_OF_LOGS_KEPT = 30


def commit(planned: Planned) -> None:
    plan, store = planned.plan, planned.plan.store
    if planned.replaces_demo:
        _remove([store.images, store.masks, store.ledgers, store.caches, store.watering])
        _remove([store.report / "pictures"])
    outputs = {plan.output(task) for task in plan.tasks}
    _remove(path for path in list(store.work.glob("*/*")) if path not in outputs)
    _remove(path for path in list(store.work.glob("*")) if not any(path.iterdir()))
    _remove(sorted(store.logs.glob("2*T*_*"))[:-_RUNS_OF_LOGS_KEPT])

    # A run from a boxes table alone leaves the store tied to the export whose images it holds.
    earlier = None if planned.replaces_demo else read_marker(store)
    images = plan.settings.images or (earlier.images if earlier else None)
    write_marker(store, Marker(images=images, is_demo=plan.is_demo))
    if plan.settings.images:
        planned.amendments.write(store)
        write_watering(store, planned.watering)
    if plan.detector.sha256:
        _copy_model(model_path(plan.settings), plan.detector.sha256, store)
    for entry, model in zip(plan.settings.models, plan.models, strict=True):
        _copy_model(entry.path, model.sha256, store)
    write_bundle(store.plan, planned.tables, plan.model_dump_json())


def _copy_model(path: Path, sha256: str, store: Store) -> None:
    """Jobs may start hours later, and must not meet a model that has been swapped since."""
    if sha256_of(store.model(sha256)) != sha256:
        with replacing(store.model(sha256)) as partial:
            shutil.copyfile(path, partial)
            if sha256_of(partial) != sha256:
                raise UserError(f"{path} is still being written. Run again.")


def _remove(paths: Iterable[Path]) -> None:
    for path in paths:
        if path.is_dir():
            shutil.rmtree(path, ignore_errors=True)
        else:
            path.unlink(missing_ok=True)
