"""A detector's figures."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Literal

import cv2
import numpy as np

from anthesis.arrays import Array
from anthesis.datasets.examples import Example, LabelledBoxes
from anthesis.evaluation.assessment import (
    Assessment,
    Case,
    Figures,
    mean_over,
    ratios,
    rmse,
    worst_of,
)
from anthesis.evaluation.charts import Axis, Chart, agreement
from anthesis.evaluation.trial import Trial
from anthesis.inference.boxes import Boxes
from anthesis.inference.detector import detect
from anthesis.inference.scoring import FALSE, HIT, RECALL_LEVELS, Matches, match
from anthesis.store.decode import Frame, shrink

Threshold = float | Literal["best"] | None

_PICTURE_PX = 480
_LABELLED, _FOUND, _FALSE = (255, 255, 255), (86, 180, 233), (255, 90, 0)


@dataclass(frozen=True)
class _Judged:
    """Classes are numbered as in the labels."""

    path: Path
    found: Boxes
    truth: Boxes
    matches: Matches
    is_counted: Array  # by class

    def counts(self, threshold: float) -> Array:
        """Observed and predicted, by class."""
        classes = (self.truth.classes, self.found.classes[self.found.scores >= threshold])
        return np.array([np.bincount(own, minlength=len(self.is_counted)) for own in classes])


def assess_detector(trial: Trial, threshold: Threshold) -> Assessment:
    judged = trial.run(partial(_judge, trial))
    matches = Matches.joined([image.matches for image in judged])
    best = matches.best_threshold() if len(matches.true_classes) else trial.model.card.threshold
    cut = best if threshold == "best" else threshold or trial.model.card.threshold
    is_counted = np.array([image.is_counted for image in judged])
    counts = np.array([image.counts(cut) for image in judged]) * is_counted[:, None]

    per_class, curves = {}, {}
    for number in trial.known:
        own, label = matches.of_class(number), trial.labels[number]
        figures: Figures = {
            "images": int(is_counted[:, number].sum()),
            "boxes": len(own.true_classes),
        }
        if len(own.true_classes):
            precisions = own.precisions()
            curves[label] = np.column_stack([RECALL_LEVELS, precisions[0]])
            figures |= {"ap50": float(precisions[0].mean()), "ap50_95": float(precisions.mean())}
        per_class[label] = figures | _at(cut, own, counts[is_counted[:, number], :, number])

    totals = counts.sum(axis=2)[is_counted.any(axis=1)]
    figures = mean_over(per_class, "ap50") | mean_over(per_class, "ap50_95")
    figures |= _at(cut, matches, totals) | {"threshold": cut}
    axes = (Axis.over(name, np.array([0, 0.5, 1])) for name in ("Recall", "Precision"))
    charts = [Chart("Precision and recall, at IoU 0.5", "lines", next(axes), next(axes), curves)]
    charts += [agreement("Count in each image", *totals.T)] if len(totals) else []
    worst = worst_of(_case(trial, image, cut) for image in judged)
    return Assessment("detect", figures, per_class, charts, worst, None, best, len(judged))


def _judge(trial: Trial, example: Example[LabelledBoxes], frame: Frame) -> _Judged:
    target, found = example.target, detect(trial.model, frame)
    numbers = np.arange(len(trial.labels))
    is_known = np.isin(numbers, list(trial.known))
    is_scored = is_known & (target.is_labelled | np.isin(numbers, target.crowd_classes))
    as_label = np.full(len(trial.model.card.labels), -1)
    for number in np.flatnonzero(is_scored):
        as_label[trial.known[int(number)]] = number
    classes = as_label[found.classes]
    found = Boxes(found.corners_px[classes >= 0], found.scores[classes >= 0], classes[classes >= 0])

    def in_pixels(corners: Array, classes: Array) -> Boxes:
        size_px = (frame.source_width_px, frame.source_height_px) * 2
        own = is_scored[classes]
        return Boxes(corners[own] * size_px, np.ones(own.sum()), classes[own])

    truth = in_pixels(target.corners, target.classes)
    is_difficult = np.isin(np.arange(len(target.classes)), target.difficult)
    difficult = np.flatnonzero(is_difficult[is_scored[target.classes]]).tolist()
    matches = match(found, truth, difficult, in_pixels(target.crowd_corners, target.crowd_classes))
    return _Judged(example.path, found, truth, matches, is_known & target.is_labelled)


def _at(threshold: float, matches: Matches, counts: Array) -> Figures:
    hits, false = (matches.count(outcome, threshold) for outcome in (HIT, FALSE))
    figures = ratios(
        mean_iou=(matches.ious[matches.scores >= threshold].sum(), hits),
        precision=(hits, hits + false),
        recall=(hits, len(matches.true_classes)),
    )
    if len(errors := counts[:, 1] - counts[:, 0]):
        figures |= {"count_rmse": rmse(errors), "count_bias": float(errors.mean())}
    return figures


def _case(trial: Trial, image: _Judged, threshold: float) -> Case:
    hits, false = (image.matches.count(outcome, threshold) for outcome in (HIT, FALSE))
    missed = len(image.matches.true_classes) - hits
    caption = f"{hits} found, {missed} missed, {false} false"
    return Case(image.path, missed + false, caption, partial(_picture, trial, image, threshold))


def _picture(trial: Trial, image: _Judged, threshold: float) -> Array:
    frame = trial.frame(image.path)
    rgb = shrink(frame.rgb, _PICTURE_PX).copy()
    counts, is_false = image.found.scores >= threshold, image.matches.outcomes[:, 0] == FALSE
    for corners_px, colour, line_px in (
        (image.truth.corners_px, (0, 0, 0), 5),
        (image.truth.corners_px, _LABELLED, 3),
        (image.found.corners_px[counts & ~is_false], _FOUND, 2),
        (image.found.corners_px[counts & is_false], _FALSE, 2),
    ):
        for box in (corners_px * rgb.shape[1] / frame.source_width_px).round().astype(int).tolist():
            cv2.rectangle(rgb, box[:2], box[2:], colour, line_px)
    return rgb
