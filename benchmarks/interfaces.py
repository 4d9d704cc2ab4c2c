"""Times everything that users call, apart from the first run that throughput.py times.

    ANTHESIS_DATA=... python benchmarks/interfaces.py [PART ...] [--folder DIR] [--plants N]

Prints the tables of docs/speed.md. Needs Linux. --folder keeps the rendered images for the next
time. `greenhouse` runs only when it is named: with 672 plants its first 59 days take hours.
"""

import argparse
import os
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import nights
from check import build_export
from nights import Timings
from printed_table import hardware, print_table
from timed_run import BIN, TimedRun, apart, timed_command, timed_run

from anthesis.bundled import STARTER_MODEL

_TRAINING_SETS = {
    "detect": "coffee-lesions",
    "classify": "coffee-leaf-classes",
    "regress": "leaf-counts",
    "segment": "coffee-lesions",
}
_FEW_STEPS, _MORE_STEPS = 2, 32
_COUNTS = {"Files": "images_seen", "Decoded": "images_decoded", "Detected": "images_detected"}


def anthesis(folder: Path, *words: object, until: str | None = None) -> TimedRun:
    return timed_command([BIN / "anthesis", *words], folder, until)


def start_up(folder: Path, data: Path) -> Timings:
    """Each command on the least input that it takes."""
    anthesis(folder, "--help")  # writes the bytecode
    image, rapeseed = data / "chambers/unl-sorghum/images/12.png", data / "rapeseed"
    commands = {
        "`--help`": ["--help"],
        "`train detect --help`": ["train", "detect", "--help"],
        "`init`": ["init", "experiment"],
        "`check`, 125 files": ["check", rapeseed / "images"],
        "`predict`, one 5 MP PNG": ["predict", STARTER_MODEL, image, "--out", "boxes.csv"],
        "`genetics`, the rapeseed scores": [
            *("genetics", rapeseed / "scores.csv", "--out", "genetics"),
            *("--plants", rapeseed / "plants.csv"),
        ],
        "`train detect --dry-run`, 450 images": [
            *("train", "detect", data / "coffee-lesions", "--out", "model.onnx", "--dry-run")
        ],
    }
    for title, words in commands.items():
        yield title, anthesis(folder, *words)
    yield (
        "`serve`, until it listens",
        anthesis(folder, "serve", "starter", "--port=0", until="http"),
    )


def commands(folder: Path, data: Path) -> Timings:
    files = apart(build_export, folder / "export", "lemnatec", plants=67)
    yield f"`check`, {files:,} files", anthesis(folder, "check", "export")
    predict = ["predict", STARTER_MODEL, data / "rapeseed/images", "--out", "boxes.parquet"]
    yield "`predict`, 125 images of 0.4 MP", anthesis(folder, *predict)
    evaluate = ["evaluate", "starter", data / "sunflower-photos", "--split", "all"]
    yield "`evaluate`, 74 photographs", anthesis(folder, *evaluate)
    apart(_write_maize_pots, folder / "pots.parquet")
    genetics = ["genetics", "pots.parquet", "--out", "genetics"]
    yield "`genetics`, 1,673 pots on 33 days", anthesis(folder, *genetics)
    sections = {"images": data / "root-sections/images/fold_1", "um_per_px": 1}
    yield "`snakemake root_anatomy`, fold 1", timed_run(folder, "root_anatomy", **sections)


def training(folder: Path, data: Path) -> Timings:
    """A few steps show the fixed cost: reading, validation and export."""
    for kind, steps in [*((kind, _FEW_STEPS) for kind in _TRAINING_SETS), ("detect", _MORE_STEPS)]:
        name = _TRAINING_SETS[kind]
        words = ["train", kind, data / name, "--out", f"{kind}{steps}.onnx", "--steps", steps]
        words += ["--no-pretrained", "--device", "cpu"]
        yield f"`train {kind}`, {name}, {steps} steps", anthesis(folder, *words)


def _write_maize_pots(path: Path) -> None:
    sys.path.append(str(Path(__file__).parents[1]))  # it imports from the tests
    from genetics import maize_pots

    maize_pots().write_parquet(path)


def _row(title: str, run: TimedRun) -> dict[str, object]:
    counts = {name: run.record[key] for name, key in _COUNTS.items() if key in run.record}
    return {"Run": title} | run.costs | counts


def _compare_nights(runs: dict[str, TimedRun]) -> str:
    first, last = runs["Night 1"], runs[f"Night {nights.DAYS}"]
    extra_ms = 1000 * (last.cpu_s - first.cpu_s) / last.record["images_decoded"]
    return (
        f"\nThe last night takes {last.wall_s / first.wall_s:.2f} times the first one's time and "
        f"{last.cpu_s / first.cpu_s:.2f} times its CPU: {extra_ms:.0f} ms more for each new image."
    )


def main() -> None:
    parts: dict[str, Callable[[Path], Timings]] = {
        "start-up": lambda folder: start_up(folder, data),
        "demo": lambda folder: nights.demo(folder, kept),
        "season": lambda folder: nights.season(folder, kept, arguments.plants or 8),
        "rapeseed": lambda folder: nights.rapeseed(folder, data),
        "commands": lambda folder: commands(folder, data),
        "training": lambda folder: training(folder, data),
        "greenhouse": lambda folder: nights.greenhouse(folder, arguments.plants or 67),
    }
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    add = parser.add_argument
    add("parts", nargs="*", default=list(parts)[:-1], metavar="PART", help=", ".join(parts))
    add("--folder", type=Path, default=Path("build/speed"), help="default: %(default)s")
    add("--plants", type=int, help="of season (8) and greenhouse (67)")
    add("--prepare", action="store_true", help="only render the images")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(parts):
        parser.error(f"there is no part {', '.join(unknown)}")
    if "ANTHESIS_DATA" not in os.environ:
        parser.error("set ANTHESIS_DATA to the folder of real data")
    data, kept = (
        Path(os.environ["ANTHESIS_DATA"]).resolve(),
        arguments.folder.resolve() / "rendered",
    )
    kept.mkdir(parents=True, exist_ok=True)
    if arguments.prepare:
        nights.rendered_demo(kept)
        nights.rendered_season(kept)
        return
    print(hardware())
    failures = []
    for part in arguments.parts:
        with tempfile.TemporaryDirectory(dir=arguments.folder) as folder:
            try:
                runs = dict(parts[part](Path(folder).resolve()))
            except SystemExit as failure:  # the other parts are still worth having
                failures.append(f"{part}: {failure}")
                continue
        print_table(f"{part}:", [_row(title, run) for title, run in runs.items()])
        if "Night 1" in runs:
            print(_compare_nights(runs))
    if failures:
        sys.exit("\n".join(failures))


if __name__ == "__main__":
    main()
