"""Packs the toy chamber's results, as the code on PYTHONPATH stores them, into FILE.tar.xz.

Run it once for each format, from a checkout of the release that first wrote it:

    PYTHONPATH=src:tests python tests/store/reference/make.py /tmp/greenhouse format_1.tar.xz
"""

import sys
import tarfile
from pathlib import Path

from toy import Chamber
from workflow_runs import run_jobs

_MADE_AGAIN = ("results/report", "results/csv", "results/job.log")


def without_owner(member):
    is_wanted = not member.name.startswith(_MADE_AGAIN)
    return member.replace(uid=0, gid=0, uname="", gname="", deep=False) if is_wanted else None


if __name__ == "__main__":
    chamber = Chamber(Path(sys.argv[1])).grow({"007": [0, 1], "A": [0, 0]})
    run_jobs(**chamber.config)
    with tarfile.open(sys.argv[2], "w:xz") as packed:
        for path in sorted(chamber.folder.iterdir()):
            packed.add(path, path.name, filter=without_owner)
