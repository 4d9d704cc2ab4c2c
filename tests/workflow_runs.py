"""Running the workflow: through Snakemake as a user does, or its jobs in this process."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from anthesis.bundled import PROJECT
from anthesis.planning.commit import commit
from anthesis.planning.planner import make_plan
from anthesis.planning.shards import Machine
from anthesis.settings.reading import parse_settings
from anthesis.steps.job import run_job
from anthesis.store.marker import read_marker
from anthesis.store.paths import Store
from anthesis.store.tally import read_tallies

BIN = Path(sys.executable).parent
ENVIRONMENT = os.environ | {"PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}"}


def require_programs(*names):
    absent = ", ".join(name for name in names if not shutil.which(name))
    if absent:
        is_required = os.environ.get("ANTHESIS_REQUIRE_PROGRAMS")
        (pytest.fail if is_required else pytest.skip)(f"needs {absent}, which is not installed")


def run_command(*words, cwd, check=True, env=ENVIRONMENT):
    """Standard error is folded into `stdout`."""
    done = subprocess.run(
        list(map(str, words)),
        cwd=cwd,
        env=env,
        text=True,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    )
    assert not check or done.returncode == 0, done.stdout
    return done


def workflow_command(*flags, **config):
    pairs = [f"{key}={value}" for key, value in config.items()]
    snakefile = ["--snakefile", PROJECT / "Snakefile"]
    return ["snakemake", *snakefile, *flags, *(["--config", *pairs] if pairs else [])]


def run_workflow(folder, *flags, check=True, **config):
    """`snakemake` in `folder`. Its results are in folder/results."""
    folder.mkdir(parents=True, exist_ok=True)
    return run_command(*workflow_command(*flags, **config), cwd=folder, check=check)


def run_json(folder):
    return json.loads((folder / "results/run.json").read_text())


def plan_run(**config):
    settings = parse_settings(config)
    planned = make_plan(settings, Machine(1, False), read_marker(Store(settings.results)), False)
    commit(planned)
    return planned.plan


def run_task(plan, task):
    run_job(plan.store.results, plan.output(task), 1, plan.store.results / "job.log")


def run_jobs(stop_after=None, **config):
    """The same jobs without Snakemake's start-ups. Returns the work done, by stage and model."""
    plan = plan_run(**config)
    for task in [task for task in plan.tasks if task.run == plan.run][:stop_after]:
        run_task(plan, task)
    work = {}
    for tally in read_tallies(plan.store, plan.run):
        work[tally.stage] = work.get(tally.stage, 0) + tally.images + tally.plants
        for name, images in tally.images_by_model.items():
            work[name] = work.get(name, 0) + images
    return work


def read_tables(results):
    return {path.stem: pl.read_parquet(path) for path in (results / "tables").glob("*.parquet")}


def assert_same_tables(results, expected_results):
    tables, expected = read_tables(results), read_tables(expected_results)
    assert tables.keys() == expected.keys()
    assert "phenotypes" in tables
    for name in expected:
        assert_frame_equal(tables[name], expected[name], check_exact=True)


def fingerprint(folder):
    """Changes if anything under `folder` does."""
    return {path: (path.stat().st_size, path.stat().st_mtime_ns) for path in folder.rglob("*")}
