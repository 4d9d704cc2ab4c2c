"""Compares our boxes with those of a model's own tool, on real ONNX exports.

    python benchmarks/other_models.py FOLDER [CASE ...]

It needs ultralytics and yolov5, which are AGPL, so run it in an environment of its own, with
ANTHESIS_DATA set. The networks have seeded weights, shifted until they fire on the pictures:
their boxes mean nothing, but they pass through every step that a trained model's do.
"""

import os
import sys
import warnings
from functools import partial
from pathlib import Path

os.environ |= {"YOLO_OFFLINE": "1", "YOLO_AUTOINSTALL": "false", "YOLO_VERBOSE": "false"}

import cv2
import numpy as np
import onnxruntime
import torch
import torchvision
from scipy.optimize import linear_sum_assignment
from ultralytics import RTDETR, YOLO
from ultralytics.nn.tasks import DetectionModel

from anthesis.errors import UserError
from anthesis.inference.detector import detect
from anthesis.inference.session import open_model
from anthesis.store.decode import Frame

NAMES = ["flower", "flower bud", "pod"]
SIZE_PX = 256


def pictures():
    """Real frames: one to be shrunk, a tall one, and one to be enlarged."""
    chambers = Path(os.environ["ANTHESIS_DATA"]) / "chambers"
    paths = [*sorted(chambers.glob("danforth/*.jpg")), min(chambers.glob("unl-maize/*.jpg"))]
    return [
        cv2.resize(cv2.imread(str(path), cv2.IMREAD_COLOR_RGB), size, interpolation=cv2.INTER_AREA)
        for path, size in zip(paths, [(613, 514), (301, 467), (150, 97)], strict=True)
    ]


def make_fire(network, score_layers, size_px=SIZE_PX):
    """Fits the batch norms to the pictures, then lifts one score in 200 over a half."""
    batch = np.stack([cv2.resize(rgb, (size_px, size_px)) for rgb in pictures()])
    batch = torch.tensor(batch).permute(0, 3, 1, 2) / 255
    network.eval()
    for layer in network.modules():
        if isinstance(layer, torch.nn.BatchNorm2d):
            layer.train().momentum = 1.0

    def lift(layer, _, output):
        logits = output - layer.bias.view(-1, 1, 1)
        layer.weight /= logits.std()
        layer.bias.fill_(-(logits / logits.std()).quantile(0.995))

    hooks = [layer.register_forward_hook(lift) for layer in score_layers]
    with torch.no_grad():
        network(batch)
    for hook in hooks:
        hook.remove()
    return network.eval()


def ultralytics_case(config, path, classes=3, **options):
    tool = RTDETR if "rtdetr" in config else YOLO
    if not path.exists():
        model = tool(config)
        if model.task == "detect" and tool is YOLO:
            model.model = DetectionModel(config, nc=classes, verbose=False)
            model.model.names, model.model.task = dict(enumerate(NAMES[:classes])), "detect"
            model.model.args = {"imgsz": SIZE_PX, "data": ""}
            head = model.model.model[-1]
            branches = [*head.cv3, *getattr(head, "one2one_cv3", [])]
            make_fire(model.model, [branch[-1] for branch in branches])
        elif tool is RTDETR:
            make_fire(model.model, [])
            model.model.model[-1].dec_score_head[-1].bias.data.fill_(-2.5)
        Path(model.export(format="onnx", **{"imgsz": SIZE_PX} | options)).rename(path)

    def predict(rgb):
        bgr = [np.ascontiguousarray(rgb[..., ::-1])] * options.get("batch", 1)
        return tool(str(path)).predict(bgr, device="cpu", imgsz=SIZE_PX)[0].boxes.data.numpy()

    return predict


def classic_case(path, classes=3, dynamic=False, half=False):
    import yolov5
    from yolov5.export import export_onnx
    from yolov5.models.yolo import Model

    if not path.exists():
        network = Model(Path(yolov5.__file__).parent / "models/yolov5n.yaml", nc=classes)
        network.names, head = dict(enumerate(NAMES[:classes])), network.model[-1]
        make_fire(network, head.m)
        for layer in head.m:
            fields = layer.bias.data.view(3, -1)
            fields[:, :4], fields[:, 5:] = 0, 11 if classes == 1 else 1
        head.inplace, head.dynamic, head.export = False, dynamic, True
        image = torch.zeros(1, 3, SIZE_PX, SIZE_PX)
        network, image = (network.half(), image.half()) if half else (network, image)
        export_onnx(network, image, path, 17, dynamic, False)

    def predict(rgb):
        from yolov5.utils.augmentations import letterbox
        from yolov5.utils.general import non_max_suppression, scale_boxes

        # The steps of its detect.py, where a dynamic model gets its default size.
        canvas = letterbox(rgb, 640 if dynamic else SIZE_PX, auto=dynamic)[0]
        image = torch.tensor(canvas).permute(2, 0, 1)[None] / 255
        feed = {"images": (image.half() if half else image).numpy()}
        (output,) = onnxruntime.InferenceSession(path).run(None, feed)
        (rows,) = non_max_suppression(torch.tensor(output).float(), max_det=1000)
        rows[:, :4] = scale_boxes(canvas.shape[:2], rows[:, :4], rgb.shape)
        return rows.numpy()

    return predict


