"""Results that an earlier release stored: two plants over two days, of which 007 has flowered."""

import shutil
import tarfile
from pathlib import Path

import numpy as np
import pytest
import toy
from workflow_runs import assert_same_tables, run_jobs

from anthesis import open_results


@pytest.fixture(
    params=sorted(Path(__file__).parent.glob("reference/*.tar.xz")), ids=lambda p: p.name
)
def stored(request, tmp_path):
    chamber = toy.Chamber(tmp_path / "stored")
    with tarfile.open(request.param) as packed:
        packed.extractall(chamber.folder, filter="data")
    return chamber


def test_they_open_whole(stored):
    results = open_results(stored.results)
    tables = {name: results.table(name) for name in results.table_names}
    assert len(tables) == 17
    assert tables["phenotypes"]["plant_id", "first_flower_day"].rows() == [("007", 1), ("A", None)]
    assert results.provenance()["threshold"] == 0.5
    for image_id, area_px in tables["views"]["image_id", "plant_area_px"].rows():
        assert results.mask(image_id).sum() == area_px > 0
    first = results.stack_index("007")["image_id"][0]
    np.testing.assert_array_equal(results.image(first), toy.picture(stem_px=40))
    assert results.stack("007").compute().shape == (2, 2, toy.HEIGHT_PX, toy.WIDTH_PX, 3)


def test_a_run_goes_on_from_them_though_images_have_been_archived(stored, tmp_path):
    stored.shoot("A", 2, flowers=1)
    run_jobs(**stored.config | {"results": tmp_path / "afresh"})
    shutil.rmtree(stored.export / "007")
    run_jobs(**stored.config)
    images = open_results(stored.results).table("images")
    assert images.filter(plant_id="007")["status"].to_list() == ["archived"] * 4
    for results in (stored.results, tmp_path / "afresh"):
        (results / "tables/images.parquet").unlink()
    assert_same_tables(stored.results, tmp_path / "afresh")
