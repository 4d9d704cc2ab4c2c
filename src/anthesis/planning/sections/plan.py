"""What a run on root sections has decided, and where its files lie."""

from pathlib import Path
from typing import Any

import polars as pl
from pydantic import BaseModel

from anthesis.bundled import PACKAGE
from anthesis.planning.plan import Task
from anthesis.settings.model import Settings
from anthesis.store.bundle import read_note
from anthesis.store.cache import PlantCache
from anthesis.store.paths import Store, digest
from anthesis.tables.boxes_table import CORNERS

FILE = ["path", "size", "mtime_ns"]  # while these hold, a file is not read again
FOUND = pl.Schema(
    {"path": pl.String(), "size": pl.Int64(), "mtime_ns": pl.Int64(), "recipe": pl.String()}
    | {"content_hash": pl.String(), "problem": pl.String(), "is_root_cut": pl.Boolean()}
    | {"image_width": pl.Int64(), "image_height": pl.Int64(), "class": pl.List(pl.Int64)}
    | dict.fromkeys([*CORNERS, "score"], pl.List(pl.Float64))
)


class SectionStore(Store):
    @property
    def plan(self) -> Path:
        return self.root / "sections.zip"

    @property
    def drawn(self) -> Path:
        return self.caches / "overlays"

    @property
    def overlays(self) -> Path:
        return self.results / "overlays"

    def overlay(self, content_hash: str, recipe: str) -> Path:
        return self.drawn / f"{digest(content_hash, recipe)}.jpg"

    def found(self, run: str, shard: int) -> PlantCache:
        """No output of a job, since Snakemake would delete that before a retry."""
        return PlantCache(self.work / run / f"found-{shard}.zip", FOUND)

    def found_since_plan(self) -> list[pl.DataFrame]:
        return [PlantCache(path, FOUND).rows for path in sorted(self.work.glob("*/found-*.zip"))]


class SectionPlan(BaseModel):
    run: str
    settings: Settings
    model_sha256: dict[str, str | None]
    recipe: str  # a digest of the models and of the code that runs them
    n_images: int
    pending_by_shard: list[int]
    threads: int
    notices: list[str]

    @property
    def store(self) -> SectionStore:
        return SectionStore(self.settings.results)

    @property
    def places(self) -> dict[str, str]:
        return {"results": str(self.store.results), "package": str(PACKAGE.parent)}

    @property
    def needs_gpu(self) -> bool:
        return self.settings.device == "cuda"

    def output(self, step: str, shard: int | str = "{shard}") -> str:
        return f"{self.store.work}/{self.run}/{step}-{shard}.json"

    def log(self, step: str, shard: int | str = "{shard}") -> str:
        return f"{self.store.logs}/{self.run}/{step}-{shard}.log"

    @property
    def found_outputs(self) -> list[str]:
        return [self.output("find", shard) for shard in range(len(self.pending_by_shard))]

    def memory_mb(self, wildcards: Any, attempt: int) -> int:
        return self._cost(wildcards).memory_mb(attempt)

    def minutes(self, wildcards: Any, attempt: int) -> int:
        return self._cost(wildcards).minutes(attempt)

    def _cost(self, wildcards: Any) -> Task:
        """Decoding is the larger part of the work."""
        pending = self.pending_by_shard[int(wildcards.shard)]
        return Task(stage="ingest", shard=0, run=self.run, needs=[], n_new_images=pending)


def read_section_plan(store: SectionStore) -> SectionPlan:
    return SectionPlan.model_validate_json(read_note(store.plan))
