"""Runs the detector and each of the `models` on the working copies that they have not seen."""

import functools
from collections.abc import Callable, Iterator
from dataclasses import replace

import cv2
import polars as pl

from anthesis.inference.card import ModelCard
from anthesis.inference.detector import detect
from anthesis.inference.raw_answer import raw_answer
from anthesis.inference.session import Model, open_model
from anthesis.parallel import map_ahead
from anthesis.steps.answers import ANSWERS, packed, table_name
from anthesis.steps.job import Job, Output
from anthesis.store.cache import PlantCache, Row
from anthesis.store.decode import Frame
from anthesis.store.frames import PIXELS_KEY, snapshots_of
from anthesis.tables.boxes_table import CORNERS
from anthesis.timeline.extra_model import ExtraModel

_VALUES = [*CORNERS, "score"]
_BOXES = pl.Schema(
    {"image_id": pl.String(), "key": pl.String(), "class": pl.List(pl.Int64)}
    | dict.fromkeys(_VALUES, pl.List(pl.Float64))
)


def run(job: Job) -> Output:
    cv2.setNumThreads(1)
    opened = job.read("ingest", "opened").drop_nulls("pixels_hash").with_columns(key=PIXELS_KEY)
    tables = {"boxes": _boxes(job, opened)} if job.plan.detector.sha256 else {}
    for model in job.plan.models:
        own = opened.join(job.planned("images").filter(model.runs_on()), on="image_id", how="semi")
        tables[table_name(model)] = _answers(job, model, own)
    return Output(tables)


def _boxes(job: Job, opened: pl.DataFrame) -> pl.DataFrame:
    """An image with nothing in it has one row of nulls."""
    plan, sha256 = job.plan, str(job.plan.detector.sha256)
    assert plan.detector.card
    card = plan.detector.card.model_copy(update={"input_size_px": plan.detector.input_size_px})
    model = _opener(job, sha256, card)
    found = pl.concat(_each_plant(job, opened, plan.boxes_cache_kind, _BOXES, model, _detect))
    boxes = found.explode("class", *_VALUES, empty_as_null=True)
    labels = dict(enumerate(plan.detector.labels))
    label = pl.col("class").replace_strict(labels, return_dtype=pl.String)
    return boxes.select("image_id", *_VALUES, label=label)


def _answers(job: Job, model: ExtraModel, opened: pl.DataFrame) -> pl.DataFrame:
    kind, opener = job.plan.cache_kind(model), _opener(job, model.sha256, model.card)
    found = _each_plant(job, opened, kind, ANSWERS, opener, _answer, model.name)
    return pl.concat(rows.drop("picture") for rows in found)


def _each_plant(
    job: Job,
    opened: pl.DataFrame,
    kind: str,
    schema: pl.Schema,
    model: Callable[[], Model],
    work: Callable[[Model, tuple[Row, Frame]], Row],
    model_name: str | None = None,
) -> Iterator[pl.DataFrame]:
    """The cached rows of `opened`. Those that are due are made first, by `work`."""
    yield schema.to_frame()
    for plant_id, rows in job.plants(opened):
        cache = PlantCache(job.store.cache(kind, plant_id), schema)
        is_rerun = plant_id in job.plan.settings.rerun
        due = rows if is_rerun else rows.join(cache.rows, on=["image_id", "key"], how="anti")
        try:
            if due.height:
                snapshots = snapshots_of(job.store, job.plan.export, due)
                frames = (pair for own in snapshots for pair in own)
                threads = model().threads_to_feed(job.threads)
                for row in map_ahead(functools.partial(work, model()), frames, threads):
                    cache.add([row])
                    job.count(1, model_name)
        finally:
            cache.save()
        job.relies_on("file", [cache.path])
        yield cache.rows.join(rows, on=["image_id", "key"], how="semi")


def _opener(job: Job, sha256: str, card: ModelCard) -> Callable[[], Model]:
    """A model is loaded only if an image is due. Its card is the plan's, since the store's copy
    of another tool's model has no file of names beside it."""
    job.relies_on("spared", [job.store.model(sha256)])

    @functools.cache
    def model() -> Model:
        opened = open_model(job.store.model(sha256), job.plan.settings.device, card=card)
        job.tally.device = opened.device
        return replace(opened, card=card)

    return model


def _detect(model: Model, image: tuple[Row, Frame]) -> Row:
    row, frame = image
    boxes = detect(model, frame)
    corners_px = dict(zip(CORNERS, boxes.corners_px.T.tolist(), strict=True))
    return row | corners_px | {"score": boxes.scores.tolist(), "class": boxes.classes.tolist()}


def _answer(model: Model, image: tuple[Row, Frame]) -> Row:
    row, frame = image
    found = raw_answer(model, frame)
    return row | {"values": found.values.ravel().tolist(), "picture": packed(found.picture)}
