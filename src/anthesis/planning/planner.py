"""From the settings to a plan. Nothing is written here, so a dry run plans just as a run does."""

import secrets
from dataclasses import dataclass
from datetime import datetime
from typing import get_args

import polars as pl
import xxhash

from anthesis.genetics.samples import read_samples
from anthesis.layouts.days import watering_with_days, with_days
from anthesis.layouts.experiment import Experiment, read_experiment
from anthesis.layouts.notices import counted, notices
from anthesis.layouts.scan import source_path
from anthesis.planning import archive, guards
from anthesis.planning.cameras import unused_camera_settings, with_camera_settings
from anthesis.planning.detector import describe_boxes, describe_model
from anthesis.planning.extra_models import describe_models, fit_to_experiment
from anthesis.planning.plan import Detector, Plan, Stage, Task, read_previous_plan
from anthesis.planning.revisions import revisions
from anthesis.planning.shards import Machine, with_shards
from anthesis.planning.tasks import plan_tasks
from anthesis.settings.model import Settings
from anthesis.store.ledger import LEDGER, with_needs
from anthesis.store.marker import Marker
from anthesis.store.paths import Store
from anthesis.store.watering import stored_watering
from anthesis.tables.boxes_table import BOXES_SCHEMA
from anthesis.tables.corrections import NO_CORRECTIONS, read_corrections, with_exclusions
from anthesis.tables.source import IS_ANALYSED
from anthesis.timeline.catalogue import event_names


@dataclass(frozen=True)
class Planned:
    plan: Plan
    tables: dict[str, pl.DataFrame]  # for the jobs
    watering: pl.DataFrame  # as read, to outlive its sources
    amendments: archive.Amendments
    replaces_demo: bool


def make_plan(
    settings: Settings, machine: Machine, marker: Marker | None, is_demo: bool
) -> Planned:
    store = Store(settings.results)
    has_moved = marker is not None and marker.images not in (None, settings.images)
    replaces_demo = bool(marker and marker.is_demo and has_moved and not is_demo)
    previous = None if replaces_demo else read_previous_plan(store)
    experiment = read_experiment(settings)
    if experiment.boxes is None:
        detector = describe_model(settings, previous, runs_here=not machine.is_cluster)
    else:
        detector = describe_boxes(settings, experiment.boxes)
    plan = Plan(
        run=_new_run_name(),
        settings=settings,
        is_demo=is_demo,
        detector=detector,
        models=describe_models(settings, previous, runs_here=not machine.is_cluster),
        layout=experiment.export.layout,
        working_size_px=max(settings.store.working_size_px, detector.input_size_px),
        revisions=revisions(),
        samples=read_samples(settings.samples) if settings.samples else None,
    )

    images, watering = experiment.export.images, experiment.export.watering
    ledger = LEDGER.to_frame()
    amendments = archive.Amendments(ledger, ledger)
    if settings.images and not replaces_demo:
        ledger = archive.read_ledgers(store)
        if has_moved:
            archive.refuse_another_experiment(store, images, ledger)
        amendments = archive.amendments(ledger, experiment)
        ledger = amendments.applied_to(ledger)
        images = archive.with_archived(ledger, experiment)
        watering = pl.concat([watering, stored_watering(store, experiment.scan, has_source=False)])
    guards.check_something_to_analyse(images)
    guards.check_rerun(settings.rerun, images)
    images = _with_pending(with_days(images, experiment.sheet, settings), ledger, plan)
    if settings.images and ledger["array"].is_null().all():
        guards.check_one_is_readable(settings.images, images.filter(status="ok"))
    del ledger

    images = with_camera_settings(images, settings)
    _describe_images(plan, images)
    plan.notices += notices(images, experiment, settings) + unused_camera_settings(images, settings)
    fit_to_experiment(plan, images)
    images = with_shards(images, plan, machine, previous)
    tables = _tables_for_jobs(images, watering, experiment, plan)
    plan.tasks = plan_tasks(plan, tables, previous)
    return Planned(plan, tables, watering, amendments, replaces_demo)


