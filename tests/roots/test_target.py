"""The target `root_anatomy`: once through Snakemake, and otherwise its jobs in this process."""

import json
import os
import shutil
from pathlib import Path

import numpy as np
import polars as pl
import pytest
import toy_roots
from toy_roots import save, section
from workflow_runs import fingerprint, run_command, run_jobs, run_json, run_workflow

import anthesis
from anthesis.errors import UserError
from anthesis.planning.sections import planner
from anthesis.planning.shards import Machine
from anthesis.settings.reading import parse_settings
from anthesis.steps.sections.job import run_section_job
from anthesis.store.tally import read_tallies

ODD_NAME = "=1+1 <b>é #2.png"


@pytest.fixture
def config(tmp_path):
    images = tmp_path / "sections"
    save(images / "a/one.png", section())
    save(images / ODD_NAME, section(vessels=()))
    roots = toy_roots.write_root_models(tmp_path)
    return {"images": images, "results": tmp_path / "results", "roots": roots, "um_per_px": 2}


def run(config, publish=True, **changes):
    """Returns the number of images that the models saw."""
    settings = parse_settings(config | changes)
    planner.check_section_places(settings)
    plan, tables = planner.plan_sections(settings, Machine(1, False))
    planner.commit_sections(plan, tables)
    for output in [*plan.found_outputs, *[plan.output("publish", 0)] * publish]:
        run_section_job(settings.results, Path(output), 1, settings.results / "job.log")
    return sum(tally.images for tally in read_tallies(plan.store, plan.run))


def table(config, name="root_sections"):
    return anthesis.open_results(config["results"]).table(name)


def test_the_command_works_in_an_experiment_folder(config, tmp_path):
    images, folder = config["images"], tmp_path / "trial"
    deep = section(zoom=3).astype(np.uint16) * 64  # 14 bits, but for a hot pixel
    deep[772, 772] = 65535
    save(images / "b/deep.tif", deep)
    save(images / "b/blank.jpg", section(None, None, ()))
    (images / "b/broken.png").write_bytes(b"not an image")
    before = fingerprint(images)
    run_command("anthesis", "init", folder, cwd=tmp_path)
    pairs = (f"images={images}", "um_per_px=1.5", f"roots={json.dumps(config['roots'])}")
    output = run_command("snakemake", "root_anatomy", "--config", *pairs, cwd=folder).stdout
    assert "1 no_root, 3 ok, 1 unreadable" in output
    counts = [run_json(folder)[f"images_{what}"] for what in ("seen", "decoded", "detected")]
    assert counts == [5, 4, 4]
    assert fingerprint(images) == before

    results = anthesis.open_results(folder / "results")
    rows = {row["path"]: row for row in results.table("root_sections").to_dicts()}
    for path, zoom in (("a/one.png", 1), ("b/deep.tif", 3)):
        sizes_um = [rows[path][f"{name}_diameter_um"] for name in ("root", "stele", "metaxylem")]
        assert sizes_um == pytest.approx(np.array([416, 160, 40]) * 1.5 * zoom, rel=0.02)
        assert rows[path]["metaxylem_count"] == 2
        assert (folder / "results" / rows[path]["overlay"]).is_file()
    counted = [rows[path]["metaxylem_count"] for path in (ODD_NAME, "b/blank.jpg", "b/broken.png")]
    assert counted == [0, None, None]
    boxes = results.table("detections").filter(path="b/deep.tif").sort("x_min")
    assert boxes["label"].to_list() == ["root", "stele", "metaxylem", "metaxylem"]
    drawn_px = 3 * np.array([toy_roots.ROOT, toy_roots.STELE, *toy_roots.VESSELS])
    corners_px = boxes.select("x_min", "y_min", "x_max", "y_max").to_numpy()
    assert corners_px == pytest.approx(drawn_px, abs=3)
    described = results.table("dictionary").filter(table="root_sections")["column"]
    assert described.to_list() == list(rows[ODD_NAME])
    assert f"\n'{ODD_NAME}," in (folder / "results/csv/root_sections.csv").read_text()
    page = (folder / "results/report/index.html").read_text()
    assert "<b>" not in page
    assert "overlays/%3D1%2B1%20%3Cb%3E%C3%A9%20%232.png.jpg" in page

    refused = run_workflow(folder, check=False)
    assert "holds root sections" in refused.stdout.splitlines()[-1]
    assert not (folder / "results/demo").exists()


