"""Describes the run to the report, and places the report's files."""

import contextlib
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

import polars as pl

from anthesis.layouts.days import DAY_BASES
from anthesis.planning.latest_run import LATEST_RUN, note_latest_run
from anthesis.planning.summary import News, versions
from anthesis.report.pages import report_files
from anthesis.report.run import Run, Tables
from anthesis.settings.cameras import MaskRule
from anthesis.steps.genotype_values import plant_days
from anthesis.steps.job import Job

_FLAG_KEY = ["flag", "plant_id", "day", "image_id"]


def report(job: Job, tables: Tables, news: News) -> Iterator[tuple[Path, bytes]]:
    """Call it while last night's tables are still in place."""
    plan, detector = job.plan, job.plan.detector
    run = Run(
        name=plan.run,
        started=datetime.strptime(plan.run.partition("_")[0], "%Y%m%dT%H%M%S"),
        labels=plan.labels,
        day_meaning="; ".join(DAY_BASES[basis] for basis in plan.day_bases),
        is_demo=plan.is_demo,
        has_pixels=plan.settings.images is not None,
        growth_traits=plan.growth_traits,
        models=plan.models,
        threshold=detector.threshold,
        model_sha256=detector.sha256,
        is_starter_model=plan.settings.model is None,
        input_size_px=detector.input_size_px,
        working_size_px=plan.working_size_px,
        mask_methods=_mask_methods(job),
        versions=versions(),
        notices=plan.notices,
        new_images=news.new_images,
        new_flags=_count_new_flags(tables["quality"], job.store.tables / "quality.parquet"),
        newly_flowered=news.newly_flowered,
    )
    # The page asks for it, and the main process may be killed before it writes it.
    if not (job.store.report / LATEST_RUN).exists():
        note_latest_run(job.store.report, run.name, run.started, has_failed=False)
    for name, content in report_files(tables, plant_days(tables, plan), run):
        yield job.store.report / name, content


def _mask_methods(job: Job) -> list[str]:
    by_model = (model.runs_on() for model in job.plan.models if model.gives_plant_mask)
    images = job.planned("images", whole=True).drop_nulls("shard")
    rules = images.select("mask_rule", by_model=pl.any_horizontal(False, *by_model)).unique()
    return sorted(
        {
            "model" if own else MaskRule.model_validate_json(rule).method
            for rule, own in rules.rows()
        }
    )


def _count_new_flags(quality: pl.DataFrame, published: Path) -> int:
    with contextlib.suppress(OSError, pl.exceptions.PolarsError):
        earlier = pl.read_parquet(published, columns=_FLAG_KEY, glob=False)
        quality = quality.join(earlier, on=_FLAG_KEY, how="anti", nulls_equal=True)
    return quality.height
