"""A segmenter's figures."""

from functools import partial

import cv2
import numpy as np

from anthesis.arrays import Array
from anthesis.datasets.examples import Example, MaskFile
from anthesis.datasets.masks import IGNORE, read_mask
from anthesis.evaluation.assessment import Assessment, Case, mean_over, ratios, rmse, worst_of
from anthesis.evaluation.charts import agreement
from anthesis.evaluation.trial import Trial
from anthesis.inference.pictures import tinted
from anthesis.inference.segmenter import segment
from anthesis.store.decode import Frame


def assess_segmenter(trial: Trial) -> Assessment:
    answers = trial.run(lambda example, frame: (example, _overlaps(trial, example, frame)))
    overlaps = np.array([own for _, own in answers])  # image x observed x predicted
    observed, predicted = overlaps.sum(axis=2), overlaps.sum(axis=1)
    shared = overlaps.diagonal(axis1=1, axis2=2)
    unions = observed + predicted[:, :-1] - shared
    has_plant = observed[:, 1:].any(axis=1)
    # With one class, its share of itself says nothing.
    has_severity = len(trial.labels) > 2 and len(trial.model.card.labels) > 2 and has_plant.any()

    per_class, charts, severity = {}, [], {}
    for number in trial.known:
        label, right = trial.labels[number], shared[:, number].sum()
        per_class[label] = {"images": int((observed[:, number] > 0).sum())} | ratios(
            iou=(right, unions[:, number].sum()),
            precision=(right, predicted[:, number].sum()),
            recall=(right, observed[:, number].sum()),
        )
        if has_severity:
            pair = [_share_pct(areas[has_plant], number) for areas in (observed, predicted)]
            errors = pair[1] - pair[0]
            own = {"severity_rmse_pp": rmse(errors), "severity_bias_pp": float(errors.mean())}
            per_class[label] |= own
            # The largest class is the healthy tissue, whose share only mirrors the others'.
            if number != 1 + observed[:, 1:].sum(axis=0).argmax():
                severity[label] = own
                charts.append(agreement(f"{label}, % of all that is not background", *pair))
    figures = mean_over(per_class, "iou", "mean_iou")
    figures |= ratios(pixel_accuracy=(shared.sum(), observed.sum()))
    figures |= mean_over(severity, "severity_rmse_pp") | mean_over(severity, "severity_bias_pp")
    cases = (
        _case(trial, example, own, union)
        for (example, _), own, union in zip(answers, shared, unions, strict=True)
    )
    return Assessment(
        "segment", figures, per_class, charts, worst_of(cases), image_count=len(answers)
    )


def _masks(trial: Trial, example: Example[MaskFile], frame: Frame) -> tuple[Array, Array]:
    """Observed and predicted, at the labels' size. Past the last label is any other class."""
    observed = read_mask(example.target)
    as_label = np.full(256, len(trial.labels), np.uint8)
    as_label[[0, *trial.known.values()]] = [0, *trial.known]
    predicted = as_label[segment(trial.model, frame)]
    return observed, cv2.resize(
        predicted, observed.shape[::-1], interpolation=cv2.INTER_NEAREST_EXACT
    )


def _overlaps(trial: Trial, example: Example[MaskFile], frame: Frame) -> Array:
    observed, predicted = _masks(trial, example, frame)
    count = len(trial.labels)
    pairs = (observed.astype(np.uint16) * (count + 1) + predicted)[observed != IGNORE]
    return np.bincount(pairs, minlength=count * (count + 1)).reshape(count, count + 1)


def _share_pct(areas: Array, number: int) -> Array:
    """A model that finds no plant has found no lesion, and is marked down for it."""
    return 100 * areas[:, number] / np.maximum(areas[:, 1:].sum(axis=1), 1)


def _case(trial: Trial, example: Example[MaskFile], shared: Array, unions: Array) -> Case:
    """Ranked by the wrong share of the plant, since a missed speck has an IoU of 0 too."""
    known = [number for number in trial.known if unions[number]]
    caption = ", ".join(f"{trial.labels[n]} IoU {shared[n] / unions[n]:.2f}" for n in known)
    error = 1 - shared[known].sum() / unions[known].sum() if known else 0
    return Case(example.path, error, caption, partial(_picture, trial, example))


def _picture(trial: Trial, example: Example[MaskFile]) -> Array:
    frame = trial.frame(example.path)
    masks = _masks(trial, example, frame)
    both = [tinted(frame.rgb, mask * (masks[0] != IGNORE)) for mask in masks]
    return np.concatenate(both, axis=int(frame.source_width_px <= frame.source_height_px))
