"""From the settings to the plan of a run on root sections."""

import contextlib
import math
import secrets
import shutil
from datetime import datetime

import polars as pl
from pydantic import ValidationError

from anthesis.errors import UserError
from anthesis.layouts.scan import scan_export
from anthesis.planning import guards
from anthesis.planning.detector import sha256_of
from anthesis.planning.revisions import revision_of
from anthesis.planning.sections.plan import (
    FILE,
    FOUND,
    SectionPlan,
    SectionStore,
    read_section_plan,
)
from anthesis.planning.shards import Machine
from anthesis.roots.models import model_paths, open_root_models
from anthesis.settings.model import Settings
from anthesis.store.bundle import DamagedError, read_table, write_bundle
from anthesis.store.paths import Store, digest

_MOST_SHARDS = 8
_IMAGES_PER_CLUSTER_JOB = 200
_CLUSTER_THREADS = 2
_MOST_THREADS = 8  # each holds a decoded image
_RUNS_OF_LOGS_KEPT = 30
_ONLY_FOR_PLANTS = ("model", "models", "detections", "detect", "rerun", "mm_per_px")


def check_section_places(settings: Settings) -> None:
    store = SectionStore(settings.results)
    if settings.images is None:
        raise UserError(
            "`root_anatomy` needs the folder of section images. Run: snakemake root_anatomy "
            "--config images=FOLDER results=FOLDER um_per_px=SCALE"
        )
    guards.check_places(settings, None)
    if any(map(settings.images.is_relative_to, (store.overlays, store.report, store.root))):
        raise UserError(
            f"`images` ({settings.images}) lies in a folder that the run writes. Choose another "
            "`results` folder."
        )


def plan_sections(
    settings: Settings, machine: Machine
) -> tuple[SectionPlan, dict[str, pl.DataFrame]]:
    """With the tables for the jobs. Nothing is written, so a dry run plans just as a run does."""
    assert settings.images
    store, scan = SectionStore(settings.results), scan_export(settings.images)
    if scan.files.is_empty():
        raise UserError(
            f"There is no image in {settings.images}. Give a folder of PNG, JPEG or TIFF files, "
            "and check that its drive is mounted."
        )
    _refuse_other_results(store, settings, scan.files)
    needs_cuda = settings.device == "cuda" and not machine.is_cluster
    models = open_root_models(settings.roots, "cuda" if needs_cuda else "cpu")
    hashes = {name: sha256_of(path) for name, path in model_paths(settings.roots).items()}
    code = revision_of(["roots.decode", "roots.edges", "roots.find", "roots.overlay"])
    # Another tool's model may have its class names in a file beside it.
    recipe = digest(code, *hashes.values(), models.section.card.labels, models.stele.card.labels)

    known = _known(store, recipe)
    if not known["problem"].has_nulls():
        guards.check_one_is_readable(settings.images, scan.files)
    pending = scan.files.join(known, on=FILE, how="anti", maintain_order="left")
    wanted = math.ceil(pending.height / _IMAGES_PER_CLUSTER_JOB) if machine.is_cluster else 1
    n_shards = min(settings.shards or min(wanted, _MOST_SHARDS), pending.height)
    threads = _CLUSTER_THREADS if machine.is_cluster else machine.cores // max(n_shards, 1)
    pending = pending.with_columns(shard=pl.int_range(pl.len()) % max(n_shards, 1))
    plan = SectionPlan(
        run=f"{datetime.now():%Y%m%dT%H%M%S}_{secrets.token_hex(2)}",
        settings=settings,
        model_sha256=hashes,
        recipe=recipe,
        n_images=scan.files.height,
        pending_by_shard=[pending.filter(shard=shard).height for shard in range(n_shards)],
        threads=min(max(threads, 1), _MOST_THREADS),
        notices=_notices(settings, scan.closed_folders),
    )
    return plan, {"files": scan.files, "pending": pending, "known": known}


def commit_sections(plan: SectionPlan, tables: dict[str, pl.DataFrame]) -> None:
    """The plan takes in what earlier jobs found, so their files can go."""
    store = plan.store
    write_bundle(store.plan, tables, plan.model_dump_json())
    for folder in [store.work, *sorted(store.logs.glob("2*T*_*"))[:-_RUNS_OF_LOGS_KEPT]]:
        shutil.rmtree(folder, ignore_errors=True)


def _refuse_other_results(store: SectionStore, settings: Settings, files: pl.DataFrame) -> None:
    of_plants = Store(store.results)
    if any(path.exists() for path in (of_plants.marker, store.tables / "phenotypes.parquet")):
        raise UserError(
            f"{store.results} holds the results of plants, which root sections would replace. "
            "Choose another `results` folder."
        )
    with contextlib.suppress(DamagedError, ValidationError):
        earlier = read_section_plan(store).settings.images
        same = read_table(store.plan, "files").join(files, on=["path", "size"])
        if earlier != settings.images and same.is_empty() and any(store.tables.glob("*.parquet")):
            raise UserError(
                f"{store.results} holds the sections of {earlier}, none of which is in "
                f"{settings.images}. Give each folder of images its own `results`."
            )


def _known(store: SectionStore, recipe: str) -> pl.DataFrame:
    """What need not be done again. A file that could not be opened is tried in every run."""
    earlier = [FOUND.to_frame()]
    with contextlib.suppress(DamagedError):
        earlier += [rows for rows in [read_table(store.plan, "known")] if rows.schema == FOUND]
    rows = pl.concat([*earlier, *store.found_since_plan()]).filter(recipe=recipe)
    rows = rows.unique("path", keep="last").drop_nulls("content_hash")
    has_overlay = [store.overlay(content, recipe).is_file() for content in rows["content_hash"]]
    return rows.filter(pl.col("problem").is_not_null() | pl.Series(has_overlay, dtype=pl.Boolean))


def _notices(settings: Settings, closed_folders: list[str]) -> list[str]:
    notices = [f"The folder {name} cannot be opened, and is left out." for name in closed_folders]
    if settings.um_per_px is None:
        notices.append(
            "`um_per_px` is unset, so diameters are in pixels only and the micrometre columns are "
            "null. Set it and run again, which needs no new inference."
        )
    defaults = Settings()
    return notices + [
        f"`{name}` is for plants, and has no effect on root sections. Their models are set in "
        "`roots`, and their scale by `um_per_px`."
        for name in _ONLY_FOR_PLANTS
        if getattr(settings, name) != getattr(defaults, name)
    ]
