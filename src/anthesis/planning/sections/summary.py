"""What a run on root sections says of itself: its first line, run.json and its last lines."""

import json
from datetime import datetime
from pathlib import Path

from anthesis.files import write_whole
from anthesis.layouts.notices import counted
from anthesis.planning.sections.plan import SectionPlan
from anthesis.planning.summary import say, versions
from anthesis.store.marker import FORMAT_VERSION
from anthesis.store.tally import read_tallies


def announce(plan: SectionPlan) -> None:
    pending = counted(sum(plan.pending_by_shard), "image")
    say(f"anthesis: {counted(plan.n_images, 'image')} of root sections seen, {pending} pending.")


def finish(plan: SectionPlan, started: datetime, planning_s: float) -> None:
    store, published = plan.store, Path(plan.output("publish", 0))
    tallies = list(read_tallies(store, plan.run))
    statuses = json.loads(published.read_bytes()) if published.exists() else None
    n_new = sum(tally.images for tally in tallies)
    seconds = {
        step: sum(tally.seconds for tally in tallies if tally.stage == step)
        for step in ("find", "publish")
    }
    record = {
        "target": "root_anatomy",
        "status": "finished" if statuses else "failed",
        "started": started.astimezone().isoformat(timespec="seconds"),
        "wall_seconds": round((datetime.now() - started).total_seconds(), 1),
        "images_seen": plan.n_images,
        "images_decoded": n_new,
        "images_detected": n_new,
        "statuses": statuses,
        "seconds": {name: round(s, 2) for name, s in ({"plan": planning_s} | seconds).items()},
        "devices": sorted({tally.device for tally in tallies if tally.device}),
        "notices": plan.notices,
        "model_sha256": plan.model_sha256,
        "format_version": FORMAT_VERSION,
        "versions": versions(),
        "settings": plan.settings.model_dump(mode="json"),
    }
    if statuses:
        lines = [
            "anthesis finished the root sections.",
            f"  New:      {counted(n_new, 'image')}",
            f"  Sections: {', '.join(f'{n:,} {status}' for status, n in statuses.items())}",
            f"  Table:    {store.results / 'csv/root_sections.csv'}",
            f"  Report:   {store.report / 'index.html'}",
        ]
    else:
        lines = [
            "anthesis did not finish. The same command goes on from here.",
            *sorted({f"  {tally.error}" for tally in tallies if tally.error}),
            f"  Logs: {store.logs / plan.run}",
        ]
    try:
        write_whole(store.results / "run.json", json.dumps(record, indent=2).encode())
    except OSError as error:
        lines.append(f"run.json could not be written: {error.strerror}.")
    say("\n".join(["", *(f"Note: {notice}" for notice in plan.notices), *lines]))
