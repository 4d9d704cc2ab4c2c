"""Bad files, vanished files, damage and a full disk."""

import errno
import json
import os
import shutil
from datetime import datetime
from pathlib import Path

import cv2
import numpy as np
import polars as pl
import pytest
from toy import Chamber
from workflow_runs import assert_same_tables, fingerprint, plan_run, read_tables, run_jobs, run_task

from anthesis import open_results
from anthesis.errors import UserError
from anthesis.planning.plan import read_plan
from anthesis.planning.prune import prune
from anthesis.planning.summary import finish
from anthesis.store.paths import Store


def statuses(chamber):
    return dict(read_tables(chamber.results)["images"]["status"].value_counts().rows())


def from_scratch(chamber, **changes):
    run_jobs(**chamber.config | changes | {"results": chamber.folder / "scratch"})
    return chamber.folder / "scratch"


def test_bad_files_are_rows_and_are_picked_up_when_whole(chamber):
    whole = chamber.path("A", 1).read_bytes()
    chamber.path("A", 1).write_bytes(whole[: len(whole) // 2])
    chamber.path("B", 0).write_bytes(b"")
    chamber.path("B", 0, 90).write_text("not an image")
    run_jobs(**chamber.config)
    tables = read_tables(chamber.results)
    assert statuses(chamber) == {"ok": 15, "unreadable": 3}
    assert tables["images"].filter(status="unreadable")["reason"].n_unique() == 3
    assert tables["trajectories"].filter(plant_id="B")["day"].to_list() == [1, 2]
    assert run_jobs(**chamber.config) == {}

    chamber.path("A", 1).write_bytes(whole)
    assert run_jobs(**chamber.config)["ingest"] == 1
    assert statuses(chamber) == {"ok": 16, "unreadable": 2}


def test_a_plant_with_no_readable_image_has_nulls_not_zeros(chamber):
    for path in (chamber.export / "B").rglob("*.png"):
        path.write_bytes(b"")
    run_jobs(**chamber.config, shards=3)
    row = read_tables(chamber.results)["phenotypes"].filter(plant_id="B")
    assert row["peak_flower_count", "first_flower_status", "n_days"].row(0) == (None, None, 0)


def test_frames_of_odd_shapes_cost_nothing_else(chamber):
    rng = np.random.default_rng(0)
    for day, shape in enumerate([(1, 1, 3), (2, 3000, 3), (3000, 2), (33, 47, 4)], start=3):
        chamber.path("B", day).parent.mkdir()
        cv2.imwrite(str(chamber.path("B", day)), rng.integers(0, 255, shape, np.uint8))
    run_jobs(**chamber.config | {"model": None})
    assert statuses(chamber) == {"ok": 22}


def test_a_frame_that_cannot_be_measured_keeps_its_flowers(chamber, monkeypatch):
    monkeypatch.setattr("anthesis.steps.measure.find_plant", lambda *_: 1 / 0)
    run_jobs(**chamber.config)
    days = read_tables(chamber.results)["trajectories"].filter(plant_id="007")
    assert days["flower_count", "plant_area_px"].rows() == [(0, None), (1, None), (2, None)]


def test_archived_images_keep_their_results_until_pruned(chamber):
    run_jobs(**chamber.config)
    before = read_tables(chamber.results)
    shutil.rmtree(chamber.export / "007")
    chamber.path("A", 0).unlink()
    run_jobs(**chamber.config)
    prune(Store(chamber.results), archived=False)
    assert statuses(chamber) == {"ok": 11, "archived": 7}
    assert read_tables(chamber.results)["trajectories"].equals(before["trajectories"])
    assert open_results(chamber.results).stack("007").compute().any()

    assert prune(Store(chamber.results), archived=True).images_forgotten == 7
    run_jobs(**chamber.config)
    assert_same_tables(chamber.results, from_scratch(chamber))


def test_an_image_moved_within_the_export_is_not_counted_twice(chamber):
    layout = {"layout": "**/" + chamber.config["layout"]}
    run_jobs(**chamber.config | layout)
    (chamber.export / "old").mkdir()
    (chamber.export / "A").rename(chamber.export / "old/A")
    run_jobs(**chamber.config | layout)
    assert statuses(chamber) == {"ok": 18}


def first_days(chamber):
    return dict(read_tables(chamber.results)["phenotypes"]["plant_id", "first_flower_day"].rows())


def test_a_failed_restore_from_tape_destroys_nothing(chamber):
    run_jobs(**chamber.config)
    paths = [chamber.path("A", 2, angle) for angle in (0, 90)]
    for path in paths:
        path.write_bytes(b"")
    run_jobs(**chamber.config)
    assert_same_tables(chamber.results, from_scratch(chamber))
    prune(Store(chamber.results), archived=False)
    for path in paths:
        path.unlink()
    run_jobs(**chamber.config)
    assert (statuses(chamber), first_days(chamber)["A"]) == ({"ok": 16, "archived": 2}, 2)


def test_a_renamed_plant_or_date_leaves_no_double(chamber):
    for number, path in enumerate(sorted(chamber.export.rglob("*.png"))):
        os.utime(path, (1e9 + number,) * 2)
    run_jobs(**chamber.config)
    (chamber.export / "A").rename(chamber.export / "A2")
    chamber.path("007", 1).parent.rename(chamber.path("007", 8).parent)
    run_jobs(**chamber.config)
    assert_same_tables(chamber.results, from_scratch(chamber))
    assert run_jobs(**chamber.config) == {}


def write_manifest(chamber, plant_of):
    rows = [path.relative_to(chamber.export).parts for path in chamber.export.rglob("*.png")]
    rows += [("A", "2026-05-03", f"side_{angle}.png") for angle in (0, 90)]
    lines = {
        f"{'/'.join(r)},{plant_of[r[0]]},{r[1]},{r[2][5:-4]}" for r in rows if r[0] in plant_of
    }
    (chamber.folder / "list.csv").write_text("\n".join(["path,plant_id,date,angle", *lines]))
    return chamber.config | {"layout": None, "manifest": chamber.folder / "list.csv"}


def test_a_corrected_manifest_reaches_archived_images_and_decodes_nothing(chamber):
    run_jobs(**write_manifest(chamber, {"007": "007", "A": "A", "B": "B"}))
    shutil.rmtree(chamber.path("A", 2).parent)
    swapped = write_manifest(chamber, {"007": "007", "A": "B", "B": "A"})
    assert run_jobs(**swapped)["ingest"] == 0
    assert first_days(chamber) == {"007": 1, "A": None, "B": 2}
    assert run_jobs(**swapped) == {}


def test_an_image_struck_from_the_manifest_does_not_return_as_archived(chamber):
    run_jobs(**write_manifest(chamber, {"007": "007", "A": "A", "B": "B"}))
    run_jobs(**write_manifest(chamber, {"A": "A"}))
    shutil.rmtree(chamber.export / "007")
    assert run_jobs(**write_manifest(chamber, {"A": "A", "B": "B"}))["ingest"] == 0
    assert first_days(chamber) == {"A": 2, "B": None}


def test_an_emptied_export_stops_the_run_and_empties_nothing(chamber):
    run_jobs(**chamber.config)
    before = fingerprint(chamber.results / "tables")
    shutil.rmtree(chamber.export)
    chamber.export.mkdir()
    with pytest.raises(UserError, match="mounted"):
        run_jobs(**chamber.config)
    with pytest.raises(UserError, match="mounted"):
        prune(Store(chamber.results), archived=True)
    assert fingerprint(chamber.results / "tables") == before


def test_another_experiment_is_not_merged_into_the_results(chamber):
    run_jobs(**chamber.config)
    other = type(chamber)(chamber.folder / "other").grow({"X": [0, 1]})
    with pytest.raises(UserError, match="another export"):
        run_jobs(**other.config | {"results": chamber.results})


def flip_a_byte(path):
    content = bytearray(path.read_bytes())
    content[len(content) // 3] ^= 0xFF
    path.write_bytes(content)


@pytest.mark.parametrize("damage", [Path.unlink, flip_a_byte, lambda path: path.write_text("{")])
@pytest.mark.parametrize(
    "pattern",
    [
        "store/images.zarr/*/*/c.*",
        "store/*.zarr/*/*/zarr.json",
        "store/masks.zarr/*/*/c.*",
        "store/ledgers/*",
        "store/cache/*/*",
        "store/work/2*/*",
        "store/*.*[pnt]",
        "tables/*",
    ],
)
def test_damage_is_noticed_and_mended(chamber, pattern, damage):
    run_jobs(**chamber.config)
    whole = shutil.copytree(chamber.results, chamber.folder / "whole")
    for path in list(chamber.results.glob(pattern)):
        damage(path)
    assert run_jobs(**chamber.config)
    assert_same_tables(chamber.results, whole)
    mended, expected = open_results(chamber.results), open_results(whole)
    for image_id in mended.table("views")["image_id"][::4]:
        assert (mended.image(image_id) == expected.image(image_id)).all()
        assert (mended.mask(image_id) == expected.mask(image_id)).all()
    assert run_jobs(**chamber.config) == {}


def test_a_lost_ledger_loses_no_archived_image(chamber):
    run_jobs(**chamber.config)
    shutil.rmtree(chamber.export / "007")
    shutil.rmtree(chamber.results / "store/ledgers")
    work = run_jobs(**chamber.config)
    assert (work["ingest"], work["infer"]) == (0, 0)
    assert statuses(chamber) == {"ok": 12, "archived": 6}


def test_a_full_disk_leaves_last_nights_tables(chamber, monkeypatch):
    run_jobs(**chamber.config)
    before = fingerprint(chamber.results / "tables")
    chamber.shoot("B", 3, flowers=1)
    write_bytes = Path.write_bytes

    def fill_up(path, content):
        if "phenotypes.csv" in path.name:
            raise OSError(errno.ENOSPC, "No space left on device", str(path))
        return write_bytes(path, content)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "write_bytes", fill_up)
        with pytest.raises(SystemExit, match=r"No space left on device\. Free some space"):
            run_jobs(**chamber.config)
    assert fingerprint(chamber.results / "tables") == before
    assert run_jobs(**chamber.config) == {"publish": 0}
    assert_same_tables(chamber.results, from_scratch(chamber))


@pytest.mark.parametrize("part", ["report.pages.front_data", "steps.pictures.contact_sheet"])
def test_a_fault_in_the_report_costs_no_table(tmp_path, monkeypatch, capsys, part):
    chamber = Chamber(tmp_path).grow({"A": [0]})
    run_jobs(**chamber.config)
    front_page = (chamber.results / "report/index.html").read_bytes()
    chamber.shoot("A", 1, flowers=1)
    with monkeypatch.context() as patch:
        patch.setattr(f"anthesis.{part}", lambda *_: 1 / 0)
        run_jobs(**chamber.config)
    finish(read_plan(Store(chamber.results)), datetime.now(), 0)
    assert "Warning: The run went on without" in capsys.readouterr().err
    assert read_tables(chamber.results)["phenotypes"]["first_flower_day"].item() == 1
    is_kept = (chamber.results / "report/index.html").read_bytes() == front_page
    assert is_kept == part.startswith("report")
    assert "publish" in run_jobs(**chamber.config)
    assert len(list(chamber.results.glob("report/pictures/*/*.jpg"))) == 2
    assert run_jobs(**chamber.config) == {}


def test_a_job_left_over_from_a_killed_run_gives_way(chamber):
    orphaned = plan_run(**chamber.config)
    plan_run(**chamber.config)
    with pytest.raises(SystemExit, match="newer run"):
        run_task(orphaned, orphaned.tasks[0])


def test_results_of_a_newer_format_are_refused(chamber):
    run_jobs(**chamber.config)
    (chamber.results / "store/format.json").write_text(json.dumps({"format_version": 2}))
    with pytest.raises(UserError, match="Upgrade anthesis"):
        run_jobs(**chamber.config)


def test_files_of_others_in_the_results_are_left_alone(chamber):
    sheet = chamber.folder / "plants.csv"
    plants = {"plant_id": ["007", "A", "B"], "genotype": ["x", "y", "z"]}
    for treatment in ("wet", "dry"):
        pl.DataFrame(plants | {"treatment": treatment}).write_csv(sheet)
        run_jobs(**chamber.config, plants=sheet)
        (chamber.results / "gwas" / f"my-{treatment}.txt").write_text("mine")
    names = {path.name for path in (chamber.results / "gwas").iterdir()}
    assert {"my-wet.txt", "dry"} <= names
    assert "wet" not in names
