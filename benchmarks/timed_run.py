"""One command, or one `snakemake` run, with what it cost."""

import json
import os
import sys
import time
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field, replace
from pathlib import Path
from subprocess import PIPE, STDOUT, Popen

from anthesis.bundled import PROJECT

BIN = Path(sys.executable).parent


@dataclass(frozen=True)
class TimedRun:
    wall_s: float
    cpu_s: float  # of the command and all that it started
    peak_mb: float  # of the largest single process
    output: str
    record: dict = field(default_factory=dict)  # run.json

    @property
    def costs(self) -> dict[str, float]:
        return {"Wall s": self.wall_s, "CPU s": self.cpu_s, "Peak MB": self.peak_mb}


def timed_command(
    words: Sequence[object], folder: Path, until: str | None = None, **variables: str
) -> TimedRun:
    """A server is stopped once it prints `until`.

    A child's peak memory starts from ours, so do any heavy work `apart`.
    """
    folder.mkdir(parents=True, exist_ok=True)
    words = list(map(str, words))
    # An installed package has its bytecode.
    variables = os.environ | {"PYTHONDONTWRITEBYTECODE": ""} | variables
    started, output, is_stopped = time.perf_counter(), "", False
    process = Popen(words, cwd=folder, env=variables, stdout=PIPE, stderr=STDOUT, text=True)
    for line in process.stdout:
        output += line
        if until and until in line:
            is_stopped = True
            process.terminate()
    _, status, usage = os.wait4(process.pid, 0)
    wall_s = time.perf_counter() - started
    if status and not is_stopped:
        sys.exit(f"{' '.join(words[:8])} failed:\n{output}")
    return TimedRun(wall_s, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6, output)


def timed_run(folder: Path, *flags: object, **config: object) -> TimedRun:
    """Results go to folder/results."""
    words = [BIN / "snakemake", "--snakefile", PROJECT / "Snakefile", *flags, "--config"]
    words += ["results=results", *(f"{key}={value}" for key, value in config.items())]
    run = timed_command(words, folder)
    record = folder / "results/run.json"
    return replace(run, record=json.loads(record.read_text())) if record.exists() else run


def apart(work, *arguments, **options):
    """Call `work` in a process of its own."""
    with ProcessPoolExecutor(1) as pool:
        return pool.submit(work, *arguments, **options).result()
