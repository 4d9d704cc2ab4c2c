import pytest
from datasets.labelled_sets import everything, image, report, side_by_side, stems, text

from anthesis.datasets.choices import DataChoices
from anthesis.datasets.reading import read_dataset
from anthesis.errors import UserError

PLANTS = [f"B{n}" for n in range(7)]


@pytest.mark.parametrize(
    ("name", "group"),
    [
        ("{plant}_2019-05-0{n}_07-53-44_Vis_SV_108", None),
        ("{plant}_day{n}", None),
        ("plant_{plant}_{n}", None),
        ("{plant}_jpg.rf.0a{n}", None),
        ("{plant}_leaf_{n}", "{plant_id}_*"),
        ("trial/{plant}/{plant}{n}", "{accession}/*"),
        ("{plant}/{plant}{n}", "folder"),
    ],
)
def test_a_plant_is_never_on_both_sides(tmp_path, name, group):
    side_by_side(tmp_path, [name.format(plant=p, n=n) for p in PLANTS for n in (1, 2, 3)])
    dataset = read_dataset(tmp_path, "detect", DataChoices(group=group))
    assert len(dataset.validation) == 3
    assert sum(any(plant in stem for stem in stems(dataset.validation)) for plant in PLANTS) == 1
    assert "of 7 groups" in report(dataset)


def test_proposed_images_are_grouped_by_their_listed_plant(tmp_path):
    side_by_side(tmp_path / "images", range(12))
    rows = "".join(f"images/{n}.png,00{n % 4}\n" for n in range(12))
    text(tmp_path / "proposed.csv", f"path,plant_id\n{rows}")
    for data in (tmp_path, tmp_path / "images"):
        dataset = read_dataset(data, "detect", DataChoices(validate_on=("002",), hold_out=("003",)))
        assert stems(dataset.validation) == ["10", "2", "6"]
        assert stems(dataset.test) == ["11", "3", "7"]
    with pytest.raises(UserError, match="--hold-out 3 is no group"):
        read_dataset(tmp_path, "detect", DataChoices(hold_out=("3",)))


def test_without_groups_a_share_of_the_images_validates_and_test_stays_out(tmp_path):
    side_by_side(tmp_path, [*range(20), "test/x"])
    dataset = read_dataset(tmp_path, "detect")
    assert (len(dataset.training), len(dataset.validation), stems(dataset.test)) == (17, 3, ["x"])
    assert "by image" in report(dataset)


def test_copies_of_one_image_stay_together(tmp_path):
    for n in range(12):
        image(tmp_path / f"{'ab'[n % 2]}/{n}.png", like=f"picture {n % 4}")
    dataset = read_dataset(tmp_path, "classify")
    trained, checked = (
        {e.content for e in part} for part in (dataset.training, dataset.validation)
    )
    assert (len(trained), len(checked), trained & checked) == (2, 2, set())
    assert len(everything(dataset)) == 12


def test_a_given_split_that_divides_a_plant_is_kept_and_reported(tmp_path):
    side_by_side(tmp_path, ["train/plant1_a", "train/plant2_a", "train/plant2_b", "val/plant1_b"])
    dataset = read_dataset(tmp_path, "detect")
    assert stems(dataset.validation) == ["plant1_b"]
    assert "flatters a model (1): plant1" in report(dataset)
