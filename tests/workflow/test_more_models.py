"""The `models` setting, on a toy plant of 1,008 pixels whose lesions are 12 pixels a row."""

import cv2
import polars as pl
import pytest
import toy
from toy_models import LESION_RGB, write_classifier, write_regressor, write_segmenter
from workflow_runs import assert_same_tables, plan_run, read_tables, run_jobs

from anthesis import open_results
from anthesis.bundled import STARTER_MODEL
from anthesis.errors import UserError
from anthesis.planning.prune import prune
from anthesis.simulate.experiment import SimulatedExperiment
from anthesis.store.paths import Store

PLANT_PX = 60 * 12 + 8 * 36
# Rows of lesion by day, seen from 0 and from 90 degrees.
LESIONS = {
    "sick": [(0, 0), (0, 0), (7, 7), (14, 21)],
    "speck": [(0, 0), (7, 0), (0, 0), (0, 0)],
    "early": [(7, 7), (7, 7), (7, 7), (7, 7)],
}


def percent(rows):
    return pytest.approx(100 * 12 * rows / PLANT_PX)


def shoot(chamber, plant_id, day, angle, rows, flowers=0):
    rgb = toy.picture(flowers)
    rgb[55 : 55 + rows, 42:54] = LESION_RGB
    path = chamber.path(plant_id, day, angle)
    path.parent.mkdir(parents=True, exist_ok=True)
    cv2.imwrite(str(path), rgb[..., ::-1])


def sicken(folder, lesions=LESIONS):
    chamber = toy.Chamber(folder)
    for plant_id, days in lesions.items():
        for day, rows in enumerate(days):
            for angle, own in zip(toy.ANGLES, rows, strict=True):
                shoot(chamber, plant_id, day, angle, own)
    return chamber


def three_models(folder):
    return [
        write_segmenter(folder / "spots.onnx"),
        write_classifier(folder / "stress.onnx"),
        {"path": write_regressor(folder / "area.onnx"), "views": 90},
    ]


@pytest.fixture(scope="module")
def tables(tmp_path_factory):
    chamber = sicken(tmp_path_factory.mktemp("models"))
    sheet = chamber.folder / "plants.csv"
    sheet.write_text("plant_id,genotype\nsick,G1\nspeck,G2\nearly,G1\n")
    run_jobs(**chamber.config, plants=sheet, mm_per_px=2, models=three_models(chamber.folder))
    return read_tables(chamber.results)


@pytest.fixture
def one_plant(tmp_path):
    return sicken(tmp_path, {"sick": LESIONS["sick"][1:]})


def test_answers_are_columns_and_a_view_that_was_not_seen_is_null(tables):
    views = tables["views"].filter(plant_id="sick", day=3)
    assert views["lesion_severity_percent"].to_list() == [percent(14), percent(21)]
    assert views["lesion_area_px", "lesion_area_mm2"].rows() == [(168, 672), (252, 1008)]
    assert views["spots_plant_area_px"].to_list() == [PLANT_PX] * 2
    assert views["stress_class"].to_list() == ["Leaf rust"] * 2
    assert views["stress_leaf_rust_score"][0] == 15 * 168 / (15 * 168 + 840)
    assert views["predicted_leaf_area"].to_list() == [None, PLANT_PX - 252]


def test_views_are_combined_by_day(tables):
    days = tables["trajectories"].filter(plant_id="sick")
    assert days["lesion_severity_percent"].to_list() == [0, 0, percent(7), percent(17.5)]
    assert days["lesion_n_views"].to_list() == [0, 0, 2, 2]
    assert days["stress_class"].to_list() == ["Healthy"] * 2 + ["Leaf rust"] * 2
    assert days["predicted_leaf_area"].to_list() == [1008, 1008, 924, 756]


@pytest.mark.parametrize("event", ["first_lesion", "first_stress_leaf_rust"])
def test_an_onset_is_an_interval_and_a_lone_sighting_is_none(tables, event):
    assert tables["events"].filter(event=event)[
        "plant_id", "after_day", "day", "status"
    ].rows() == [
        ("early", None, 0, "before_first_image"),
        ("sick", 1, 2, "observed"),
        ("speck", 3, None, "not_yet"),
    ]


def test_phenotypes_reach_the_dictionary_and_the_genetics(tables):
    sick = tables["phenotypes"].filter(plant_id="sick").row(0, named=True)
    area = (0 + 7) / 2 + (7 + 17.5) / 2
    assert (sick["lesion_audpc"], sick["lesion_audpc_per_day"]) == (
        percent(area),
        percent(area / 3),
    )
    assert (sick["first_lesion_day"], sick["final_stress_class"]) == (2, "Leaf rust")
    assert (sick["max_predicted_leaf_area"], sick["final_predicted_leaf_area"]) == (1008, 756)
    assert tables["dictionary"].filter(column="lesion_audpc")["unit"].item() == "%*day"
    values = tables["genotypes"].filter(genotype="G1")
    assert values.filter(trait="lesion_audpc")["blue"].item() == percent((area + 21) / 2)
    assert values.filter(trait="predicted_leaf_area", day=3)["blue"].item() == (756 + 924) / 2
    assert tables["genotypes"].filter(trait="first_lesion_day")["n_censored"].sum() == 2
    assert "predicted_leaf_area" in tables["curves"]["trait"]


