"""Another tool's detector, made to answer as ours do. What cannot be read for sure is refused."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import onnxruntime

from anthesis.arrays import Array
from anthesis.errors import UserError
from anthesis.inference.card import ModelCard
from anthesis.inference.class_names import (
    ClassNames,
    as_labels,
    names_of_columns,
    names_of_numbers,
    read_class_names,
)
from anthesis.inference.foreign_heads import Candidates, Head, listed_head, yolo_head
from anthesis.inference.foreign_input import Fit, ImagePort, Placement, image_port
from anthesis.inference.prepare import COARSEST_STRIDE_PX
from anthesis.inference.probe import probe_picture
from anthesis.limits import LOWEST_SCORE, WORKING_SIZE_PX

_YOLO_SIZE_PX = 640
_PROBE_SHAPE_PX = (640, 480)
# Boxes that all end within this distance of the origin are shares of the image.
_LARGEST_SHARE = 2
_KNOWN = (
    "Give a file made by `anthesis train`, a detector exported by Ultralytics or YOLOv5, or one "
    "that turns an RGB image into boxes, scores and labels. Or run it elsewhere, and give its "
    "boxes as `detections`."
)


@dataclass(frozen=True)
class _Network:
    name: str
    session: onnxruntime.InferenceSession
    port: ImagePort
    stride_px: int

    def run(self, rgb: Array, fit: Fit, size_px: int) -> tuple[list[Array], Placement]:
        fixed_px = self.port.fixed_px
        if fixed_px and max(*fixed_px, COARSEST_STRIDE_PX) != max(size_px, COARSEST_STRIDE_PX):
            raise UserError(
                f"The model {self.name} takes only {fixed_px[0]} x {fixed_px[1]} px. Unset "
                "`detect.input_size_px`, or export it again at that size or with dynamic shapes."
            )
        tensor, placement = self.port.place(rgb, fit, size_px, self.stride_px)
        try:
            outputs = self.session.run(None, {self.port.name: tensor})
        except Exception as error:  # the library's errors share no narrower base
            raise UserError(
                f"The model {self.name} fails on an input of shape {tensor.shape}: "
                f"{str(error).splitlines()[0][:300]}. Export it again, at a fixed size."
            ) from error
        return [np.asarray(output) for output in outputs], placement


@dataclass(frozen=True)
class ForeignDetector:
    network: _Network
    head: Head
    is_from_ultralytics: bool

    def run(self, rgb: Array, card: ModelCard) -> list[Array]:
        """Corners in the pixels of `rgb`, and box x label scores."""
        outputs, placement = self.network.run(rgb, self.head.fit, card.input_size_px)
        corners_px, scores, classes = self.read(outputs, placement)
        if unnamed := set(classes.tolist()) - set(card.label_of_class):
            raise UserError(
                f"The model {self.network.name} found class {min(unnamed)}, which has no name. "
                "List all its classes with their numbers, as in `1 flower`, in a .txt file named "
                "after the model."
            )
        by_label = np.zeros((len(scores), len(card.labels)), np.float32)
        for number in np.unique(classes).tolist():
            if (label := card.label_of_class[number]) is not None:
                by_label[classes == number, label] = scores[classes == number]
        return [placement.to_picture(corners_px), by_label]

    def read(self, outputs: list[Array], placement: Placement) -> Candidates:
        """Checked on every image, since the trial picture may have brought out no box."""
        corners_px, scores, classes = self.head.read(outputs, placement.canvas_px)
        sizes_px = corners_px[:, 2:] - corners_px[:, :2]
        is_inverted = sizes_px[scores >= self.head.threshold].min(axis=1) < 0
        kept = (scores >= LOWEST_SCORE) & np.isfinite(corners_px).all(axis=1) & (classes >= 0)
        # Lists of a fixed length are filled up with -1.
        if (scores > 1.001).any() or ((scores < 0) & (scores != -1)).any():
            problem = "scores outside 0 to 1"
        elif (classes[kept] % 1).any():
            problem = "classes that are not whole numbers"
        elif sizes_px.any() and np.abs(corners_px).max() <= _LARGEST_SHARE:
            problem = "boxes as shares of the image, whose order of values cannot be told"
        # A barely trained YOLO26 does give such boxes, which are dropped later.
        elif is_inverted.sum() > len(is_inverted) / 2 and not self.is_from_ultralytics:
            problem = "boxes that end before they start"
        else:
            return corners_px[kept], scores[kept].clip(max=1), classes[kept].astype(int)
        raise UserError(
            f"The model {self.network.name} gives {problem}. Export it with boxes as x_min, y_min, "
            "x_max and y_max in pixels, scores from 0 to 1, and class numbers."
        )


def open_foreign(
    path: Path, session: onnxruntime.InferenceSession, card: ModelCard | None
) -> tuple[ForeignDetector, ModelCard]:
    """`card` is what an earlier opening gave, where the class names lay beside the file."""
    metadata = session.get_modelmeta().custom_metadata_map
    if (task := metadata.get("task", "detect")) != "detect" and "imgsz" in metadata:
        raise UserError(
            f"The model {path} is an Ultralytics `{task}` model, and only `detect` models are "
            "read. Train and export one of those, or give its boxes as `detections`."
        )
    port = image_port(session)
    if port is None:
        inputs = ", ".join(f"{port.name} {port.shape}" for port in session.get_inputs())
        raise UserError(f"The model {path} takes {inputs}, and not one RGB image. {_KNOWN}")
    stride_px = max([COARSEST_STRIDE_PX, *_numbers(metadata, "stride")])
    # Early YOLOv5 exports also give their three raw grids.
    is_yolo = all(len(grid.shape) == 5 for grid in session.get_outputs()[1:])
    usual_px = _YOLO_SIZE_PX if is_yolo else WORKING_SIZE_PX
    size_px = max(port.fixed_px or _numbers(metadata, "imgsz") or [usual_px])
    network = _Network(str(path), session, port, stride_px)
    outputs, placement = network.run(
        probe_picture(*_PROBE_SHAPE_PX), "letterbox" if is_yolo else "whole", size_px
    )
    names = None if card else read_class_names(path, metadata)
    if is_yolo:
        classes_known = card.label_of_class if card else names.by_number if names else {}
        head = yolo_head(outputs[0], placement.canvas_px, metadata, len(classes_known) or None)
    else:
        head = listed_head(outputs, [port.name for port in session.get_outputs()])
    if head is None:
        shapes = ", ".join(" x ".join(map(str, output.shape)) for output in outputs)
        named = f" with the {len(names.by_number)} classes in {names.source}" if names else ""
        raise UserError(
            f"The model {path} does not carry its labels as ours do, and has an unknown output "
            f"shape: {shapes} is not that of a detector{named}. {_KNOWN}"
        )
    detector = ForeignDetector(network, head, metadata.get("author") == "Ultralytics")
    detector.read(outputs, placement)
    if card is None:
        _, scores, classes = head.read(outputs, placement.canvas_px)
        seen = set(classes[(scores > 0) & (classes >= 0)].astype(int).tolist())
        card = _card(head, names, seen, size_px)
    return detector, card


def _card(head: Head, names: ClassNames | None, seen: set[int], size_px: int) -> ModelCard:
    if head.counts_from_zero:
        named = names_of_columns(names, head.class_count or max({0, *seen}) + 1)
    else:
        named = names_of_numbers(names, seen)
    labels, label_of_class = as_labels(named)
    if names and not labels:
        raise UserError(f"There is no class but the background in {names.source}. List them all.")
    return ModelCard(
        labels=labels,
        label_of_class=label_of_class,
        input_size_px=max(size_px, COARSEST_STRIDE_PX),
        threshold=head.threshold,
    )


def _numbers(metadata: Mapping[str, str], key: str) -> list[int]:
    return [int(digits) for digits in re.findall(r"\d+", metadata.get(key, ""))]
