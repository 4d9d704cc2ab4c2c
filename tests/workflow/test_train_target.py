"""The target `train`. What the command itself learns is tested in tests/training."""

import json
import os
from pathlib import Path

import pytest
import toy
from toy_roots import save
from workflow_runs import run_workflow

from anthesis.errors import UserError
from anthesis.planning.shards import Machine
from anthesis.planning.training_need import check_training, plan_training
from anthesis.settings.reading import parse_settings
from anthesis.steps import train

# Stands in for the command, and writes the words that it was given as its model.
_ECHO = "import json, sys; open(sys.argv[4][6:], 'w').write(json.dumps(sys.argv[1:]))"


@pytest.fixture
def training(tmp_path):
    data = tmp_path / "it's $HOME; labels"
    for number in range(4):
        save(data / f"pictures/{number}.png", toy.picture(stem_px=40 + number))
    (data / "leaves.csv").write_text("image,leaves\n0.png,1\n1.png,2\n2.png,3\n3.png,4\n")
    return {"kind": "regress", "data": str(data / "leaves.csv"), "out": str(tmp_path / "m 1.onnx")}


def run(training, **changes):
    """Returns whether there was work."""
    settings = parse_settings({"training": training | changes})
    check_training(settings.training)
    planned = plan_training(settings, Machine(1, False))
    for receipt in map(Path, planned.due):
        receipt.parent.mkdir(exist_ok=True)
        train.run_training(planned.job["arguments"], planned.out, receipt, receipt.parent / "log")
    return bool(planned.due)


def test_it_trains_again_only_when_the_model_would_differ(training, monkeypatch):
    monkeypatch.setattr(train, "_ANTHESIS", _ECHO)
    table, out = Path(training["data"]), Path(training["out"])
    training |= {"seed": 0, "options": {"batch_size": 8, "pretrained": False, "column": ["leaves"]}}
    assert run(training)
    assert json.loads(out.read_text()) == [
        *("train", "regress", str(table), f"--out={out}", "--device=auto"),
        *("--batch-size=8", "--column=leaves", "--no-pretrained", "--seed=0"),
    ]
    os.utime(table, (1, 1))
    (table.parent / "notes.txt").write_text("nothing that is learnt from")
    assert not run(training)

    table.write_text(table.read_text().replace(",4", ",5"))
    assert [run(training), run(training)] == [True, False]
    save(table.parent / "pictures/0.png", toy.picture(flowers=1))
    assert run(training)
    assert [run(training, steps=5), run(training), run(training)] == [True, True, False]
    out.unlink()
    assert run(training)


def test_a_failed_retraining_keeps_the_model_and_the_checkpoint(training, tmp_path):
    kept = [Path(training["out"]), Path(f"{training['out']}.checkpoint")]
    for path in kept:
        path.write_text("earlier")
    section = json.dumps(training | {"options": {"batch_sise": 8}})
    done = run_workflow(tmp_path, "train", "--jobs=1", check=False, training=section, device="cuda")
    assert done.returncode == 1
    assert "No such option" in done.stdout
    assert "gpu=1" in done.stdout
    assert [path.read_text() for path in kept] == ["earlier"] * 2
    assert not (tmp_path / "results").exists()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"data": None}, "needs `training.data` and `training.out`"),
        ({"data": "absent"}, "Check `training.data`"),
        ({"from": "absent.onnx"}, "Check `training.from`"),
        ({"from": "a.onnx", "out": "a.onnx"}, "are one file"),
        ({"options": {"device": "cuda"}}, "Set `device` instead"),
        ({"options": {"column": "height"}}, "height"),
    ],
)
def test_bad_settings_stop_it_before_a_job(training, change, message):
    with pytest.raises(UserError, match=message):
        run(training, **change)
