import cv2
import numpy as np
import pytest
import torch
from workflow_runs import ENVIRONMENT, run_command

from anthesis.bundled import STARTER_MODEL
from anthesis.datasets.examples import Example, LabelledBoxes
from anthesis.inference.card import ModelCard
from anthesis.inference.folder import predict_folder
from anthesis.inference.prepare import prepare
from anthesis.inference.session import open_model
from anthesis.simulate.scenes import random_scene, save_as_yolo
from anthesis.training.detector.anchors import anchor_analysis, fit_anchors
from anthesis.training.detector.crops import Sample, draw_sample
from anthesis.training.detector.loss import detection_loss
from anthesis.training.detector.network import DetectorNetwork
from anthesis.training.detector.task import choose_input_size
from anthesis.training.export import export, inherit
from anthesis.training.pictures import Pictures
from anthesis.training.recipe import DEFAULT_BACKBONE

torch.set_num_threads(1)  # beside other tests, its threads would only wait for each other
ANCHORS_PX = torch.linspace(8, 96, 9).repeat(2, 1).T.contiguous()


def write_discs(folder, count):
    rng = np.random.default_rng(0)
    for number in range(count):
        rgb = rng.integers(60, 120, (96, 96, 3), np.uint8)
        x, y, radius = *rng.integers(20, 76, 2).tolist(), int(rng.integers(8, 16))
        cv2.circle(rgb, (x, y), radius, (240, 40, 200), -1)
        box = np.array([x - radius, y - radius, x + radius + 1, y + radius + 1])
        save_as_yolo(folder / f"{number}.jpg", rgb, [box])
    (folder / "classes.txt").write_text("disc\n")


def test_torch_and_onnx_agree(tmp_path):
    torch.manual_seed(0)
    network = DetectorNetwork(DEFAULT_BACKBONE, ANCHORS_PX, classes=2, pretrained=False)
    picture = prepare(random_scene(1_000_001).rgb[:450], 320).rgb[None]
    for head in network.heads:
        torch.nn.init.normal_(head.weight, std=0.1)
    with torch.no_grad():
        for _ in range(30):  # so that the batch norms have statistics that let a signal through
            network(torch.from_numpy(picture))
        corners_px, scores = network.eval()(torch.from_numpy(picture))
    export(
        network, ModelCard(labels=["a", "b"], input_size_px=320, threshold=0.5), tmp_path / "m.onnx"
    )
    exported = open_model(tmp_path / "m.onnx").session.run(None, {"images": picture})
    assert scores.max() > 3 * scores.min()
    np.testing.assert_allclose(exported[0], corners_px, atol=0.1)
    np.testing.assert_allclose(exported[1], scores, atol=1e-4)


def test_a_model_gives_back_its_weights_and_a_class_keeps_them_among_new_ones():
    starter = open_model(STARTER_MODEL)
    network = DetectorNetwork(starter.card.backbone, ANCHORS_PX, classes=2, pretrained=False).eval()
    card = starter.card.model_copy(update={"labels": ["fruit", "flower"]})
    inherit(network, card, STARTER_MODEL, starter.card)
    picture = random_scene(1_000_001).rgb
    with torch.no_grad():
        _, scores = network(torch.from_numpy(picture[None]))
    np.testing.assert_allclose(starter.run(picture)[1][:, 0], scores[0, :, 1], atol=1e-4)


def test_darknet53_gives_three_scales_of_three_anchors():
    network = DetectorNetwork("darknet53", ANCHORS_PX, classes=1, pretrained=False).eval()
    with torch.no_grad():
        corners_px, _ = network(torch.zeros(1, 64, 96, 3, dtype=torch.uint8))
    assert corners_px.shape == (1, 3 * (8 * 12 + 4 * 6 + 2 * 3), 4)


def test_anchors_find_the_sizes_that_boxes_have():
    sizes_px = np.repeat([(10.0, 10.0), (20.0, 60.0), (90.0, 80.0)], 30, axis=0)
    anchors_px = fit_anchors(sizes_px, 3, np.random.default_rng(0))
    np.testing.assert_allclose(anchors_px, [(10, 10), (20, 60), (90, 80)], rtol=0.05)
    fits = anchor_analysis(sizes_px, np.random.default_rng(0))
    assert fits[1] < fits[2] < 0.9
    assert fits[3] == pytest.approx(1)


@pytest.mark.parametrize(
    ("object_px", "image_px", "expected_px"),
    [
        pytest.param(30, 640, 640, id="a small image is left as it is"),
        pytest.param(200, 2400, 640, id="ordinary objects need no more than the usual size"),
        pytest.param(15, 6000, 4800, id="tiny objects in a large frame keep twelve pixels"),
        pytest.param(3000, 4000, 416, id="an object that fills the frame is seen small"),
    ],
)
def test_the_input_size_follows_the_objects(object_px, image_px, expected_px):
    assert choose_input_size(np.full((20, 2), object_px / image_px), image_px) == expected_px


def test_boxes_follow_their_objects_through_every_turn_and_mosaic(tmp_path):
    rgb = np.zeros((120, 200, 3), np.uint8)
    rgb[30:50, 60:120] = 255
    cv2.imwrite(str(tmp_path / "bar.png"), rgb)
    bar = LabelledBoxes(np.array([[0.3, 0.25, 0.6, 50 / 120]]), np.array([0]), np.array([True]))
    pictures = Pictures([Example(tmp_path / "bar.png", bar, "")], 200, lambda f, b: (f.rgb, b))
    rng, upended = np.random.default_rng(0), 0
    for is_mosaic in [True, False] * 20:
        sample = draw_sample(pictures, 256, rng, is_mosaic, upright=False)
        for left, top, right, bottom in sample.corners_px.round().astype(int):
            assert sample.rgb[top + 2 : bottom - 2, left + 2 : right - 2].mean(axis=2).min() > 90
            upended += bottom - top > 2 * (right - left)
    assert upended >= 5


def test_a_class_that_nobody_labelled_in_an_image_is_not_taught_as_absent():
    network = DetectorNetwork("test_resnet", ANCHORS_PX, classes=2, pretrained=False)
    corners_px, logits, priors = network.predict(torch.zeros(2, 64, 64, 3, dtype=torch.uint8))
    logits.retain_grad()
    box, nothing = np.array([[10.0, 10, 30, 30]]), np.empty((0, 4))
    left_half = [((0, 0, 32, 64), np.array([False, True]))]
    samples = [Sample(None, box, np.array([0]), nothing, parts) for parts in (left_half, [])]
    detection_loss(corners_px, logits, priors, samples).backward()
    is_taught = logits.grad != 0
    assert (is_taught[0, :, 1] == (priors[:, 0] >= 32)).all()
    assert is_taught[0, :, 0].all()
    assert is_taught[1].all()


def test_the_command_learns_to_find_discs(tmp_path):
    write_discs(tmp_path / "data", 40)
    options = ("--steps", 100, "--batch-size", 8, "--from", "starter")
    run_command(
        "anthesis",
        "train",
        "detect",
        "data",
        "--out",
        "m.onnx",
        *options,
        cwd=tmp_path,
        env=ENVIRONMENT | {"OMP_NUM_THREADS": "1"},
    )
    boxes, _ = predict_folder(open_model(tmp_path / "m.onnx"), tmp_path / "data", None)
    assert boxes["label"].drop_nulls().unique().to_list() == ["disc"]
    assert (boxes.drop_nulls().group_by("path").len()["len"] == 1).sum() >= 34
