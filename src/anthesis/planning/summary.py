"""What a run says of itself: progress, run.json and its last lines."""

import json
import sys
import time
from collections import Counter
from datetime import datetime
from importlib.metadata import distributions
from typing import Any

from pydantic import BaseModel

from anthesis import __version__
from anthesis.files import write_whole
from anthesis.layouts.notices import counted
from anthesis.planning.latest_run import note_latest_run
from anthesis.planning.plan import Plan
from anthesis.progress import SECONDS_BETWEEN_LINES, progress_line
from anthesis.store.bundle import DamagedError, read_note
from anthesis.store.marker import FORMAT_VERSION
from anthesis.store.tally import Tally, read_tallies

_LIBRARIES = (
    *("snakemake", "snakemake-executor-plugin-slurm", "onnxruntime", "onnxruntime-gpu"),
    *("opencv-python-headless", "opencv-python", "imagecodecs", "numpy", "polars", "scipy", "zarr"),
)
_NAMES_SHOWN = 5


class News(BaseModel):
    """The published tables against those that they replaced."""

    new_images: int = 0
    newly_flowered: list[str] = []
    n_plants: int
    n_flowered: int
    statuses: dict[str, int]
    flags: dict[str, int] = {}


def say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def pending_line(plan: Plan) -> str:
    work = [f"{counted(plan.new_images('ingest'), 'image')} pending"]
    to_detect = plan.new_images("infer")
    if plan.models and to_detect:
        work.append(f"up to {counted(to_detect, 'run')} of a model on an image")
    elif to_detect > plan.new_images("ingest"):
        work.append(f"up to {to_detect:,} to detect again")
    return f"anthesis: {counted(plan.n_images, 'image')} seen ({plan.layout}), {', '.join(work)}."


def show_progress(plan: Plan) -> None:
    """Runs until the process ends."""
    totals = {stage: plan.new_images(stage) for stage in ("ingest", "infer", "measure")}
    shown: Counter[str] = Counter()
    while True:
        time.sleep(SECONDS_BETWEEN_LINES)
        tallies = list(read_tallies(plan.store, plan.run))
        for stage, total in (totals | {"aggregate": plan.n_plants}).items():
            own = [tally for tally in tallies if tally.stage == stage]
            unit = "images" if stage in totals else "plants"
            done = sum(t.images_and_answers if stage in totals else t.plants for t in own)
            if shown[stage] < done < total:
                shown[stage] = done
                # Jobs beyond the cores wait their turn, so it is the clock that counts.
                elapsed_s = time.time() - min(tally.started_s for tally in own)
                say(progress_line(stage, done, total, unit, elapsed_s))


def finish(plan: Plan, started: datetime, planning_s: float) -> None:
    tallies = list(read_tallies(plan.store, plan.run))
    last = plan.task("publish")
    try:
        news = News.model_validate_json(read_note(plan.output(last)))
    except DamagedError:
        news = None
    if news and last.run != plan.run:
        news = news.model_copy(update={"new_images": 0, "newly_flowered": []})
    record = _record(plan, tallies, news, started, planning_s)
    lines = _success_lines(plan, news, record) if news else _failure_lines(plan, tallies)
    lines += [f"Warning: {warning}" for warning in record["warnings"]]
    has_failed = news is None or any(t.warning for t in tallies if t.stage == "publish")
    try:
        write_whole(plan.store.results / "run.json", json.dumps(record, indent=2).encode())
        if plan.store.report.is_dir():
            note_latest_run(plan.store.report, plan.run, started, has_failed)
    except OSError as error:
        lines.append(f"run.json could not be written: {error.strerror}.")
    say("\n".join(["", *(f"Note: {notice}" for notice in plan.notices), *lines]))


def versions() -> dict[str, str]:
    found = {name: own.version for name in _LIBRARIES for own in distributions(name=name)}
    return {
        "anthesis": __version__,
        "python": sys.version.split()[0],
        **dict(sorted(found.items())),
    }


def _record(
    plan: Plan, tallies: list[Tally], news: News | None, started: datetime, planning_s: float
) -> dict[str, Any]:
    seconds = {"plan": planning_s} | {str(task.stage): 0.0 for task in plan.tasks}
    images: Counter[str] = Counter()
    for tally in tallies:
        seconds[tally.stage] += tally.seconds
        images[tally.stage] += tally.images
    jobs = {stage: own for stage in seconds if (own := [t for t in tallies if t.stage == stage])}
    return {
        "status": "finished" if news else "failed",
        "started": started.astimezone().isoformat(timespec="seconds"),
        "wall_seconds": round((datetime.now() - started).total_seconds(), 1),
        "images_seen": plan.n_images,
        "images_decoded": images["ingest"],
        "images_detected": images["infer"],
        "images_measured": images["measure"],
        "images_by_model": {
            model.name: sum(tally.images_by_model.get(model.name, 0) for tally in tallies)
            for model in plan.models
        },
        "plants_aggregated": sum(tally.plants for tally in tallies),
        "jobs": len(tallies),
        "seconds": {name: round(s, 2) for name, s in seconds.items()},
        "cpu_seconds": {s: round(sum(t.cpu_seconds for t in own), 2) for s, own in jobs.items()},
        "peak_memory_mb": {s: round(max(t.peak_memory_mb for t in own)) for s, own in jobs.items()},
        "devices": sorted({tally.device for tally in tallies if tally.device}),
        "news": news and news.model_dump(),
        "notices": plan.notices,
        "warnings": sorted({tally.warning for tally in tallies if tally.warning}),
        "simulated": plan.is_demo,
        "layout": plan.layout,
        "model_sha256": plan.detector.sha256,
        "threshold": plan.detector.threshold,
        "models": [model.provenance() for model in plan.models],
        "format_version": FORMAT_VERSION,
        "versions": versions(),
        "settings": plan.settings.model_dump(mode="json"),
    }


def _success_lines(plan: Plan, news: News, record: dict[str, Any]) -> list[str]:
    label, names = plan.detector.labels[0], news.newly_flowered
    new = f"{counted(news.new_images, 'image')}"
    new += f" ({record['images_decoded']:,} decoded, {record['images_detected']:,} detected"
    new += "".join(f", {n:,} by {name}" for name, n in record["images_by_model"].items()) + ")"
    if names:
        more = ", ..." if len(names) > _NAMES_SHOWN else ""
        new += f"; first {label} on {counted(len(names), 'plant')}"
        new += f" ({', '.join(names[:_NAMES_SHOWN])}{more})"
    statuses = ", ".join(f"{n:,} {status}" for status, n in news.statuses.items())
    flags = ", ".join(f"{n:,} {flag}" for flag, n in news.flags.items())
    return [
        f"anthesis finished{' the demo, whose images are simulated' if plan.is_demo else ''}.",
        f"  New:     {new}",
        f"  Plants:  {news.n_plants:,}, of which {news.n_flowered:,} have had a first {label}",
        f"  Images:  {statuses}",
        f"  Flagged: {flags or 'nothing'}",
        f"  Tables:  {plan.store.tables}",
        f"  Report:  {plan.store.report / 'index.html'}",
    ]


def _failure_lines(plan: Plan, tallies: list[Tally]) -> list[str]:
    unfinished = {(t.stage, t.shard) for t in plan.tasks if not plan.output(t).exists()}
    errors = {t.error for t in tallies if t.error and (t.stage, t.shard) in unfinished}
    return [
        "anthesis did not finish. The tables are as they were, and finished work is kept: "
        "the same command goes on from here.",
        *(f"  {error}" for error in sorted(errors)),
        f"  Logs: {plan.store.logs / plan.run}",
    ]
