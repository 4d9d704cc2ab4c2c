"""Learns the cameras from the whole experiment's boxes and outlines."""

import contextlib
import json

import polars as pl

from anthesis.geometry.calibration import Calibration
from anthesis.geometry.known_fits import KnownFits
from anthesis.geometry.self_calibration import calibrate
from anthesis.steps.analysed import analysed_views
from anthesis.steps.job import Job, Output
from anthesis.store.bundle import DamagedError, read_note, write_bundle


def run(job: Job) -> Output:
    views, boxes = analysed_views(job, job.planned("images", whole=True))
    cameras = job.plan.settings.cameras
    path, earlier = job.store.caches / "cameras" / f"{job.plan.revisions['package']}.zip", {}
    with contextlib.suppress(DamagedError):
        earlier = json.loads(read_note(path))
    known = KnownFits(earlier)
    main = boxes.filter(pl.col("label").is_in(job.plan.detector.labels))
    calibration = calibrate(views, main, cameras.calibrations, cameras.find_zooms, known)
    # Further detectors help only where the main one falls short, so as not to move its results.
    if main.height < boxes.height and _count_doubts(calibration):
        helped = calibrate(views, boxes, cameras.calibrations, cameras.find_zooms, known)
        calibration = min(calibration, helped, key=_count_doubts)
    write_bundle(path, {}, json.dumps(known.used))
    job.relies_on("spared", [path])
    return Output(note=calibration.model_dump_json())


def _count_doubts(calibration: Calibration) -> int:
    return sum(epoch.doubt is not None for epoch in calibration.epochs)
