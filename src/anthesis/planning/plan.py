"""What a run has decided. The main process writes it, and every job reads it."""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from anthesis.genetics.samples import SampleList
from anthesis.inference.card import ModelCard
from anthesis.settings.model import Settings
from anthesis.store.bundle import DamagedError, read_note
from anthesis.store.paths import Store, digest
from anthesis.timeline.catalogue import METRIC_GROWTH_TRAITS, PIXEL_GROWTH_TRAITS, counted_labels
from anthesis.timeline.extra_model import ExtraModel

Stage = Literal["ingest", "infer", "measure", "calibrate", "aggregate", "gather", "publish"]

# Generous, for 29-megapixel files on a busy file system. A job that still runs out of time keeps
# what it finished, and its retry gets more.
_SECONDS_PER_NEW_IMAGE = {"ingest": 1.0, "infer": 0.5, "measure": 0.3, "aggregate": 0.1}
_SECONDS_PER_IMAGE = 0.005
_LONGEST_FIRST_TRY_MINUTES = 240


class Detector(BaseModel):
    labels: list[str]
    threshold: float
    sha256: str | None = None  # none when the boxes come from a table
    input_size_px: int = 0
    card: ModelCard | None = None


class Task(BaseModel):
    stage: Stage
    shard: int
    run: str  # the run that made its output, or will
    needs: list[tuple[Stage, int]]
    recipe: str = ""  # a digest of the code and settings that it depends on
    fingerprint: str = ""  # a digest of the recipe and all its inputs
    n_images: int = 0
    n_new_images: int = 0  # in `infer`, once for each model

    def minutes(self, attempt: int) -> int:
        seconds = self.n_new_images * _SECONDS_PER_NEW_IMAGE.get(self.stage, 0)
        seconds += self.n_images * _SECONDS_PER_IMAGE
        return min(10 + round(seconds / 60), _LONGEST_FIRST_TRY_MINUTES) * attempt

    def memory_mb(self, attempt: int) -> int:
        base_mb = 3000 if self.stage in ("ingest", "infer") else 1500
        return (base_mb + self.n_images // 100) * attempt


class Plan(BaseModel):
    run: str
    settings: Settings
    is_demo: bool
    detector: Detector
    models: list[ExtraModel] = []
    layout: str = ""
    working_size_px: int = 0
    main_view: str = "side"  # the one that plant traits come from
    is_metric: bool = False  # whether all images of that view have a scale
    samples: SampleList | None = None
    revisions: dict[str, str] = {}
    day_bases: list[str] = []
    notices: list[str] = []
    n_images: int = 0
    n_plants: int = 0
    n_shards: int = 1
    threads_per_shard: int = 1
    tasks: list[Task] = []

    @property
    def store(self) -> Store:
        return Store(self.settings.results)

    @property
    def export(self) -> Path:
        assert self.settings.images, "only a run with images has pixels"
        return self.settings.images

    @property
    def growth_traits(self) -> list[str]:
        if not self.settings.images:
            return []
        return list(METRIC_GROWTH_TRAITS if self.is_metric else PIXEL_GROWTH_TRAITS)

    @property
    def labels(self) -> list[str]:
        """Those of every detector, the main one's first."""
        return [*self.detector.labels, *counted_labels(self.models)]

    def cache_kind(self, model: ExtraModel) -> str:
        classes = model.card.label_of_class.items()
        return f"answers_{digest(model.sha256, self.revisions['models'], *classes)}"

    @property
    def boxes_cache_kind(self) -> str:
        detector = self.detector
        classes = detector.card.label_of_class.items() if detector.card else ()
        recipe = detector.sha256, detector.input_size_px, self.revisions["infer"], *classes
        return f"boxes_{digest(*recipe)}"

    def task(self, stage: str, shard: int | str = 0) -> Task:
        return next(t for t in self.tasks if (t.stage, t.shard) == (stage, int(shard)))

    def output(self, task: Task) -> Path:
        return self.store.work / task.run / f"{task.stage}-{task.shard}.zip"

    def inputs(self, task: Task, stage: Stage) -> list[Path]:
        return [self.output(self.task(*need)) for need in task.needs if need[0] == stage]

    def new_images(self, stage: str) -> int:
        return sum(t.n_new_images for t in self.tasks if t.stage == stage and t.run == self.run)


def read_plan(store: Store) -> Plan:
    return Plan.model_validate_json(read_note(store.plan))


def read_previous_plan(store: Store) -> Plan | None:
    """Without one every job runs, and finds its work in the cache."""
    try:
        plan = read_plan(store)
    except (DamagedError, ValidationError, NotADirectoryError):
        return None
    # The results may have been moved since.
    settings = plan.settings.model_copy(update={"results": store.results})
    return plan.model_copy(update={"settings": settings})
