"""What every job has: the plan, its task, its threads, and a tally that the main process reads."""

import contextlib
import importlib
import logging
import secrets
import sys
import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

import polars as pl

from anthesis.errors import UserError, explain_os_error
from anthesis.files import write_whole
from anthesis.memory import peak_memory_mb
from anthesis.planning.plan import Stage, read_plan
from anthesis.store.bundle import KEPT_TABLE, read_table, stack_tables, write_bundle
from anthesis.store.paths import Store
from anthesis.store.stamps import KEPT, file_stamp, stamp_all
from anthesis.store.tally import Tally

_SECONDS_BETWEEN_TALLIES = 2
_REPLACED = "A newer run has taken over this job's work."

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Output:
    tables: dict[str, pl.DataFrame] = field(default_factory=dict)
    note: str = "{}"


class Job:
    def __init__(self, store: Store, stage: str, shard: int, threads: int) -> None:
        self._plan_stamp = file_stamp(store.plan)
        self.store, self.plan, self.threads = store, read_plan(store), threads
        self.task = self.plan.task(stage, shard)
        self.tally = Tally(stage=stage, shard=shard)
        self.kept = [KEPT.to_frame()]
        self._tally_path = store.tallies / f"{self.plan.run}-{secrets.token_hex(4)}.json"
        self._started = self._tallied = time.monotonic()

    def planned(self, name: str, whole: bool = False) -> pl.DataFrame:
        """One of the plan's tables; unless `whole`, only this shard's rows."""
        return read_table(self.store.plan, name, **({} if whole else {"shard": self.task.shard}))

    def inputs(self, stage: Stage) -> list[Path]:
        return self.plan.inputs(self.task, stage)

    def read(self, stage: Stage, name: str) -> pl.DataFrame:
        return stack_tables(self.inputs(stage), name)

    def plants(self, rows: pl.DataFrame) -> Iterator[tuple[str, pl.DataFrame]]:
        for (plant_id,), own in rows.sort("plant_id", maintain_order=True).group_by(
            "plant_id", maintain_order=True
        ):
            self.count(0)
            yield str(plant_id), own

    def relies_on(self, kind: str, paths: Iterable[str | Path]) -> None:
        """If one of these changes, the next run does this job again. `prune` spares them."""
        self.kept.append(stamp_all(self.store.results, kind, paths))

    @contextlib.contextmanager
    def going_on_without(self, what: str) -> Iterator[None]:
        """For work whose failure must not cost the tables. The next run tries the job again."""
        try:
            yield
        except UserError:
            raise
        except (Exception, pl.exceptions.PanicException) as error:
            cause = f"{error!r}. This is a fault in anthesis, and the logs have more."
            cause = explain_os_error(error) if isinstance(error, OSError) else cause
            self.tally.warning = f"The run went on without {what}: {cause}"
            log.exception(self.tally.warning)
            self.relies_on("unfinished", [self.store.report])

    def count(self, images: int, model_name: str | None = None) -> None:
        if model_name is None:
            self.tally.images += images
        else:
            by_model = self.tally.images_by_model
            by_model[model_name] = by_model.get(model_name, 0) + images
        if time.monotonic() - self._tallied > _SECONDS_BETWEEN_TALLIES:
            self.stop_if_replaced()
            self.save_tally()

    def stop_if_replaced(self) -> None:
        """Jobs outlive a main process that was killed, and must give way to the next run's."""
        is_touched = file_stamp(self.store.plan) != self._plan_stamp
        if is_touched and read_plan(self.store).run != self.plan.run:
            raise UserError(_REPLACED)

    def save_tally(self) -> None:
        self._tallied = time.monotonic()
        self.tally.seconds = self._tallied - self._started
        self.tally.cpu_seconds = time.process_time()
        self.tally.peak_memory_mb = peak_memory_mb()
        write_whole(self._tally_path, self.tally.model_dump_json().encode())


def run_job(results: Path, output: Path, threads: int, log_file: Path) -> None:
    """The output's name says which job it is, whatever a lab's Snakefile has called the rule."""
    logging.basicConfig(filename=log_file, format="%(asctime)s %(message)s")
    logging.getLogger("anthesis").setLevel(logging.INFO)
    stage, shard = output.stem.split("-")
    job = Job(Store(results), stage, int(shard), threads)
    try:
        if job.plan.output(job.task) != output:
            raise UserError(_REPLACED)
        made = importlib.import_module(f"anthesis.steps.{stage}").run(job)
        job.stop_if_replaced()
        kept = pl.concat(job.kept).unique("path", keep="last", maintain_order=True)
        write_bundle(output, {**made.tables, KEPT_TABLE: kept}, made.note)
    except (UserError, OSError) as error:
        job.tally.error = explain_os_error(error) if isinstance(error, OSError) else str(error)
        log.error(job.tally.error)
        sys.exit(f"anthesis: {job.tally.error}")
    except Exception as error:
        job.tally.error = f"{stage} failed with {error!r}. This is a fault in anthesis."
        log.exception(job.tally.error)
        raise
    finally:
        with contextlib.suppress(OSError):
            job.save_tally()
        log.info("%s: %d images in %.1f s", stage, job.tally.images, job.tally.seconds)
