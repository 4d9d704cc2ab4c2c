"""Merges each plant's views into organs, trajectories, curves and events."""

import contextlib

import cv2
import polars as pl

from anthesis.geometry.calibration import Calibration
from anthesis.steps.analysed import analysed_views
from anthesis.steps.job import Job, Output
from anthesis.steps.pictures import draw_pictures
from anthesis.steps.volumes import hull_volumes
from anthesis.store.bundle import DamagedError, read_note, read_tables, write_bundle
from anthesis.store.paths import digest
from anthesis.tables.frames import frame_digest
from anthesis.timeline.plant import Evidence, Method, describe_plant

# Where pixels lie depends on the order in which nights arrived, and results must not.
_PLACES = ["array", "slot", "mask_array", "mask_slot", "mask_key"]


def run(job: Job) -> Output:
    cv2.setNumThreads(1)
    plan = job.plan
    calibration = Calibration.model_validate_json(read_note(job.inputs("calibrate")[0]))
    method = Method(
        plan.detector.labels, calibration, plan.main_view, plan.growth_traits, plan.models
    )
    planned = job.planned("images")
    views, boxes = analysed_views(job, planned)
    boxes = boxes.join(views.select("image_id", "plant_id"), on="image_id", maintain_order="left")
    watering, corrections = (job.planned(name, whole=True) for name in ("watering", "corrections"))
    described: dict[str, list[pl.DataFrame]] = {}
    for plant_id, own in job.plants(views):
        evidence = Evidence(
            views=own.drop(_PLACES),
            boxes=boxes.filter(plant_id=plant_id).drop("plant_id"),
            volumes=hull_volumes(job, plant_id, own, calibration),
            watering=watering.filter(plant_id=plant_id),
            corrections=corrections.filter(plant_id=plant_id),
        )
        for name, table in _describe_once(job, plant_id, evidence, method).items():
            described.setdefault(name, []).append(table)
    draw_pictures(job, planned)
    return Output({name: pl.concat(tables) for name, tables in described.items()})


def _describe_once(
    job: Job, plant_id: str, evidence: Evidence, method: Method
) -> dict[str, pl.DataFrame]:
    path, tables = job.store.cache("plants", plant_id), None
    key = digest(job.plan.revisions["package"], method, *map(frame_digest, vars(evidence).values()))
    with contextlib.suppress(DamagedError):
        if plant_id not in job.plan.settings.rerun and read_note(path) == key:
            tables = read_tables(path)
    if tables is None:
        tables = describe_plant(evidence, method)
        write_bundle(path, tables, key)
        job.tally.plants += 1
    job.relies_on("file", [path])
    return tables