def test_a_bare_pot_and_a_glitch_make_no_phenotype(tmp_path):
    chamber = sicken(tmp_path, {"well": [(0, 0)] * 10})
    bare, flooded = toy.picture(0), toy.picture(0)
    bare[:] = bare[0, 0]
    bare[2, 2] = LESION_RGB
    flooded[20:100, 20:76] = flooded[60, 48]
    for day, angles, rgb in ((0, toy.ANGLES, bare), (2, [0], bare), (5, toy.ANGLES, flooded)):
        for angle in angles:
            cv2.imwrite(str(chamber.path("well", day, angle)), rgb[..., ::-1])
    models = [write_classifier(tmp_path / "stress.onnx"), write_regressor(tmp_path / "area.onnx")]
    run_jobs(**chamber.config, models=models)
    tables = read_tables(chamber.results)
    assert tables["views"]["stress_class"][0] == "Leaf rust"
    days = tables["trajectories"]["stress_class", "predicted_leaf_area"]
    assert days[:3].rows() == [(None, None), *[("Healthy", PLANT_PX)] * 2]
    assert days["predicted_leaf_area"][5] > 4 * PLANT_PX
    summary = tables["phenotypes"]["first_stress_leaf_rust_status", "max_predicted_leaf_area"]
    assert summary.rows() == [("not_yet", PLANT_PX)]


def test_each_model_is_work_of_its_own(one_plant):
    spots, stress, area = three_models(one_plant.folder)

    def work(*models):
        done = run_jobs(**one_plant.config, models=list(models))
        return {name: n for name, n in done.items() if n and name != "aggregate"}

    assert work(spots) == {"ingest": 6, "infer": 6, "measure": 6, "spots": 6}
    assert work(stress, spots, area) == {"stress": 6, "area": 3}
    assert work({"path": spots, "threshold": 10, "name": "new"}, area | {"views": "side"}) == {
        "area": 3
    }
    assert read_tables(one_plant.results)["phenotypes"]["first_new_lesion_day"].item() == 2
    larger = write_segmenter(spots, input_size_px=4096)
    assert work(larger) == {"spots": 6}
    assert prune(Store(one_plant.results), archived=False).bytes_freed > 0
    assert run_jobs(**one_plant.config, models=larger) == {}


def test_damaged_answers_are_made_again(one_plant):
    config = one_plant.config | {"models": three_models(one_plant.folder)}
    run_jobs(**config)
    (one_plant.results / "tables").rename(one_plant.folder / "tables")
    for path in one_plant.results.glob("store/cache/answers_*/*"):
        path.write_text("{")
    assert run_jobs(**config)["stress"] == 6
    assert_same_tables(one_plant.results, one_plant.folder)


def test_lesions_alone_are_a_share_of_the_plant_mask_and_can_be_corrected(one_plant):
    path = one_plant.path("sick", 0, 0)
    rgb = cv2.imread(str(path))
    rgb[2:6, 2:6] = LESION_RGB[::-1]  # on the wall
    cv2.imwrite(str(path), rgb)
    sheet = one_plant.folder / "corrections.csv"
    sheet.write_text("plant_id,action,day,event\nsick,set,2,first_lesion\n")
    model = write_segmenter(one_plant.folder / "spots.onnx", ["background", "lesion"])
    run_jobs(**one_plant.config, models=model, corrections=sheet)
    tables = read_tables(one_plant.results)
    expected = [percent(rows) for rows in (0, 0, 7, 7, 14, 21)]
    assert tables["views"]["lesion_severity_percent"].to_list() == expected
    onset = tables["phenotypes"]["first_lesion_after_day", "first_lesion_day", "corrected"]
    assert onset.rows() == [(1, 2, True)]


def test_a_segmenter_supplies_the_plant_mask_inside_the_region(one_plant):
    """This one takes only the lesions for plant, which tells its mask from the built-in one."""
    model = write_segmenter(one_plant.folder / "mine.onnx", ["background", "plant"])
    models = [{"path": model, "views": [0], "plant_mask": True}]
    run_jobs(**one_plant.config, models=models, cameras={"masks": [{"region_px": [0, 0, 96, 65]}]})
    results = open_results(one_plant.results)
    views = results.table("views").filter(day=2)
    assert views["mine_plant_area_px"].to_list() == [120, None]
    assert views["plant_area_px"][0] == 120 != views["plant_area_px"][1]
    assert results.mask(views["image_id"][0])[55:65, 42:54].all()


