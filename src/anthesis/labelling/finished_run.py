"""What proposing needs of a run: its views, its boxes down to the lowest score, and its pixels."""

import contextlib
import io
from dataclasses import dataclass
from pathlib import Path

import cv2
import polars as pl
from PIL import ExifTags, Image

from anthesis.arrays import Array
from anthesis.errors import UserError
from anthesis.layouts.scan import source_path
from anthesis.limits import MAX_IMAGE_PIXELS
from anthesis.planning.plan import Plan, read_previous_plan
from anthesis.results import Results, open_results
from anthesis.store.bundle import DamagedError, stack_tables, verify
from anthesis.store.cache import Row
from anthesis.store.decode import UnreadableImageError, decode, read_source
from anthesis.store.ledger import content_hash
from anthesis.store.paths import Store
from anthesis.tables.boxes_table import CORNERS


@dataclass(frozen=True)
class Picture:
    content: bytes
    suffix: str
    is_source: bool  # or else the working copy


@dataclass(frozen=True)
class FinishedRun:
    results: Results
    export: Path
    labels: list[str]
    views: pl.DataFrame
    boxes: pl.DataFrame  # corners as shares of the image, with the threshold of each box

    @property
    def onsets(self) -> pl.DataFrame:
        firsts = [f"first_{label}" for label in self.labels]
        return self.results.table("events").filter(pl.col("event").is_in(firsts))

    def picture(self, view: Row) -> Picture:
        """Upright and in 8 bits, since labelling tools differ in what they make of other files."""
        with contextlib.suppress(UnreadableImageError):
            content = read_source(source_path(self.export, view["path"], view["os_path"]))
            if content_hash(content) == view["content_hash"]:
                if _is_upright_jpeg(content):
                    return Picture(content, ".jpg", True)
                return Picture(_png(decode(content, MAX_IMAGE_PIXELS).rgb), ".png", True)
        return Picture(_png(self.results.image(view["image_id"])), ".png", False)


def read_finished_run(folder: Path) -> FinishedRun:
    results = open_results(folder)
    plan = read_previous_plan(Store(folder))
    if plan and not plan.settings.images:
        raise UserError(
            f"The run in {folder} had boxes but no images, so there is nothing to label. Set "
            "`images`, and run `snakemake`."
        )
    try:
        if plan is None:
            raise DamagedError(folder)
        verify(plan.output(plan.task("publish")))
        opened = _stage_table(plan, "ingest", "opened")
        # Supplied boxes are known only from the threshold up.
        boxes = _stage_table(plan, "infer" if plan.detector.sha256 else "measure", "boxes")
    except DamagedError:
        raise UserError(
            f"The last run in {folder} has not finished. Run `snakemake` to the end, then propose."
        ) from None
    views = results.table("views").select(
        "image_id", "plant_id", "day", "view", "angle", "plant_found"
    )
    files = opened.select("image_id", "path", "os_path", "content_hash", "width", "height")
    views = views.join(files, on="image_id")
    boxes = boxes.filter(pl.col("label").is_in(plan.detector.labels)).join(views, on="image_id")
    boxes = boxes.with_columns(
        (pl.col("x_min", "x_max") / pl.col("width")).clip(0, 1),
        (pl.col("y_min", "y_max") / pl.col("height")).clip(0, 1),
        threshold=plan.detector.threshold,
    ).select("image_id", "label", "score", "threshold", *CORNERS)
    return FinishedRun(results, plan.export, plan.detector.labels, views, boxes)


def _stage_table(plan: Plan, stage: str, name: str) -> pl.DataFrame:
    return stack_tables([plan.output(task) for task in plan.tasks if task.stage == stage], name)


def _is_upright_jpeg(content: bytes) -> bool:
    if not content.startswith(b"\xff\xd8"):
        return False
    header = Image.open(io.BytesIO(content))
    return header.mode != "CMYK" and header.getexif().get(ExifTags.Base.Orientation, 1) == 1


def _png(rgb: Array) -> bytes:
    return cv2.imencode(".png", cv2.cvtColor(rgb, cv2.COLOR_RGB2BGR))[1].tobytes()
