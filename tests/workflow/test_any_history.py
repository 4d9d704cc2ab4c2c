"""Whatever happened on earlier nights, the tables are those of a run from scratch."""

import contextlib
import random
import shutil

import pytest
import toy
from workflow_runs import assert_same_tables, run_jobs

from anthesis.planning.prune import prune
from anthesis.steps.job import Job
from anthesis.store.paths import Store

PLANTS = ("007", "A", "B", "C")


class Killed(BaseException):
    pass


def add_or_replace(chamber, rng, config):
    angles = rng.sample((0, 90, 180, 270), rng.randint(1, 4))
    redness = rng.choice((0.55, 0.8))
    chamber.shoot(rng.choice(PLANTS), rng.randrange(6), rng.randrange(4), angles, redness)


def delete(chamber, rng, config):
    for path in rng.sample(sorted(chamber.export.rglob("*.png")), 2):
        path.unlink()


def cut_short(chamber, rng, config):
    path = rng.choice(sorted(chamber.export.rglob("*.png")))
    path.write_bytes(path.read_bytes()[:60])


def change_a_setting(chamber, rng, config):
    other_model = toy.write_model(chamber.folder / "other.onnx", threshold=0.7)
    choices = {
        "shards": (1, 2, 3),
        "detect": ({}, {"threshold": 0.6}),
        "model": (chamber.model, other_model),
        "mm_per_px": (None, 2),
    }
    key = rng.choice(list(choices))
    config[key] = rng.choice(choices[key])


def reset_a_plant(chamber, rng, config):
    run_jobs(**config, rerun=rng.choice(sorted(chamber.export.glob("*/*/*"))).parts[-3])


def lose_part_of_the_store(chamber, rng, config):
    lost = rng.choice(("work", "cache", "ledgers", "images.zarr", "masks.zarr"))
    shutil.rmtree(chamber.results / "store" / lost, ignore_errors=True)


def kill(chamber, rng, config):
    """Somewhere inside a job, with no chance to save anything."""
    calls_left, count = rng.randrange(25), Job.count

    def count_or_die(job, *work):
        nonlocal calls_left
        if (calls_left := calls_left - 1) < 0:
            patch.setattr("anthesis.store.cache.write_bundle", lambda *_: None)
            raise Killed
        count(job, *work)

    with pytest.MonkeyPatch.context() as patch, contextlib.suppress(Killed):
        patch.setattr(Job, "count", count_or_die)
        run_jobs(rng.choice((None, 2, 5)), **config)


def night(chamber, rng, config):
    run_jobs(**config)


CHANGES = (
    add_or_replace,
    add_or_replace,
    delete,
    cut_short,
    change_a_setting,
    lose_part_of_the_store,
)


@pytest.mark.parametrize("seed", range(6))
def test_tables_equal_a_run_from_scratch(chamber, seed):
    rng, config = random.Random(seed), chamber.config
    for _ in range(5):
        for change in rng.choices(CHANGES, k=3):
            change(chamber, rng, config)
        rng.choice((night, night, kill, kill, reset_a_plant))(chamber, rng, config)
    run_jobs(**config)
    prune(Store(chamber.results), archived=True)
    run_jobs(**config)
    run_jobs(**config | {"results": chamber.folder / "scratch", "shards": 1})
    assert_same_tables(chamber.results, chamber.folder / "scratch")