def test_a_second_detector_counts_as_the_first_beside_supplied_boxes(tmp_path):
    chamber = toy.Chamber(tmp_path).grow({"A": [0, 1, 2]})
    chamber.shoot("A", 3, flowers=2, angles=[0])
    chamber.shoot("B", 0, flowers=1, angles=[0])
    paths = [str(path.relative_to(chamber.export)) for path in chamber.export.rglob("*.png")]
    empty = dict.fromkeys(["x_min", "y_min", "x_max", "y_max"])
    boxes = pl.DataFrame({"path": paths, "image_width": 96, "image_height": 128} | empty)
    boxes.write_csv(tmp_path / "boxes.csv")
    buds = {"path": toy.write_model(tmp_path / "buds.onnx", label="Bud"), "views": "90"}
    run_jobs(**chamber.config | {"model": None}, detections=tmp_path / "boxes.csv", models=[buds])
    tables = read_tables(chamber.results)
    assert tables["views"]["bud_count"].to_list() == [None, 0, None, 1, None, 2, None, None]
    assert tables["trajectories"]["bud_count"].to_list() == [0, 1, 2, None, None]
    assert tables["detections"]["label"].to_list() == ["bud"] * 3
    summary = tables["phenotypes"]["first_bud_day", "first_bud_status", "peak_bud_count"]
    assert summary.rows() == [(1, "observed", 2), (None, None, None)]
    assert tables["phenotypes"]["peak_flower_count"].to_list() == [0, 0]


def test_a_second_detector_is_matched_in_3d_and_can_teach_the_cameras(tmp_path):
    """The starter model gives the same organs as `model`, and beside a detector that is silent."""
    experiment = SimulatedExperiment(n_genotypes=2, n_replicates=1, has_top_view=False)
    for pot in experiment.pots()[:3]:
        experiment.photograph(tmp_path / "export", pot, days=[36, 37])
    config = {"images": tmp_path / "export", "results": tmp_path / "results"}
    run_jobs(**config)
    first = read_tables(tmp_path / "results")
    run_jobs(**config, detect={"threshold": 1}, models={"path": STARTER_MODEL, "name": "b"})
    second = read_tables(tmp_path / "results")
    assert set(second["trajectories"]["b_flower_count_method"]) == {"3d"}
    assert second["organs"].drop("label").equals(first["organs"].drop("label"))
    for name in ("first_{}_status", "total_{}_count"):
        own, expected = second["phenotypes"][name.format("b_flower")], first["phenotypes"]
        assert own.to_list() == expected[name.format("flower")].to_list()


def test_models_whose_views_were_never_taken_give_nulls(one_plant):
    folder = one_plant.folder
    paths = [
        *three_models(folder)[:2],
        folder / "area.onnx",
        toy.write_model(folder / "b", label="b"),
    ]
    run_jobs(**one_plant.config, models=[{"path": path, "views": "top"} for path in paths])
    tables = read_tables(one_plant.results)
    columns = ["lesion_severity_percent", "stress_class", "predicted_leaf_area", "b_count"]
    assert set(tables["trajectories"].select(*columns, "lesion_n_views").rows()) == {(None,) * 5}
    assert tables["phenotypes"]["first_lesion_status", "lesion_audpc"].rows() == [(None, None)]


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"model": "stress.onnx"}, "must be a detector, but .* is a classifier. List it under"),
        ({"models": "absent.onnx"}, "absent.onnx, which is no file"),
        ({"models": "toy.onnx"}, "toy.onnx, would write the column flower_count .* `name`"),
        ({"models": "spots.onnx, spots.onnx"}, "entry 2, spots.onnx, is called spots"),
        ({"models": "spots.onnx,other.onnx"}, "entry 2, .* column lesion_severity_percent"),
        ({"models": "{path: stress.onnx, plant_mask: yes}"}, "only a segmenter has"),
        ({"models": "[{path: stress.onnx, threshold: 50}]"}, "is a score and cannot be 50"),
        ({"models": {"path": "spots.onnx", "plant_labels": "lef"}}, "Did you mean `leaf`"),
        ({"models": {"path": "spots.onnx", "views": "above"}}, "Write side, top, or"),
        ({"models": {"path": "spots.onnx", "view": "top"}}, "Did you mean `models.views`"),
        ({"models": {"views": "top"}}, "`models.path` is missing"),
        (
            {"models": [{"path": "spots.onnx", "name": n, "plant_mask": True} for n in "ab"]},
            "a and b would each give the plant mask",
        ),
    ],
)
def test_a_mistake_is_named(one_plant, monkeypatch, config, message):
    monkeypatch.chdir(one_plant.folder)
    three_models(one_plant.folder)
    write_segmenter(one_plant.folder / "other.onnx")
    with pytest.raises(UserError, match=message):
        plan_run(**one_plant.config | config)


def test_doubtful_settings_are_noted(one_plant):
    model = write_segmenter(one_plant.folder / "spots.onnx", input_size_px=2048)
    plan = plan_run(**one_plant.config, models=[{"path": model, "views": ["Top", "0"]}])
    assert "name a top view, but no image is one" in plan.notices[-2]
    assert "`store.working_size_px: 2048`" in plan.notices[-1]
