import numpy as np
import pytest
from datasets.labelled_sets import everything, image, report, stems, text

from anthesis.datasets.choices import DataChoices
from anthesis.datasets.reading import read_dataset
from anthesis.errors import UserError


@pytest.fixture
def leaves(tmp_path):
    rows = "Image,split,label,Severity grade\n"
    for n in range(8):
        part, label = "val" if n >= 6 else "train", ["N+", "N-"][n % 2]
        image(tmp_path / part / label / f"{n}.png")
        rows += f"{part}/{label}/{n}.png,{part},other,{['2.0', '10', '2'][n % 3]}\n"
    text(tmp_path / "labels.csv", rows)
    return tmp_path


def test_class_folders_count_and_a_table_among_them_only_when_named(leaves):
    dataset = read_dataset(leaves, "classify")
    assert dataset.labels == ["N+", "N-"]
    assert "give one to use it (1): labels.csv" in report(dataset)
    assert [(e.path.stem, e.target) for e in dataset.validation] == [("6", 0), ("7", 1)]
    grades = read_dataset(
        leaves / "labels.csv", "classify", DataChoices(columns=("Severity grade",))
    )
    assert grades.labels == ["2", "10"]
    assert [e.target for e in grades.training] == [0, 1, 0, 0, 1, 0]
    with pytest.raises(UserError, match="Did you mean `severity_grade`"):
        read_dataset(leaves / "labels.csv", "classify", DataChoices(columns=("severity",)))


def test_a_class_with_one_example_is_refused_or_merged(leaves):
    image(leaves / "train/rust/x.png")
    with pytest.raises(UserError, match="the class `rust` has only 1 example"):
        read_dataset(leaves, "classify")
    merged = read_dataset(leaves, "classify", DataChoices(renames={"rust": "N-"}))
    assert everything(merged)["x"].target == merged.labels.index("N-")


def test_every_class_both_trains_and_validates(tmp_path):
    for label, count in {"common": 20, "rare": 2}.items():
        for n in range(count):
            image(tmp_path / "colour" / label / f"{label}{n}.png")
    dataset = read_dataset(tmp_path, "classify")
    assert dataset.labels == ["common", "rare"]
    assert np.bincount([e.target for e in dataset.validation]).tolist() == [3, 1]


def test_two_tables_name_files_under_images(tmp_path):
    for name in "abc":
        image(tmp_path / f"images/{name}.jpg")
    text(tmp_path / "train.csv", "fn,label\na.jpg,4\nb,5\ngone.jpg,6\n")
    text(tmp_path / "val.csv", "fn;label\nc.jpg;7,5\n")
    dataset = read_dataset(tmp_path, "regress")
    assert dataset.labels == ["value"]
    assert [e.target.tolist() for e in (*dataset.training, *dataset.validation)] == [
        [4],
        [5],
        [7.5],
    ]
    assert "missing (1): gone.jpg (train.csv, row 4)" in report(dataset)


def test_a_table_whose_images_are_all_missing_says_how_to_point_at_them(tmp_path):
    rows = "".join(f"{n}.png,{n // 2},3,{n},{n or 'NA'}\n" for n in range(8))
    table = text(tmp_path / "tables/t.csv", f"file,Plant,day,area,mass\n{rows}")
    with pytest.raises(UserError, match=r"(?s)--images.*missing \(8\): 0\.png \(t\.csv, row 2\)"):
        read_dataset(table, "regress")
    for n in range(8):
        image(tmp_path / f"photos/{n}.png")
    dataset = read_dataset(table, "regress", DataChoices(images=tmp_path / "photos"))
    assert dataset.labels == ["area", "mass"]
    assert np.isnan(everything(dataset)["0"].target).tolist() == [False, True]
    assert len({int(stem) // 2 for stem in stems(dataset.validation)}) == 1
    assert len(dataset.validation) == 2


def test_a_missing_plant_never_borrows_the_images_of_another(tmp_path):
    for name in ("side", "top", "up"):
        image(tmp_path / f"B/{name}.png")
    table = text(tmp_path / "t.csv", "path,mass\nA/side.png,9\nB/side.png,1\nold/B/top.png,2\nup,3")
    dataset = read_dataset(table, "regress")
    assert {name: e.target[0] for name, e in everything(dataset).items()} == {
        "side": 1,
        "top": 2,
        "up": 3,
    }
    assert "missing (1): A/side.png" in report(dataset)


def test_a_word_among_the_values_is_refused_by_its_row(tmp_path):
    table = text(tmp_path / "t.csv", "path,mass\na.png,1\nb.png,2\nc.png,dead\n")
    with pytest.raises(UserError, match='row 4: mass "dead" is not a number'):
        read_dataset(table, "regress")


def test_the_table_that_predict_writes_for_several_values_is_read_back(tmp_path):
    rows = "".join(f"{n}.png,Dry mass,{n}\n{n}.png,leaves,{10 + n}\n" for n in range(4))
    for n in range(4):
        image(tmp_path / f"{n}.png")
    dataset = read_dataset(text(tmp_path / "t.csv", f"path,label,value\n{rows}"), "regress")
    assert dataset.labels == ["dry_mass", "leaves"]
    assert everything(dataset)["3"].target.tolist() == [3, 13]


def test_copies_with_different_values_are_named(tmp_path):
    for name, like in (("a", "a"), ("b", "a"), ("c", "c"), ("d", "d"), ("e", "e")):
        image(tmp_path / f"{name}.png", like)
    table = text(tmp_path / "t.csv", "path,mass\na.png,1\nb.png,2\nc.png,3\nd.png,4\ne.png,5\n")
    assert "labels differ" in report(read_dataset(table, "regress"))
