"""Runs one job on root sections, and leaves a tally for the main process."""

import contextlib
import json
import logging
import secrets
import sys
import time
from pathlib import Path

from anthesis.errors import UserError, explain_os_error
from anthesis.files import write_whole
from anthesis.planning.sections.plan import SectionStore, read_section_plan
from anthesis.steps.sections.find import find
from anthesis.steps.sections.publish import publish
from anthesis.store.tally import Tally

log = logging.getLogger(__name__)


def run_section_job(results: Path, output: Path, threads: int, log_file: Path) -> None:
    handlers: list[logging.Handler] = [logging.FileHandler(log_file), logging.StreamHandler()]
    logging.basicConfig(handlers=handlers, format="%(message)s")
    logging.getLogger("anthesis").setLevel(logging.INFO)
    step, shard = output.stem.split("-")
    plan, tally = read_section_plan(SectionStore(results)), Tally(stage=step, shard=int(shard))
    if output.parent.name != plan.run:
        sys.exit("anthesis: A newer run has taken over this job's work.")
    try:
        if step == "find":
            find(plan, tally, threads)
        write_whole(output, json.dumps(publish(plan) if step == "publish" else {}).encode())
    except (UserError, OSError) as error:
        tally.error = explain_os_error(error) if isinstance(error, OSError) else str(error)
        log.error("anthesis: %s", tally.error)
        sys.exit(1)
    finally:
        tally.seconds = time.time() - tally.started_s
        with contextlib.suppress(OSError):
            name = f"{plan.run}-{secrets.token_hex(4)}.json"
            write_whole(plan.store.tallies / name, tally.model_dump_json().encode())
