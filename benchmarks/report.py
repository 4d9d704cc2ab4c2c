"""Prints the figures of the report in docs/report.md and docs/speed.md, or remakes its screenshot.

PYTHONPATH=tests python -m benchmarks.report {greenhouse,night,flags RESULTS,screenshot RESULTS}
"""

import io
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any
from unittest.mock import patch

import polars as pl
from PIL import Image
from report.browser import chromium
from report.greenhouse import RUN, greenhouse_tables
from workflow_runs import read_tables, run_jobs

from anthesis.bundled import PROJECT
from anthesis.files import write_whole
from anthesis.planning.latest_run import note_latest_run
from anthesis.quality.table import flag_counts, quality_table
from anthesis.report.pages import report_files
from anthesis.report.site import plant_page
from anthesis.simulate.experiment import SimulatedExperiment
from anthesis.steps import aggregate, gather, publish

_SORT_AND_SEARCH = """() => {
    document.querySelector("#table th button").click();
    search.value = "P067";
    search.oninput();
    return document.querySelectorAll("#table tbody tr").length;
}"""
_SHOT_WIDTH_PX = 1200


def greenhouse() -> None:
    tables = greenhouse_tables(n_plants=672, n_days=60, n_views=10)
    print(f"{tables['views'].height:,} images, {tables['detections'].height:,} boxes")
    started = time.process_time()
    quality = quality_table(tables, RUN.labels)
    print(f"flags: {time.process_time() - started:.1f} CPU s, {quality.height} raised")
    with tempfile.TemporaryDirectory() as name:
        folder, started = Path(name), time.process_time()
        for path, content in report_files(tables, tables["trajectories"], RUN):
            write_whole(folder / path, content)
        print(f"pages: {time.process_time() - started:.1f} CPU s")
        note_latest_run(folder, RUN.name, RUN.started, has_failed=False)
        with chromium() as browser:
            session = browser.page.context.new_cdp_session(browser.page)
            session.send("Performance.enable")
            for path in (folder / "index.html", folder / plant_page("P0000")):
                started = time.perf_counter()
                with browser.visit(path) as page:
                    if path.name == "index.html":
                        assert page.evaluate(_SORT_AND_SEARCH) == 2
                    page.evaluate("new Promise(requestAnimationFrame)")
                    print(f"{path.name}: {path.stat().st_size / 1e6:.2f} MB, ", end="")
                    print(f"usable after {time.perf_counter() - started:.2f} s, ", end="")
                    metrics = session.send("Performance.getMetrics")["metrics"]
                    cpu_s = next(m["value"] for m in metrics if m["name"] == "ProcessTime")
                    print(f"{cpu_s:.2f} CPU s in the tab so far")


def night() -> None:
    """The jobs run in one process, so Snakemake's start-ups do not flatter the share."""
    experiment = SimulatedExperiment(n_genotypes=2, n_replicates=2, days=range(28, 31))
    spent: list[float] = []

    def timed(work: Callable[..., Any]) -> Callable[..., Any]:
        def run(*arguments: Any) -> Any:
            started = time.process_time()
            result = work(*arguments)
            spent.append(time.process_time() - started)
            return result

        return run

    report = publish.report
    with (
        tempfile.TemporaryDirectory() as name,
        patch.object(aggregate, "draw_pictures", timed(aggregate.draw_pictures)),
        patch.object(gather, "quality_table", timed(gather.quality_table)),
        patch.object(publish, "report", timed(lambda *arguments: list(report(*arguments)))),
    ):
        export, results = Path(name, "export"), Path(name, "results")
        experiment.sheet().write_csv(sheet := Path(name, "plants.csv"))
        for days in (experiment.days[:-1], experiment.days[-1:]):
            for pot in experiment.pots():
                experiment.photograph(export, pot, days)
            earlier, started = _files(results), time.process_time()
            spent.clear()
            work = run_jobs(images=export, plants=sheet, results=results)
            total_s = time.process_time() - started
        print(f"a night of {work['ingest']} images: {total_s:.2f} CPU s, of which")
        print("pictures {:.2f}, flags {:.2f}, pages {:.2f}".format(*spent))
        print(f"the report adds {sum(spent) / (total_s - sum(spent)):.1%}")
        added = [path.parts[0] for path in _files(results) - earlier if "work" not in path.parts]
        print(f"new files: {added.count('report')} in the report, {added.count('store')} stored")


def _files(folder: Path) -> set[Path]:
    return {path.relative_to(folder) for path in folder.rglob("*") if path.is_file()}


def flags(results: str) -> None:
    tables = read_tables(Path(results))
    print(f"{tables['views'].height:,} images:", flag_counts(quality_table(tables, ["flower"])))


def screenshot(results: str) -> None:
    """The top of the demo's front page, over one plant's days."""
    report = Path(results, "report")
    phenotypes = read_tables(Path(results))["phenotypes"]
    flowered = phenotypes.filter(pl.col("first_flower_status") == "observed")
    plant_id = flowered.sort("first_flower_day", "plant_id")["plant_id"][flowered.height // 3]
    shots = []
    with chromium() as browser:
        for name, first, last in (
            ("index.html", "header", "#flowering"),
            (plant_page(plant_id), "#days", "#days"),
        ):
            with browser.visit(report / name, _SHOT_WIDTH_PX) as page:
                if slider := page.query_selector("#slider"):
                    slider.fill(str(int(slider.get_attribute("max")) - 1))
                    slider.evaluate("node => node.blur()")
                top, box = page.locator(first).bounding_box(), page.locator(last).bounding_box()
                y = top["y"] + page.evaluate("scrollY")
                height = box["y"] + box["height"] + 15 - top["y"]
                clip = {"x": 0, "y": y, "width": _SHOT_WIDTH_PX, "height": height}
                shots.append(Image.open(io.BytesIO(page.screenshot(clip=clip, full_page=True))))
    whole = Image.new("RGB", (_SHOT_WIDTH_PX, sum(shot.height for shot in shots)))
    whole.paste(shots[0])
    whole.paste(shots[1], (0, shots[0].height))
    whole.save(path := PROJECT / "docs/report.png", optimize=True)
    print(f"{path.name}: {path.stat().st_size / 1e3:.0f} kB")


if __name__ == "__main__":
    commands = {command.__name__: command for command in (greenhouse, night, flags, screenshot)}
    commands[sys.argv[1]](*sys.argv[2:])
