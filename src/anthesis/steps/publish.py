"""Puts the tables, their CSV copies and the GWAS files where analysts read them."""

import contextlib
import json
import os
from collections.abc import Iterator
from pathlib import Path

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

from anthesis import __version__
from anthesis.files import PARTIAL_SUFFIX, replacing
from anthesis.genetics.exports import gwas_files
from anthesis.genetics.result import Genetics
from anthesis.layouts.days import DAY_BASES
from anthesis.planning.plan import Plan
from anthesis.planning.summary import News
from anthesis.quality.table import flag_counts
from anthesis.steps.genotype_values import plant_days
from anthesis.steps.job import Job, Output
from anthesis.steps.report import report
from anthesis.store.bundle import DamagedError, read_table, read_tables, write_bundle
from anthesis.store.marker import FORMAT_VERSION, METADATA_KEY
from anthesis.tables.csv_copy import csv_bytes

_PLANT_LEVEL = (
    *("phenotypes", "events", "trajectories", "fits"),
    *("genotypes", "heritability", "quality", "dictionary"),
)

Tables = dict[str, pl.DataFrame]
Files = Iterator[tuple[Path, bytes]]


def run(job: Job) -> Output:
    tables = read_tables(job.inputs("gather")[0])
    news = _news(job.plan, tables)
    published = _replace_together(job, _files(job.plan, tables), report(job, tables, news))
    job.relies_on("content", published)
    return Output(note=news.model_dump_json())


def parquet_bytes(table: pl.DataFrame, plan: Plan) -> bytes:
    provenance = {
        "format_version": FORMAT_VERSION,
        "version": __version__,
        "simulated": plan.is_demo,
        "model_sha256": plan.detector.sha256,
        "threshold": plan.detector.threshold,
        "models": [model.provenance() for model in plan.models],
        "day": "; ".join(DAY_BASES[basis] for basis in plan.day_bases),
        "settings": plan.settings.provenance(),
    }
    arrow = table.to_arrow(compat_level=pl.CompatLevel.oldest())
    content = pa.BufferOutputStream()
    metadata = {METADATA_KEY: json.dumps(provenance)}
    pq.write_table(arrow.replace_schema_metadata(metadata), content, compression="zstd")
    return content.getvalue().to_pybytes()


def _files(plan: Plan, tables: Tables) -> Files:
    store = plan.store
    for name, table in tables.items():
        path = store.index if name == "index" else store.tables / f"{name}.parquet"
        yield path, parquet_bytes(table, plan)
    for name in _PLANT_LEVEL:
        yield store.results / "csv" / f"{name}.csv", csv_bytes(tables[name])
    if tables["genotypes"].height:
        genetics = Genetics(tables["genotypes"], tables["heritability"])
        for name, content in gwas_files(genetics, plant_days(tables, plan), plan.samples).items():
            yield store.results / "gwas" / name, content


def _replace_together(job: Job, files: Files, pages: Files) -> list[Path]:
    """All are written before any is renamed, so that a full disk leaves last night's whole.

    If the report's `pages` fail, last night's stay, and the other files are still published.
    """
    results = job.store.results
    try:
        earlier = {results / name for name in read_table(job.store.published, "rows")["path"]}
    except DamagedError:
        earlier = set()
    for folder in {path.parent for path in earlier} | {job.store.tables, job.store.root}:
        for leftover in folder.glob(f".*{PARTIAL_SUFFIX}"):
            leftover.unlink(missing_ok=True)
    with contextlib.ExitStack() as renames:
        paths = _write_aside(files, renames)
        shown = sorted(path for path in earlier if path.is_relative_to(job.store.report))
        with job.going_on_without("a new report"), contextlib.ExitStack() as page_renames:
            shown = _write_aside(pages, page_renames)
            renames.push(page_renames.pop_all())
        paths += shown
        job.stop_if_replaced()
        names = [str(path.relative_to(results)) for path in paths]
        listing = renames.enter_context(replacing(job.store.published))
        write_bundle(listing, {"rows": pl.DataFrame({"path": names})})
    for path in earlier.difference(paths):
        path.unlink(missing_ok=True)
        with contextlib.suppress(OSError):
            os.removedirs(path.parent)
    return paths


def _write_aside(files: Files, renames: contextlib.ExitStack) -> list[Path]:
    paths = []
    for path, content in files:
        paths.append(path)
        # An unchanged file keeps its time, so a lab's rules and backups leave it alone.
        if not path.is_file() or path.read_bytes() != content:
            renames.enter_context(replacing(path)).write_bytes(content)
    return paths


def _news(plan: Plan, tables: Tables) -> News:
    def first_flowers(events: pl.DataFrame) -> pl.DataFrame:
        return events.filter(event=f"first_{plan.detector.labels[0]}").drop_nulls("day")

    images, flowered = tables["images"], first_flowers(tables["events"])
    new_images, newly_flowered = images.filter(status="ok"), flowered
    with contextlib.suppress(OSError, pl.exceptions.PolarsError):
        known = pl.read_parquet(
            plan.store.tables / "views.parquet", columns=["image_id"], glob=False
        )
        earlier = first_flowers(pl.read_parquet(plan.store.tables / "events.parquet", glob=False))
        new_images = new_images.join(known, on="image_id", how="anti")
        newly_flowered = flowered.join(earlier, on="plant_id", how="anti")
    return News(
        new_images=new_images.height,
        newly_flowered=newly_flowered["plant_id"].sort().to_list(),
        n_plants=tables["phenotypes"].filter(pl.col("n_days") > 0).height,
        n_flowered=flowered.height,
        flags=flag_counts(tables["quality"]),
        statuses=dict(
            images["status"].value_counts().sort("count", "status", descending=True).iter_rows()
        ),
    )
