"""Scores a model of any kind, run exactly as `predict` and the workflow run it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from anthesis.datasets.examples import Example
from anthesis.evaluation.assessment import Assessment
from anthesis.evaluation.class_matching import match_classes
from anthesis.evaluation.classifiers import assess_classifier
from anthesis.evaluation.detectors import Threshold, assess_detector
from anthesis.evaluation.regressors import assess_regressor
from anthesis.evaluation.segmenters import assess_segmenter
from anthesis.evaluation.trial import Trial
from anthesis.inference.session import Model

_WITHOUT_THRESHOLD = {
    "classify": assess_classifier,
    "regress": assess_regressor,
    "segment": assess_segmenter,
}


def assess(
    model: Model,
    examples: Sequence[Example[Any]],
    labels: Sequence[str],
    threshold: Threshold = None,
) -> Assessment:
    """A detector is counted at its own threshold, at a given one, or at its best on `examples`."""
    trial = Trial(model, examples, labels, *match_classes(model.card, labels))
    if model.card.kind == "detect":
        return replace(assess_detector(trial, threshold), notes=trial.notes)
    return replace(_WITHOUT_THRESHOLD[model.card.kind](trial), notes=trial.notes)
