"""A YOLOv3-style detector: three scales of three anchors."""

import math

import torch
from torch import Tensor, nn

from anthesis.training.network import STRIDES_PX, Network, adopt_rows

ANCHORS_PER_SCALE = 3
_PRIOR_SCORE = 0.005


class DetectorNetwork(Network):
    LAST_LAYERS = ("heads",)
    anchors_px: Tensor

    def __init__(self, backbone: str, anchors_px: Tensor, classes: int, pretrained: bool) -> None:
        """`anchors_px` holds nine widths and heights, smallest first."""
        super().__init__(backbone, pretrained)
        self.heads = nn.ModuleList(_head(self.width, classes) for _ in STRIDES_PX)
        self.register_buffer("anchors_px", anchors_px.float().view(len(STRIDES_PX), -1, 2))

    def forward(self, images: Tensor) -> tuple[Tensor, Tensor]:
        corners_px, logits, _ = self.predict(images)
        return corners_px, logits.sigmoid()

    def predict(self, images: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Corners, class logits, and each prediction's prior: x, y, width, height and stride."""
        maps = self.features(images).maps
        # Eight bits of mantissa would put a large box's edge a pixel out.
        with torch.autocast(images.device.type, enabled=False):
            outputs = [head(mixed.float()) for head, mixed in zip(self.heads, maps, strict=True)]
        priors = torch.cat([self._priors(level, output) for level, output in enumerate(outputs)])
        raw = torch.cat([_one_row_per_anchor(output) for output in outputs], dim=1)
        # Offsets count in whichever is larger, so that a large box's centre is as easy to reach.
        centres = priors[:, :2] + raw[..., :2] * torch.maximum(priors[:, 4:], priors[:, 2:4] / 4)
        halves = priors[:, 2:4] / 2 * raw[..., 2:4].clamp(-4, 4).exp()
        return torch.cat([centres - halves, centres + halves], dim=-1), raw[..., 4:], priors

    def adopt_head(self, stored: dict[str, Tensor], numbers: list[int | None]) -> None:
        """A new class starts as the parent's first, which already knows an object from a wall."""
        fields = len(stored["heads.0.bias"]) // ANCHORS_PER_SCALE
        own = [0, 1, 2, 3, *(4 + (number or 0) for number in numbers)]
        rows: list[int | None] = [a * fields + f for a in range(ANCHORS_PER_SCALE) for f in own]
        for level, head in enumerate(self.heads):
            adopt_rows(head, f"heads.{level}", stored, rows)

    def _priors(self, level: int, output: Tensor) -> Tensor:
        rows, columns = output.shape[2:]
        stride = STRIDES_PX[level]
        zeros = output.new_zeros(rows, columns, ANCHORS_PER_SCALE)
        x = (torch.arange(columns, device=output.device).view(1, -1, 1) + 0.5) * stride
        y = (torch.arange(rows, device=output.device).view(-1, 1, 1) + 0.5) * stride
        width, height = self.anchors_px[level].unbind(-1)
        fields = [zeros + field for field in (x, y, width, height, stride)]
        return torch.stack(fields, dim=-1).view(-1, 5)


def _one_row_per_anchor(output: Tensor) -> Tensor:
    fields = output.shape[1] // ANCHORS_PER_SCALE
    return output.permute(0, 2, 3, 1).reshape(output.shape[0], -1, fields)


def _head(width: int, classes: int) -> nn.Module:
    head = nn.Conv2d(width, ANCHORS_PER_SCALE * (4 + classes), 1)
    nn.init.normal_(head.weight, std=0.01)
    bias = torch.zeros(ANCHORS_PER_SCALE, 4 + classes)
    bias[:, 4:] = math.log(_PRIOR_SCORE / (1 - _PRIOR_SCORE))
    head.bias = nn.Parameter(bias.flatten())
    return head
