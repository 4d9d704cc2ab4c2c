"""Learns the cameras from the whole experiment's boxes and outlines."""

import polars as pl

from anthesis.geometry.calibration import Calibration
from anthesis.geometry.self_calibration import calibrate
from anthesis.steps.analysed import analysed_views
from anthesis.steps.job import Job, Output


def run(job: Job) -> Output:
    views, boxes = analysed_views(job, job.planned("images", whole=True))
    cameras = job.plan.settings.cameras
    main = boxes.filter(pl.col("label").is_in(job.plan.detector.labels))
    calibration = calibrate(views, main, cameras.calibrations, cameras.find_zooms)
    # Further detectors help only where the main one falls short, so as not to move its results.
    if main.height < boxes.height and _count_doubts(calibration):
        helped = calibrate(views, boxes, cameras.calibrations, cameras.find_zooms)
        calibration = min(calibration, helped, key=_count_doubts)
    return Output(note=calibration.model_dump_json())


def _count_doubts(calibration: Calibration) -> int:
    return sum(epoch.doubt is not None for epoch in calibration.epochs)
