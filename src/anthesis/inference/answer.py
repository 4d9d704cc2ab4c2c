"""What a model of any kind says of one loose image, as table rows and as a picture."""

from collections.abc import Callable
from dataclasses import dataclass

import polars as pl

from anthesis.arrays import Array
from anthesis.inference.boxes import Boxes
from anthesis.inference.card import ModelCard
from anthesis.inference.detector import detect
from anthesis.inference.pictures import boxed, explained, tinted
from anthesis.inference.segmenter import areas_px, segment
from anthesis.inference.session import Model
from anthesis.inference.whole_image import estimate
from anthesis.store.decode import Frame
from anthesis.tables.boxes_table import BOXES_SCHEMA, CORNERS


@dataclass(frozen=True)
class Answer:
    rows: list[dict[str, object]]  # the columns of `answer_schema`, without `path`
    picture: Callable[[], Array]


def answer_schema(card: ModelCard) -> pl.Schema:
    if card.kind == "detect":
        return BOXES_SCHEMA
    numbers = {"classify": ["score"], "regress": ["value"], "segment": ["area_px", "share_pct"]}
    has_one_value = card.kind == "regress" and len(card.labels) == 1
    texts = ["path"] if has_one_value else ["path", "label"]
    return pl.Schema(
        dict.fromkeys(texts, pl.String()) | dict.fromkeys(numbers[card.kind], pl.Float64())
    )


def answer(model: Model, frame: Frame, threshold: float | None = None) -> Answer:
    """`threshold` replaces a detector's own."""
    if model.card.kind == "detect":
        return _boxes(model, frame, threshold or model.card.threshold)
    return {"classify": _best_class, "regress": _values, "segment": _areas}[model.card.kind](
        model, frame
    )


def _boxes(model: Model, frame: Frame, threshold: float) -> Answer:
    labels, found = model.card.labels, detect(model, frame)
    counts = found.scores >= threshold
    kept = Boxes(found.corners_px[counts], found.scores[counts], found.classes[counts])
    size = {"image_width": frame.source_width_px, "image_height": frame.source_height_px}
    boxes = [
        dict(zip(CORNERS, corners_px, strict=True), score=score, label=labels[number])
        for corners_px, score, number in zip(
            kept.corners_px.tolist(), kept.scores.tolist(), kept.classes, strict=True
        )
    ] or [dict.fromkeys([*CORNERS, "score", "label"])]
    return Answer(
        [{**size, **box} for box in boxes],
        lambda: boxed(frame.rgb, kept, labels, frame.source_width_px),
    )


def _best_class(model: Model, frame: Frame) -> Answer:
    found = estimate(model, frame)
    best = int(found.values.argmax())
    return Answer(
        [{"label": model.card.labels[best], "score": float(found.values[best])}],
        lambda: explained(frame.rgb, found, best),
    )


def _values(model: Model, frame: Frame) -> Answer:
    """The picture explains the first value."""
    labels, found = model.card.labels, estimate(model, frame)
    rows: list[dict[str, object]] = [
        {"label": label, "value": value} if len(labels) > 1 else {"value": value}
        for label, value in zip(labels, found.values.tolist(), strict=True)
    ]
    return Answer(rows, lambda: explained(frame.rgb, found, 0))


def _areas(model: Model, frame: Frame) -> Answer:
    """A share is of all that is not background, so a lesion's share is the severity."""
    labels, mask = model.card.labels, segment(model, frame)
    areas = areas_px(mask, len(labels), frame.source_width_px, frame.source_height_px)[1:].tolist()
    # With one label, its share of itself would read as a severity of 100%.
    whole = sum(areas) if len(areas) > 1 else 0
    return Answer(
        [
            {
                "label": label,
                "area_px": round(area, 1),
                "share_pct": round(100 * area / whole, 4) if whole else None,
            }
            for label, area in zip(labels[1:], areas, strict=True)
        ],
        lambda: tinted(frame.rgb, mask),
    )
