"""The pages in headless Chromium."""

import re
from datetime import datetime, timedelta

import polars as pl
import pytest
from report.browser import LAPTOP_PX, PHONE_PX, chromium
from toy import Chamber
from toy_models import write_classifier, write_regressor, write_segmenter
from workflow_runs import plan_run, require_programs, run_jobs

from anthesis.planning.summary import finish
from anthesis.report.site import plant_page

SCRIPT, QUOTED = "</script><script>alert(1)</script>", 'a/b "c", $data'
MARKUP = "<img src=x onerror=alert(2)>"


@pytest.fixture(scope="module")
def browser():
    require_programs("chromium")
    with chromium() as opened:
        yield opened


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    """A flowers on day 2, B on day 1, C and D never. C has a broken file; D is excluded."""
    chamber = Chamber(tmp_path_factory.mktemp("pages"))
    chamber.grow({"A": [0, 0, 1, 2], "B": [0, 1, 1, 3], "C": [0, 0, 0, 0], "D": [0]})
    chamber.path("C", 1).write_bytes(b"broken")
    plants, corrections = chamber.folder / "plants.csv", chamber.folder / "corrections.csv"
    plants.write_text("plant_id,genotype\nA,G10\nB,G2\nC,G2\nD,G10\nE,G2\n")
    corrections.write_text("plant_id,action,note\nD,exclude,fell over\n")
    run_jobs(**chamber.config, plants=plants, corrections=corrections)
    return chamber.results / "report"


def run_on_boxes(folder, counts, **config):
    """`counts` gives each plant's flowers by day. A manifest lets an id be any text."""
    images = pl.DataFrame(
        {"path": f"{number}/{day}/{angle}.png", "plant_id": plant_id, "day": day}
        | {"view": "side", "angle": angle, "count": count}
        for number, (plant_id, own) in enumerate(counts.items())
        for day, count in enumerate(own)
        for angle in (0, 90)
    )
    images.drop("count").write_csv(folder / "manifest.csv")
    box = {"x_min": 40, "y_min": 40, "x_max": 50, "y_max": 50, "score": 0.9, "label": "flower"}
    boxes = {name: pl.when(pl.col("count") > 0).then(pl.lit(value)) for name, value in box.items()}
    images.select("path", image_width=100, image_height=100, **boxes).write_csv(
        folder / "boxes.csv"
    )
    config |= {"detections": folder / "boxes.csv", "manifest": folder / "manifest.csv"}
    run_jobs(results=folder / "results", **config)
    return folder / "results/report"


def listed_plants(page):
    return page.locator("#table tbody a").all_text_contents()


def assert_sensible(page):
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    # A column's meaning may say when it is null.
    assert not re.findall(r"NaN|undefined|Infinity|(?<!; )null", page.inner_html("main"))


@pytest.mark.parametrize("width_px", [LAPTOP_PX, PHONE_PX])
def test_every_page_fits_the_screen_without_an_error(browser, report, width_px):
    for path in report.rglob("*.html"):
        with browser.visit(path, width_px) as page:
            assert_sensible(page)
            assert page.locator(".simulated").count() == 0


def test_the_front_page_tells_the_night(browser, report):
    with browser.visit(report / "index.html") as page:
        assert page.locator(".tile strong").all_text_contents() == ["23", "2", "2 of 3", "1"]
        assert "Unreadable image C day 1" in page.text_content("#flags")
        assert "never imaged: 1 plant (E)" in page.text_content(".notices")
        assert "Plant excludedfell over" in page.text_content("#corrections")
        assert "2 images were excluded" in page.text_content("#methods")
        steps = page.evaluate("cumulativeSteps(PLANTS)")
        assert [(day, round(share)) for day, share in steps[2::2]] == [(1, 33), (2, 67)]
        assert page.evaluate("meanCurve(PLANTS.slice(0, 2), 'counts')")[2:] == [[2, 1], [3, 2.5]]


def test_the_table_sorts_and_searches(browser, report):
    with browser.visit(report / "index.html") as page:
        for heading, expected in (
            ("First flower", "BACD"),
            ("First flower", "ABCD"),
            ("Genotype", "BCAD"),
        ):
            page.click(f"#table th button:has-text('{heading}')")
            assert listed_plants(page) == list(expected)
        page.fill("#search", "g10")
        assert listed_plants(page) == ["A", "D"]


def test_a_cell_of_the_grid_opens_that_plant_on_that_day(browser, report):
    with browser.visit(report / "index.html") as page:
        page.click("#grid canvas", position={"x": 5, "y": 5})
        page.wait_for_selector("#views figure")
        assert page.text_content("h1") == "B"
        assert page.text_content("#day").startswith("Day 0")


