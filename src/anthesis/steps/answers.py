"""Where the answers of the `models` are cached: by plant, and for each model on its own."""

import functools
import io
from collections.abc import Callable

import numpy as np
import polars as pl

from anthesis.arrays import Array
from anthesis.steps.job import Job
from anthesis.store.bundle import DamagedError
from anthesis.store.cache import PlantCache
from anthesis.timeline.extra_model import ExtraModel

ANSWERS = pl.Schema(
    {"image_id": pl.String(), "key": pl.String()}
    | {"values": pl.List(pl.Float64), "picture": pl.Binary()}
)


def table_name(model: ExtraModel) -> str:
    """In the output of `infer`, which leaves the pictures in the cache."""
    return f"answers_{model.name}"


def packed(picture: Array) -> bytes:
    content = io.BytesIO()
    np.savez_compressed(content, picture=picture)
    return content.getvalue()


def answer_reader(job: Job, model: ExtraModel, plant_id: str) -> Callable[[str], list[Array]]:
    """Gives an image's values and picture by its id. The cache is opened when first needed."""

    @functools.cache
    def rows() -> dict[str, tuple[list[float], bytes]]:
        cache = PlantCache(job.store.cache(job.plan.cache_kind(model), plant_id), ANSWERS)
        return {image_id: (values, picture) for image_id, _, values, picture in cache.rows.rows()}

    def read(image_id: str) -> list[Array]:
        if image_id not in rows():
            raise DamagedError(image_id)  # since `infer` ran; the next run repeats that job
        values, picture = rows()[image_id]
        return [np.array(values), np.load(io.BytesIO(picture))["picture"]]

    return read
