"""Measures every section from its boxes, and writes the tables, the overlays and the report."""

import contextlib
import io
import json
import os
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl

from anthesis import __version__
from anthesis.dictionary import dictionary_table
from anthesis.errors import UserError
from anthesis.files import replacing
from anthesis.inference.boxes import Boxes
from anthesis.planning.sections.plan import FILE, SectionPlan
from anthesis.report.sections import section_report_files
from anthesis.roots.catalogue import DETECTIONS, ROOT_SECTIONS, TABLES
from anthesis.roots.find import LABELS
from anthesis.roots.measure import Measurements, measure_section, unmeasured
from anthesis.store.bundle import DamagedError, read_table, write_bundle
from anthesis.store.cache import Row
from anthesis.store.marker import FORMAT_VERSION, METADATA_KEY
from anthesis.store.paths import safe_name
from anthesis.tables.boxes_table import CORNERS
from anthesis.tables.column import schema_of
from anthesis.tables.csv_copy import csv_bytes
from anthesis.tables.frames import conform

# A name has 255 bytes at most, and grows while its file is written.
_LONGEST_NAME_BYTES = 200


def publish(plan: SectionPlan) -> dict[str, int]:
    """Returns the number of sections with each status."""
    store = plan.store
    rows = pl.concat([read_table(store.plan, "known"), *store.found_since_plan()])
    rows = rows.filter(recipe=plan.recipe).unique("path", keep="last")
    found = rows.join(read_table(store.plan, "files").select(FILE), on=FILE, nulls_equal=True)
    if found.height != plan.n_images:
        raise UserError(f"Work that was kept in {store.work} has gone. Run again.")
    found = found.sort("path")
    sections = pl.DataFrame(
        [_section(row, plan.settings.um_per_px) for row in found.iter_rows(named=True)],
        schema_of(ROOT_SECTIONS),
    )
    tables = {"root_sections": sections, "detections": _detections(found)}
    tables["dictionary"] = dictionary_table(tables, TABLES)
    drawn = {
        name: store.overlay(content, plan.recipe)
        for name, content in zip(sections["overlay"], found["content_hash"], strict=True)
        if name
    }
    statuses = dict(sections["status"].value_counts(sort=True).sort("status").iter_rows())
    _replace_together(plan, _files(plan, tables, drawn))
    for path in set(store.drawn.glob("*")).difference(drawn.values()):
        path.unlink(missing_ok=True)
    return statuses


def _section(row: Row, um_per_px: float | None) -> Measurements:
    path = row["path"]
    if row["problem"]:
        return {"path": path, **unmeasured("unreadable", row["problem"], um_per_px)}
    corners_px = np.array([row[name] for name in CORNERS]).T
    boxes = Boxes(corners_px, np.array(row["score"]), np.array(row["class"], int))
    is_too_long = max(len(part.encode()) for part in path.split("/")) > _LONGEST_NAME_BYTES
    return {
        "path": path,
        **measure_section(
            boxes, row["is_root_cut"], row["image_width"], row["image_height"], um_per_px
        ),
        "overlay": f"overlays/{safe_name(path) if is_too_long else path}.jpg",
    }


def _detections(found: pl.DataFrame) -> pl.DataFrame:
    boxes = found.explode("class", *CORNERS, "score", empty_as_null=True).drop_nulls("class")
    label = pl.col("class").replace_strict(dict(enumerate(LABELS)), return_dtype=pl.String)
    return conform(boxes.with_columns(label=label), schema_of(DETECTIONS))


def _files(
    plan: SectionPlan, tables: dict[str, pl.DataFrame], drawn: dict[str, Path]
) -> Iterator[tuple[str, bytes]]:
    provenance = {
        "format_version": FORMAT_VERSION,
        "version": __version__,
        "model_sha256": plan.model_sha256,
        "settings": plan.settings.model_dump(mode="json", include={"images", "um_per_px", "roots"}),
    }
    for name, table in tables.items():
        content = io.BytesIO()
        table.write_parquet(content, metadata={METADATA_KEY: json.dumps(provenance)})
        yield f"tables/{name}.parquet", content.getvalue()
        yield f"csv/{name}.csv", csv_bytes(table)
    for name, path in drawn.items():
        yield name, path.read_bytes()
    for name, page in section_report_files(tables["root_sections"], plan):
        yield f"report/{name}", page


def _replace_together(plan: SectionPlan, files: Iterator[tuple[str, bytes]]) -> None:
    """Only files that an earlier run listed as ours are removed. Unchanged ones keep their time."""
    store, names, earlier = plan.store, [], []
    with contextlib.suppress(DamagedError):
        earlier = read_table(store.published, "rows")["path"].to_list()
    with contextlib.ExitStack() as renames:
        for name, content in files:
            names.append(name)
            if not (path := store.results / name).is_file() or path.read_bytes() != content:
                renames.enter_context(replacing(path)).write_bytes(content)
    for name in set(earlier).difference(names):
        with contextlib.suppress(OSError):
            (store.results / name).unlink()
            os.removedirs((store.results / name).parent)
    write_bundle(store.published, {"rows": pl.DataFrame({"path": names})})