def test_the_slider_shows_each_days_views_with_their_boxes(browser, report):
    with browser.visit(report / plant_page("B")) as page:
        captions = page.locator("#pair figcaption a").all_text_contents()
        assert captions == ["day 0", "day 1"]
        for day, n_flowers in enumerate([0, 1, 1, 3]):
            page.fill("#slider", str(day))
            assert page.locator("#views .box").count() == 2 * n_flowers
            assert page.locator("#views .outline").count() == 2
            assert f"day{day:03}" in page.locator("#views image").first.get_attribute("href")
        page.get_by_label("Outline").uncheck()
        assert page.locator("#views .outline").first.is_hidden()


def test_the_rows_that_a_page_writes_are_corrections(browser, chamber):
    run_jobs(**chamber.config)
    path, sheet = chamber.results / "report" / plant_page("007"), chamber.folder / "fixes.csv"
    with browser.visit(path) as page:
        page.fill("#slider", "2")
        page.get_by_label("Note").fill('a bud, "surely"')
        rows = [page.text_content(".sheet")]
        page.locator("#views button").last.click()
        rows.append(page.text_content("#row"))
        page.click("#copy-csv")
        page.wait_for_selector("#copy-csv:text('Copied')")
    sheet.write_text("\n".join(rows))
    run_jobs(**chamber.config, corrections=sheet)
    with browser.visit(path) as page:
        assert "Day 2Set by a correction" in page.text_content("#glance")
        assert "Side 90° excluded" in page.text_content("#views")
        assert page.locator("#in-force td:has-text('surely')").count() == 2


def test_names_stay_text(browser, tmp_path):
    sheet = {"plant_id": [SCRIPT, QUOTED], "genotype": [MARKUP, "<script>"], "treatment": MARKUP}
    pl.DataFrame(sheet).write_csv(tmp_path / "plants.csv")
    counts = {SCRIPT: [0, 1, 0], QUOTED: [0, 1, 1], MARKUP: [0, 0, 0]}
    report = run_on_boxes(tmp_path, counts, plants=tmp_path / "plants.csv")
    for name in counts:
        with browser.visit(report / "index.html") as page:
            assert page.locator("main :is(script, img)").count() == 0
            assert MARKUP in page.text_content(".notices")
            page.locator("#table").get_by_role("link", name=name, exact=True).click()
            page.wait_for_selector("#views figure")
            assert page.text_content("h1") == name
            assert page.locator("main :is(script, img)").count() == 0


@pytest.mark.parametrize("counts", [[1], [0], [0, 0, 0]], ids=["one day", "bare", "no flower"])
def test_a_small_run_from_boxes_alone_makes_sense(browser, tmp_path, counts):
    for path in run_on_boxes(tmp_path, {"A": counts}).rglob("*.html"):
        with browser.visit(path) as page:
            assert_sensible(page)


def test_a_run_in_which_every_plant_is_excluded_still_has_its_pages(browser, tmp_path):
    (tmp_path / "fixes.csv").write_text("plant_id,action\nA,exclude\n")
    report = run_on_boxes(tmp_path, {"A": [0, 1]}, corrections=tmp_path / "fixes.csv")
    for name in ("index.html", plant_page("A")):
        with browser.visit(report / name) as page:
            assert_sensible(page)
            assert "Plant excluded" in page.text_content("#correction-table")


def test_a_run_with_nothing_to_do_has_no_news(browser, chamber):
    config = chamber.config
    run_jobs(**config)
    finish(plan_run(**config), datetime.now() + timedelta(days=1), 0)
    with browser.visit(chamber.results / "report/index.html") as page:
        assert "found nothing new" in page.text_content("#stale")
        assert page.locator(".tile strong").all_text_contents() == ["0", "0", "2 of 3", "0"]


def test_the_demo_says_that_it_is_simulated(browser, demo):
    for name in ("index.html", plant_page("SIM-001")):
        with browser.visit(demo / "results/report" / name) as page:
            assert "simulated" in page.title()
            assert page.locator(".simulated").is_visible()
            assert_sensible(page)


def test_a_plants_page_shows_each_models_masks_and_maps(browser, tmp_path):
    chamber = Chamber(tmp_path).grow({"A": [0, 1]})
    models = [
        write_segmenter(tmp_path / "spots.onnx", ["background", "leaf", MARKUP]),
        {"path": write_classifier(tmp_path / "stress.onnx"), "views": [90]},
        write_regressor(tmp_path / "area.onnx"),
    ]
    run_jobs(**chamber.config, models=models)
    with browser.visit(chamber.results / "report" / plant_page("A")) as page:
        panels = page.locator("#models .panel").all()
        assert [panel.locator("image").count() for panel in panels] == [2, 1, 2]
        sheets = {image.get_attribute("href") for image in page.locator("#days image").all()}
        assert len(sheets) == 4
        assert all((chamber.results / "report/plants" / sheet).is_file() for sheet in sheets)
        assert MARKUP in panels[0].inner_text()
        assert "Healthy 1.00" in panels[1].inner_text()
    with browser.visit(chamber.results / "report/index.html") as page:
        page.locator("#curve-controls select").last.select_option(label="Predicted leaf area")
        assert page.inner_text("#growth-title") == "Mean predicted leaf area"
        assert "A classifier (stress; SHA-256" in page.content()
