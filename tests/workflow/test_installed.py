"""The package away from its clone."""

import shutil
import sys
import zipfile

import pytest
from workflow_runs import ENVIRONMENT, read_tables, run_command

from anthesis.bundled import PROJECT
from anthesis.planning import revisions
from anthesis.simulate.experiment import SimulatedExperiment


def test_a_wheel_runs_the_main_job_in_any_folder_without_torch(tmp_path):
    run_command(
        sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path, cwd=PROJECT
    )
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")
    (tmp_path / "site/torch.py").write_text("raise SystemExit('the pipeline imported torch')")
    experiment = SimulatedExperiment(angles_deg=(0, 90), has_top_view=False, days=range(25, 33))
    pot = experiment.pots()[0]
    day = pot.plant.flowers[0].opening_day
    experiment.photograph(tmp_path / "export", pot, days=(day - 3, day + 2))

    env = ENVIRONMENT | {"PYTHONPATH": str(tmp_path / "site")}
    run_command("anthesis", "init", "my trial", "--images", "export", cwd=tmp_path, env=env)
    folder = tmp_path / "my trial"
    assert "lemnatec" in run_command("anthesis", "check", cwd=folder, env=env).stdout
    where = "from anthesis.bundled import SNAKEFILE; print(SNAKEFILE)"
    assert str(tmp_path) in run_command("python", "-c", where, cwd=folder, env=env).stdout
    run_command("snakemake", cwd=folder, env=env)
    assert read_tables(folder / "results")["phenotypes"]["first_flower_day"].to_list() == [5]
    assert "Freed" in run_command("anthesis", "prune", "--archived", cwd=folder, env=env).stdout
    again = run_command("anthesis", "init", ".", cwd=folder, env=env, check=False)
    assert "exists, and is left as it is" in again.stdout


@pytest.mark.parametrize(
    ("file", "old", "new", "changed"),
    [
        ("inference/boxes.py", "_IOU = 0.45", "_IOU = 0.5", {"infer", "models"}),
        ("inference/boxes.py", "best first", "the best one first", set()),
        ("traits/shape.py", "import cv2", "import cv2\n\nEXTRA = 1", {"measure"}),
        ("timeline/flowering.py", "_LEAST_SIGHTINGS = 2", "_LEAST_SIGHTINGS = 3", set()),
    ],
)
def test_a_stages_revision_follows_its_code(tmp_path, monkeypatch, file, old, new, changed):
    before = revisions.revisions()
    copy = shutil.copytree(revisions.PACKAGE, tmp_path / "anthesis")
    monkeypatch.setattr(revisions, "PACKAGE", copy)
    assert revisions.revisions() == before
    (copy / file).write_text((copy / file).read_text().replace(old, new))
    revisions._code.cache_clear()
    after = revisions.revisions()
    assert {stage for stage in after if after[stage] != before[stage]} == {"package", *changed}
