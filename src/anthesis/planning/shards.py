"""Shares the plants out among jobs."""

from dataclasses import dataclass

import polars as pl

from anthesis.planning.plan import Plan
from anthesis.tables.source import IS_ANALYSED

_CLUSTER_SHARDS = 8
_CLUSTER_THREADS = 2
_MOST_LOCAL_SHARDS = 16
_MOST_THREADS = 4  # each holds a decoded frame


@dataclass(frozen=True)
class Machine:
    cores: int
    is_cluster: bool


def with_shards(
    images: pl.DataFrame, plan: Plan, machine: Machine, previous: Plan | None
) -> pl.DataFrame:
    """Adds `shard`, and sets the plan's numbers of shards and threads.

    Plants are dealt out in turn, so that shards are even. Work is cached whatever its shard.
    """
    plants = images.select(pl.col("plant_id").filter(IS_ANALYSED).unique().sort()).to_series()
    wanted = _CLUSTER_SHARDS if machine.is_cluster else min(machine.cores, _MOST_LOCAL_SHARDS)
    if previous and _has_little_to_do(images, plan, previous):
        wanted = previous.n_shards  # so that another machine alone gives no job any work
    plan.n_plants = len(plants)
    plan.n_shards = min(plan.settings.shards or wanted, len(plants))
    n_busy = min(len(plan.settings.rerun) or plan.n_shards, plan.n_shards)
    spare_cores = _CLUSTER_THREADS if machine.is_cluster else machine.cores // n_busy
    plan.threads_per_shard = min(max(spare_cores, 1), _MOST_THREADS)
    shards = pl.int_range(len(plants), eager=True) % plan.n_shards
    shard = pl.col("plant_id").replace_strict(plants, shards, default=None)
    return images.with_columns(shard=pl.when(IS_ANALYSED).then(shard))


def _has_little_to_do(images: pl.DataFrame, plan: Plan, previous: Plan) -> bool:
    has_finished = previous.output(previous.task("publish")).exists()
    parts = ("detector", "models", "revisions")
    is_same_method = all(getattr(previous, part) == getattr(plan, part) for part in parts)
    has_new_images = images["is_pending"].any() and not plan.settings.rerun
    return has_finished and is_same_method and not has_new_images
