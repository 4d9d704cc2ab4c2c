"""One command, or one `snakemake` run, with what it cost."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field, replace
from pathlib import Path

from anthesis.bundled import PROJECT

BIN = Path(sys.executable).parent


@dataclass(frozen=True)
class TimedRun:
    wall_s: float
    cpu_s: float  # of the command and all that it started
    peak_mb: float  # of the largest single process
    output: str
    record: dict = field(default_factory=dict)  # run.json


def timed_command(words: Sequence[object], folder: Path, **variables: str) -> TimedRun:
    """A child's peak memory starts from ours, so do any heavy work `apart`."""
    folder.mkdir(parents=True, exist_ok=True)
    # An installed package has its bytecode.
    variables = os.environ | {"PYTHONDONTWRITEBYTECODE": ""} | variables
    with tempfile.TemporaryFile("w+") as output:
        started = time.perf_counter()
        process = subprocess.Popen(
            list(map(str, words)), cwd=folder, env=variables, stdout=output, stderr=output
        )
        _, status, usage = os.wait4(process.pid, 0)
        wall_s = time.perf_counter() - started
        output.seek(0)
        text = output.read()
    if status:
        sys.exit(f"{' '.join(map(str, words[:8]))} failed:\n{text}")
    return TimedRun(wall_s, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6, text)


def timed_run(folder: Path, *flags: object, **config: object) -> TimedRun:
    """Results go to folder/results."""
    words = [BIN / "snakemake", "--snakefile", PROJECT / "Snakefile", *flags, "--config"]
    words += ["results=results", *(f"{key}={value}" for key, value in config.items())]
    run = timed_command(words, folder)
    return replace(run, record=json.loads((folder / "results/run.json").read_text()))


def apart(work, *arguments, **options):
    """Call `work` in a process of its own."""
    with ProcessPoolExecutor(1) as pool:
        return pool.submit(work, *arguments, **options).result()