def test_only_new_pictures_and_new_models_cost_inference(config, tmp_path):
    images, overlays = config["images"], config["results"] / "overlays"
    assert run(config, publish=False) == 2
    assert run(config) == 0
    published = fingerprint(config["results"] / "tables")
    os.utime(images / ODD_NAME, (1, 1))
    assert run(config) == 0
    assert fingerprint(config["results"] / "tables") == published

    assert run(config, um_per_px=3) == 0
    assert table(config)["root_diameter_um"].to_list() == pytest.approx([1248, 1248], rel=0.01)
    (overlays / "mine.txt").write_text("a note")
    (images / "a").rename(images / "c")
    save(images / f"{'long' * 62}.png", section(stele=None, vessels=()))
    assert run(config, shards=2) == 1
    assert table(config)["status"].to_list() == ["ok", "ok", "no_stele"]
    kept = {str(path.relative_to(overlays.parent)) for path in overlays.rglob("*.*")}
    assert kept == {*table(config)["overlay"], "overlays/mine.txt"}

    shutil.rmtree(config["results"] / "store/cache")
    assert run(config) == 3
    toy_roots.write_root_models(tmp_path, threshold=0.95)
    assert run(config) == 3
    assert set(table(config)["status"]) == {"no_root"}
    assert table(config, "detections").is_empty()


def test_a_file_is_unreadable_until_it_is_whole(config):
    late = config["images"] / "late.png"
    late.write_bytes((config["images"] / "a/one.png").read_bytes()[:200])
    (config["images"] / "link.png").symlink_to("gone.png")
    (config["images"] / "raw.nef").write_bytes(b"II*")
    run(config)
    assert table(config)["status"].to_list() == ["ok", "ok", *["unreadable"] * 3]
    save(late, section(root=(0, 96, 480, 416)))
    assert run(config) == 1
    row = table(config).row(by_predicate=pl.col("path") == "late.png", named=True)
    assert (row["status"], row["root_diameter_um"], row["metaxylem_count"]) == ("root_cut", None, 2)


def test_a_run_without_a_scale_says_so(config):
    run(config, um_per_px=None, mm_per_px=0.002)
    assert table(config)["root_diameter_um"].to_list() == [None, None]
    page = (config["results"] / "report/index.html").read_text()
    assert "`um_per_px` is unset" in page
    assert "`mm_per_px` is for plants" in page
    assert f"{table(config)['root_diameter_px'][0]:.0f} px" in page


def swapped(roots):
    return dict(zip(roots, reversed(roots.values()), strict=True))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda c: {"images": None}, "needs the folder of section images"),
        (lambda c: {"results": c["images"] / "out"}, "never written to"),
        (lambda c: {"images": c["results"] / "overlays"}, "a folder that the run writes"),
        (lambda c: {"images": c["results"] / "csv"}, "There is no image in"),
        (lambda c: {"images": c["images"] / "a"}, "its own `results`"),
        (lambda c: {"roots": swapped(c["roots"])}, "finds metaxylem, but must find root and stele"),
        (lambda c: {"roots": {"section_model": "absent.onnx"}}, "Check `roots.section_model`"),
    ],
)
def test_bad_input_changes_nothing(config, change, message):
    run(config)
    before = fingerprint(config["results"])
    with pytest.raises(UserError, match=message):
        run(config, **change(config))
    assert fingerprint(config["results"]) == before


def test_the_results_of_plants_are_left_alone(config, chamber):
    run_jobs(stop_after=0, **chamber.config)
    with pytest.raises(UserError, match="holds the results of plants"):
        run(config)


def test_a_forgotten_target_is_named(tmp_path):
    (tmp_path / "sections").mkdir()
    (tmp_path / "sections/a.png").touch()
    done = run_workflow(tmp_path, check=False, images="sections", um_per_px=1.2)
    assert done.returncode
    assert "which need `snakemake root_anatomy`" in done.stdout
