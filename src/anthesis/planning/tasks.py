"""The run's jobs. One whose inputs are unchanged, and whose files are intact, keeps its output.

Any other gets a new output name, so Snakemake needs no memory of its own to know what to do.
"""

from collections.abc import Iterable, Mapping

import polars as pl

from anthesis.planning.plan import Plan, Stage, Task
from anthesis.store.bundle import KEPT_TABLE, DamagedError, read_table, verify
from anthesis.store.paths import digest
from anthesis.store.stamps import are_unchanged
from anthesis.tables.frames import frame_digest
from anthesis.tables.source import SOURCE

Needs = list[tuple[Stage, int]]
_PLACE = [
    *("plant_id", "day", "snapshot", "date", "view", "angle", "setting"),
    *("scale_x", "scale_y", "excluded"),
]


def plan_tasks(plan: Plan, tables: Mapping[str, pl.DataFrame], previous: Plan | None) -> list[Task]:
    """`tables` are the plan's, whose images have a `shard` if they are to be analysed."""
    tasks = _Tasks(plan, previous)
    settings, detector, revisions = plan.settings, plan.detector, plan.revisions
    images, package = tables["images"], revisions["package"]
    shards = [images.filter(shard=shard) for shard in range(plan.n_shards)]
    for shard, own in enumerate(shards):
        rerun = own["plant_id"].is_in(settings.rerun).any()
        needs: Needs = []
        if settings.images:
            recipe = digest(revisions["ingest"], plan.working_size_px)
            inputs = [package, frame_digest(own.select(*SOURCE, "status"))]
            is_due = bool(rerun or own["is_pending"].any())
            needs += tasks.add("ingest", shard, own, recipe, inputs, [], is_due)
        if detector.sha256 or plan.models:
            needs += tasks.add_inference(shard, own, needs)
        recipe = digest(revisions["measure"], detector, plan.models, settings.cameras.masks)
        inputs = [package, frame_digest(own.select("path", "view", "mask_rule"))]
        inputs.append(frame_digest(tables["boxes"].filter(shard=shard)))
        tasks.add("measure", shard, own, recipe, inputs, needs)

    measured = tasks.of_stage("measure")
    inputs = [frame_digest(images.select("path", "shard", *_PLACE))]
    recipe = digest(package, settings.cameras)
    calibrated = tasks.add("calibrate", 0, images, recipe, inputs, measured)
    inputs = [frame_digest(tables[name]) for name in ("watering", "corrections")]
    for shard, own in enumerate(shards):
        needs = [("measure", shard), *calibrated]
        tasks.add("aggregate", shard, own, recipe, inputs, needs, bool(settings.rerun))

    recipe = digest(package, settings.provenance(), plan.notices, plan.samples, plan.layout)
    inputs = [frame_digest(tables["sheet"]), frame_digest(images.drop("is_pending"))]
    needs = [*measured, *calibrated, *tasks.of_stage("aggregate")]
    gathered = tasks.add("gather", 0, images, recipe, inputs, needs)
    tasks.add("publish", 0, images, recipe, [], gathered)
    return list(tasks.planned.values())


class _Tasks:
    def __init__(self, plan: Plan, previous: Plan | None) -> None:
        self.planned: dict[tuple[Stage, int], Task] = {}
        self._plan = plan
        self._earlier = {(t.stage, t.shard): t for t in previous.tasks} if previous else {}

    def of_stage(self, stage: Stage) -> Needs:
        return [name for name in self.planned if name[0] == stage]

    def add(
        self,
        stage: Stage,
        shard: int,
        images: pl.DataFrame,
        recipe: str,
        inputs: Iterable[str],
        needs: Needs,
        is_due: bool = False,
    ) -> Needs:
        upstream = [(*name, self.planned[name].run) for name in needs]
        task = Task(
            stage=stage,
            shard=shard,
            run=self._plan.run,
            recipe=recipe,
            fingerprint=digest(recipe, *inputs, *upstream),
            needs=needs,
            n_images=images.height,
            n_new_images=images.height,
        )
        if stage == "ingest" or self._has_caught_up(stage, recipe):
            task.n_new_images = int(images["is_pending"].sum())
        earlier = self._earlier.get((stage, shard))
        is_same = earlier is not None and earlier.fingerprint == task.fingerprint
        self.planned[stage, shard] = (
            earlier if earlier and is_same and not is_due and self._is_intact(earlier) else task
        )
        return [(stage, shard)]

    def add_inference(self, shard: int, images: pl.DataFrame, needs: Needs) -> Needs:
        """Its recipe has a part for each model, since each has a cache of its own."""
        plan, detector = self._plan, self._plan.detector
        parts = {
            digest(plan.cache_kind(m), m.views): images.filter(m.runs_on()) for m in plan.models
        }
        if detector.sha256:
            parts[plan.boxes_cache_kind] = images
        names = [*detector.labels, *(model.name for model in plan.models)]
        added = self.add("infer", shard, images, " ".join(parts), names, needs)
        if (task := self.planned["infer", shard]).run == plan.run:
            task.n_new_images = sum(
                int(own["is_pending"].sum()) if self._has_caught_up("infer", part) else own.height
                for part, own in parts.items()
            )
        return added

    def _has_caught_up(self, stage: Stage, recipe: str) -> bool:
        """Whether the last run left this stage's cache full, so that only new images cost time."""
        earlier = [task for task in self._earlier.values() if task.stage == stage]
        done = (recipe in task.recipe and self._plan.output(task).exists() for task in earlier)
        return bool(earlier) and all(done)

    def _is_intact(self, task: Task) -> bool:
        try:
            verify(self._plan.output(task))
            kept = read_table(self._plan.output(task), KEPT_TABLE)
        except DamagedError:
            return False
        return are_unchanged(self._plan.store.results, kept)
