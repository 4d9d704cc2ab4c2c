"""Figures as the docs show them."""

import os
import platform
import re
from collections.abc import Mapping, Sequence
from pathlib import Path


def print_table(title: str, rows: Sequence[Mapping[str, object]]) -> None:
    """As Markdown. A row may lack some columns."""
    columns = list(dict.fromkeys(name for row in rows for name in row))
    print(f"\n{title}\n\n| {' | '.join(columns)} |\n|{'---|' * len(columns)}")
    for row in rows:
        print(f"| {' | '.join(_cell(row.get(name, '')) for name in columns)} |", flush=True)


def hardware() -> str:
    name = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    memory_gb = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 1e9
    return (
        f"{len(os.sched_getaffinity(0))} cores of {name[1] if name else platform.machine()}, "
        f"{memory_gb:.0f} GB, Python {platform.python_version()}; load {os.getloadavg()[0]:.1f}"
    )


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:,.{0 if value >= 20 else 1 if value >= 2 else 2}f}"
    return f"{value:,}" if isinstance(value, int) else str(value)
