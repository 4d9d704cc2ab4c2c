"""An evaluation as one HTML file, which needs no other and runs no script."""

import base64
from pathlib import Path

import cv2
import jinja2
import numpy as np

from anthesis.evaluation.assessment import Case, title
from anthesis.evaluation.charts import Axis, Chart
from anthesis.evaluation.outcome import Outcome
from anthesis.evaluation.retraining import Round
from anthesis.inference.card import NOUNS
from anthesis.store.decode import UnreadableImageError, shrink

_PICTURE_PX = 480
_CURVES = ("ap50", "count_rmse", "accuracy", "rmse", "r2", "mean_iou", "severity_rmse_pp")
_KEYS = {
    "detect": "White boxes are the labels. Blue ones are right, and orange ones false.",
    "classify": "The surest mistakes. Bright parts are where the model looked.",
    "regress": "Bright parts are where the model looked.",
    "segment": "The labels first, then the model's mask.",
}


def render(outcome: Outcome) -> str:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    kind = next(iter(outcome.models.values())).kind
    return environment.get_template("page.html").render(
        outcome=outcome,
        noun=NOUNS[kind],
        key=_KEYS[kind],
        curves=_learning_charts(outcome.learning_curve),
        picture=_embedded,
    )


def _learning_charts(rounds: list[Round]) -> list[Chart]:
    charts = []
    for name in _CURVES:
        points = np.array(
            [(r.training_images, r.figures[name]) for r in rounds if name in r.figures]
        )
        if len(points) > 1:
            x = Axis.over("Training images", np.append(points[:, 0], 0))
            y = Axis.over(title(name), points[:, 1])
            charts.append(Chart(title(name), "lines", x, y, {name: points}))
    return charts


def _embedded(case: Case) -> str:
    try:
        rgb = shrink(case.picture(), _PICTURE_PX)
    except UnreadableImageError:
        return ""
    encoded = cv2.imencode(".jpg", rgb[..., ::-1], [cv2.IMWRITE_JPEG_QUALITY, 80])[1]
    return f"data:image/jpeg;base64,{base64.b64encode(encoded.tobytes()).decode()}"