def torchvision_case(builder, path, has_batch_axis, **options):
    """Against the network in torch. Its outputs are named in the order of Faster R-CNN's."""
    network = builder(weights_backbone=None, num_classes=len(NAMES) + 1, **options)
    make_fire(network, [])
    image = torch.tensor(pictures()[0]).permute(2, 0, 1) / 255
    if not path.exists():
        torch.onnx.export(
            network,
            (image[None] if has_batch_axis else [image],),
            path,
            input_names=["image"],
            output_names=["boxes", "labels", "scores"],
            dynamic_axes={"image": {1 + has_batch_axis: "y", 2 + has_batch_axis: "x"}},
            opset_version=17,
        )
    path.with_suffix(".txt").write_text("\n".join(["__background__", *NAMES]))

    def predict(rgb):
        with torch.no_grad():
            (found,) = network([torch.tensor(rgb).permute(2, 0, 1) / 255])
        rows = np.column_stack([found["boxes"], found["scores"], found["labels"] - 1])
        return rows[rows[:, 5] >= 0]

    return predict


DETECTION = torchvision.models.detection
CASES = {
    "v8": partial(ultralytics_case, "yolov8n.yaml"),
    "v8-two-classes-half": partial(ultralytics_case, "yolov8n.yaml", classes=2, quantize=16),
    "v5u-wide-batch": partial(ultralytics_case, "yolov5n.yaml", imgsz=(192, 320), batch=2),
    "11-dynamic": partial(ultralytics_case, "yolo11n.yaml", classes=1, dynamic=True),
    "11-nms": partial(ultralytics_case, "yolo11n.yaml", nms=True),
    "v10": partial(ultralytics_case, "yolov10n.yaml", classes=1, nms=False),
    "26": partial(ultralytics_case, "yolo26n.yaml", nms=False),
    "rtdetr": partial(ultralytics_case, "yolov8n-rtdetr.yaml"),
    "v5": classic_case,
    "v5-one-class-dynamic": partial(classic_case, classes=1, dynamic=True),
    "v5-one-class-half": partial(classic_case, classes=1, half=True),
    "ssdlite": partial(
        torchvision_case, DETECTION.ssdlite320_mobilenet_v3_large, has_batch_axis=True
    ),
    "faster-rcnn": partial(
        torchvision_case, DETECTION.fasterrcnn_mobilenet_v3_large_320_fpn, has_batch_axis=False
    ),
} | {
    task: partial(ultralytics_case, f"yolo11n-{task}.yaml", imgsz=64)
    for task in ("seg", "pose", "obb", "cls")
}


def compare(path, predict):
    """Boxes over 0.25 that have an area. Two are the same within 2 px and a score of 0.001."""
    model, counts = open_model(path), np.zeros(3, int)
    for rgb in pictures():
        found, theirs = detect(model, Frame(rgb, *rgb.shape[1::-1])), predict(rgb)
        theirs[:, :4] = theirs[:, :4].clip(0, rgb.shape[1::-1] * 2)
        ours, theirs = (
            rows[(rows[:, 4] > 0.25) & (rows[:, 2:4] - rows[:, :2] >= 1).all(axis=1)]
            for rows in (np.column_stack([found.corners_px, found.scores, found.classes]), theirs)
        )
        is_same = (np.abs(ours[:, None] - theirs) <= [2, 2, 2, 2, 0.001, 0]).all(axis=2)
        counts += len(theirs), len(ours), is_same[linear_sum_assignment(~is_same)].sum()
    return " | ".join(map(str, counts))


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    # YOLOv5 and torchvision's detectors were written for the exporter that traces.
    torch.onnx.export = partial(torch.onnx.export, dynamo=False)
    folder = Path(sys.argv[1]).resolve()
    folder.mkdir(parents=True, exist_ok=True)
    os.chdir(folder)
    print("Export | their boxes | ours | the same")
    for name in sys.argv[2:] or CASES:
        torch.manual_seed(0)
        path = folder / f"{name}.onnx"
        predict = CASES[name](path)
        try:
            print(f"{name} | {compare(path, predict)}", flush=True)
        except UserError as error:
            print(f"{name} | refused: {error}", flush=True)
