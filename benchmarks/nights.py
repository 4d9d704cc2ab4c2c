"""The runs of `snakemake` that follow a first one, on four experiments. See interfaces.py."""

import os
import runpy
import shutil
import sys
from collections.abc import Callable, Iterator
from datetime import date, timedelta
from pathlib import Path

from check import ANGLES, DAYS, build_export
from timed_run import BIN, TimedRun, apart, timed_command, timed_run

from anthesis.bundled import STARTER_MODEL

Timings = Iterator[tuple[str, TimedRun]]

_CLUSTER_SHARDS = 8
_FIRST_FLOWER_DAY = 40
_READ_TABLE = "import anthesis; results = anthesis.open_results('results'); results.table('views')"
_READ_PIXELS = """
image_id, plant_id = results.table("views").select("image_id", "plant_id").row(0)
results.image(image_id), results.mask(image_id), results.stack(plant_id).mean().compute()
"""


def demo(folder: Path, kept: Path) -> Timings:
    shutil.copytree(rendered_demo(kept), folder / "results/demo")
    yield "First run", timed_run(folder)
    # At another input size its boxes differ, as a new model's would, and so masks are redone.
    changed = {"model": _as_new_file(STARTER_MODEL, folder), "detect": {"input_size_px": 544}}
    yield from _later_runs(folder, {}, "SIM-001", changed)
    yield "`anthesis propose`, 50 images", timed_command([BIN / "anthesis", "propose"], folder)


def season(folder: Path, kept: Path, plants: int) -> Timings:
    """One simulated plant's 60 days of 10 views, under several names."""
    for path in rendered_season(kept).rglob("*.png"):
        day, (_, camera, angle) = (
            int(path.parts[-3].split("_")[-1]) // 1000,
            path.parts[-2].split("_"),
        )
        view = f"{'side' if camera == 'SV' else 'top'}_{angle}.png"
        for plant in range(plants):
            link = folder / f"waiting/P{plant}/{day}/{view}"
            link.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(path, link)
    config = {"images": "export", "layout": "{plant_id}/{day}/{view}_{angle}.png"}
    yield from _nights(folder, config, lambda day: f"*/{day + 1}/*.png")
    yield "Nothing new", timed_run(folder, **config)


def greenhouse(folder: Path, plants: int) -> Timings:
    """Tiny blank images and the tests' toy detector, so that what is timed is the workflow."""
    apart(_write_greenhouse, folder, plants)
    config = {"images": "export", "model": "toy.onnx", "shards": _CLUSTER_SHARDS}
    yield from _nights(folder, config, lambda day: f"*/*/*{date(2018, 4, 11) + timedelta(day)}*")
    changed = {"model": _as_new_file(folder / "toy.onnx", folder)}
    yield from _later_runs(folder, config, "49-000-JS39", changed)


def rapeseed(folder: Path, data: Path) -> Timings:
    """Real boxes, with no images."""
    config = {"detections": data / "rapeseed/boxes.parquet", "plants": data / "rapeseed/plants.csv"}
    yield "First run", timed_run(folder, **config)
    yield from _later_runs(folder, config, "BR017-531121")


def rendered_demo(kept: Path) -> Path:
    if not (kept / "demo").exists():
        timed_command([sys.executable, "-m", "anthesis.simulate.demo", "demo"], kept)
    return kept / "demo"


def rendered_season(kept: Path) -> Path:
    if not (kept / "season").exists():
        apart(_render_season, kept / "season.unfinished")
        (kept / "season.unfinished").rename(kept / "season")
    return kept / "season"


def _nights(folder: Path, config: dict, files_of: Callable[[int], str]) -> Timings:
    """The images wait in folder/waiting. `files_of` gives a day's glob, counting from 0."""
    waiting = folder / "waiting"
    for name, days in {"Night 1": [0], "": range(1, DAYS - 1), f"Night {DAYS}": [DAYS - 1]}.items():
        for path in [path for day in days for path in waiting.glob(files_of(day))]:
            os.renames(path, folder / "export" / path.relative_to(waiting))
        yield name or "The nights between, at once", timed_run(folder, **config)


def _later_runs(folder: Path, config: dict, plant_id: str, model: dict | None = None) -> Timings:
    """Each run differs from the one before it in one thing. Without `model` there are no pixels."""
    yield "Nothing new", timed_run(folder, **config)
    yield "One plant's rerun", timed_run(folder, **config, rerun=plant_id)
    shutil.rmtree(folder / "results/report")
    yield "The whole report again", timed_run(folder, **config)
    detect = {"threshold": 0.7}
    yield "Another threshold", timed_run(folder, **config, detect=detect)
    if model:
        config = config | model | {"detect": detect | model.get("detect", {})}
        yield "Another model", timed_run(folder, **config)
    yield "`open_results`: a table", timed_command([sys.executable, "-c", _READ_TABLE], folder)
    if model:
        reading = [sys.executable, "-c", _READ_TABLE + _READ_PIXELS]
        yield "`open_results`: an image, a mask and a plant's stack", timed_command(reading, folder)
    yield "`anthesis prune`", timed_command([BIN / "anthesis", "prune"], folder)


def _as_new_file(model: Path, folder: Path) -> Path:
    """The same network with another hash: ONNX's field 6, its description, is appended."""
    (folder / "other.onnx").write_bytes(model.read_bytes() + b"\x32\x05other")
    return folder / "other.onnx"


def _render_season(export: Path) -> None:
    from anthesis.simulate.experiment import Pot, SimulatedExperiment
    from anthesis.simulate.plants import sow

    experiment = SimulatedExperiment(days=range(1, DAYS + 1), angles_deg=ANGLES[:-1])
    plant = sow(experiment.seed, experiment.form, _FIRST_FLOWER_DAY, "yellow")
    experiment.photograph(export, Pot(0, "G1", "watered", 1, plant))


def _write_greenhouse(folder: Path, plants: int) -> None:
    import cv2
    import numpy as np

    toy = runpy.run_path(Path(__file__).parents[1] / "tests/toy.py")
    blank = cv2.imencode(".png", np.full((toy["HEIGHT_PX"], toy["WIDTH_PX"], 3), 255, np.uint8))[1]
    build_export(folder / "waiting", "aberystwyth", plants, image=blank.tobytes())
    toy["write_model"](folder / "toy.onnx")