def outline_plan(settings: Settings) -> Plan:
    """The demo's jobs, for a dry run that comes before its images exist."""
    plan = Plan(
        run=_new_run_name(),
        settings=settings,
        is_demo=True,
        detector=Detector(labels=[], threshold=0),
    )
    needs: list[tuple[Stage, int]] = []
    for stage in get_args(Stage):
        plan.tasks.append(Task(stage=stage, shard=0, run=plan.run, needs=list(needs)))
        needs.append((stage, 0))
    return plan


def _describe_images(plan: Plan, images: pl.DataFrame) -> None:
    analysed = images.select("status", "view", "day_basis", "scale_x").filter(IS_ANALYSED)
    plan.n_images = images.height
    plan.main_view = "side" if (analysed["view"] == "side").any() else "top"
    plan.is_metric = not analysed.filter(view=plan.main_view)["scale_x"].has_nulls()
    plan.day_bases = analysed["day_basis"].unique().sort().to_list()


def _new_run_name() -> str:
    return f"{datetime.now():%Y%m%dT%H%M%S}_{secrets.token_hex(2)}"


def _with_pending(images: pl.DataFrame, ledger: pl.DataFrame, plan: Plan) -> pl.DataFrame:
    """Adds `image_id`, and `is_pending` for files that must be opened."""
    settings = plan.settings
    ids = pl.Series(
        [xxhash.xxh3_64_hexdigest(path.encode()) for path in images["path"]], dtype=pl.String
    )
    images = images.with_columns(image_id=ids)
    if not settings.images:
        return images.with_columns(is_pending=False)
    files = images.select("path", "os_path", "size", "mtime_ns")
    needs = with_needs(files, ledger, plan.revisions["ingest"], plan.working_size_px)
    # One that could not be opened is tried again as soon as it can be, touched or not.
    closed = needs.filter(pl.col("content_hash").is_null(), pl.col("size") == pl.col("known_size"))
    still_closed = [
        path
        for path, os_path in closed.select("path", "os_path").iter_rows()
        if not guards.can_be_opened(source_path(settings.images, path, os_path))
    ]
    is_ok = pl.col("status") == "ok"
    is_pending = is_ok & needs["needs_reading"] & ~pl.col("path").is_in(still_closed)
    if not settings.rerun:
        return images.with_columns(is_pending=is_pending)
    is_named = pl.col("plant_id").is_in(settings.rerun).fill_null(False)
    is_deferred = is_pending & ~is_named & needs["known_size"].is_null()
    if n_changed := images.select((is_pending & ~is_named & ~is_deferred).sum()).item():
        plan.notices.append(
            f"Other plants have {counted(n_changed, 'file')} touched since the last run, and keep "
            "their earlier results until a run without `rerun`."
        )
    return images.with_columns(
        is_pending=is_ok & is_named,
        status=pl.when(is_deferred).then(pl.lit("skipped")).otherwise("status"),
        reason=pl.when(is_deferred)
        .then(pl.lit("left for the next run without `rerun`"))
        .otherwise("reason"),
    )


def _tables_for_jobs(
    images: pl.DataFrame,
    watering: pl.DataFrame,
    experiment: Experiment,
    plan: Plan,
) -> dict[str, pl.DataFrame]:
    settings, corrections = plan.settings, NO_CORRECTIONS
    if settings.corrections:
        events = event_names(plan.labels, plan.models)
        corrections = read_corrections(settings.corrections, images, events)
    boxes = BOXES_SCHEMA.to_frame() if experiment.boxes is None else experiment.boxes
    return {
        "images": with_exclusions(images, corrections),
        "boxes": boxes.join(images.select("path", "image_id", "shard"), on="path").sort(pl.all()),
        "sheet": experiment.sheet,
        "watering": watering_with_days(watering, images, experiment.sheet, settings),
        "corrections": corrections,
    }
