"""What every kind of network shares: a timm backbone and a top-down neck of three scales."""

import logging
from dataclasses import dataclass
from typing import Any

import timm
import torch
from torch import Tensor, nn
from torch.nn import functional

from anthesis.errors import UserError

STRIDES_PX = (8, 16, 32)
_HEAVY_BACKBONE_CHANNELS = 256  # at stride 8


def convolution(
    inputs: int, outputs: int, size: int, stride: int = 1, groups: int = 1
) -> nn.Module:
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, size, stride, (size - 1) // 2, groups=groups, bias=False),
        nn.BatchNorm2d(outputs),
        nn.ReLU(inplace=True),
    )


def mixer(width: int, heavy: bool) -> nn.Module:
    """YOLOv3's full convolutions behind a large backbone; separable ones behind a small one."""
    groups = 1 if heavy else width
    return nn.Sequential(
        convolution(width, width, 3, groups=groups),
        convolution(width, width, 1),
        convolution(width, width, 3, groups=groups),
        convolution(width, width, 1),
    )


class _Float32Convolution(nn.Conv2d):
    """On a CPU, strided or wide depthwise layers train eight times slower in bfloat16."""

    def forward(self, features: Tensor) -> Tensor:
        if not torch.is_autocast_enabled("cpu"):
            return super().forward(features)
        with torch.autocast("cpu", enabled=False):
            return super().forward(features.float()).to(features.dtype)


@dataclass(frozen=True)
class Features:
    pixels: Tensor  # the normalised image
    finest: Tensor  # the backbone's, at stride 4
    deepest: Tensor  # the backbone's, at stride 32
    maps: list[Tensor]  # the neck's, at `STRIDES_PX`


class Network(nn.Module):
    """`forward` takes (image, y, x, RGB) bytes and is what ships. `predict` feeds the loss."""

    LAST_LAYERS: tuple[str, ...]  # those with an output for each label
    # Not `mean`: the exporter gives that name to a pooling layer too.
    pixel_mean: Tensor
    pixel_spread: Tensor

    def __init__(self, backbone: str, pretrained: bool) -> None:
        super().__init__()
        self.backbone = _load_backbone(backbone, pretrained)
        features = self.backbone.feature_info
        if not {4, *STRIDES_PX} <= set(features.reduction()):
            raise UserError(
                f"The backbone `{backbone}` has no features at strides 4, 8, 16 and 32. "
                "Choose a convolutional one, such as resnet18."
            )
        self._taps = [features.reduction().index(stride) for stride in (4, *STRIDES_PX)]
        self.finest_channels, *channels = [features.channels()[tap] for tap in self._taps]
        self.deepest_channels = channels[-1]
        heavy = channels[0] >= _HEAVY_BACKBONE_CHANNELS
        self.width = 256 if heavy else 64
        # A first floret is a few pixels wide, so the finest scale also sees stride-4 features.
        self.detail = convolution(self.finest_channels, self.width, 2, stride=2)
        self.laterals = nn.ModuleList(convolution(count, self.width, 1) for count in channels)
        self.mixers = nn.ModuleList(mixer(self.width, heavy) for _ in STRIDES_PX)

        statistics = self.backbone.pretrained_cfg
        self.register_buffer("pixel_mean", torch.tensor(statistics["mean"]).view(1, 3, 1, 1) * 255)
        self.register_buffer("pixel_spread", torch.tensor(statistics["std"]).view(1, 3, 1, 1) * 255)

    def features(self, images: Tensor) -> Features:
        pixels = (images.permute(0, 3, 1, 2).float() - self.pixel_mean) / self.pixel_spread
        stages = self.backbone(pixels)
        finest, *scales = [stages[tap] for tap in self._taps]
        maps: list[Tensor] = []
        for level in reversed(range(len(STRIDES_PX))):
            merged = self.laterals[level](scales[level])
            if maps:
                merged = merged + functional.interpolate(maps[0], scale_factor=2.0)
            if level == 0:
                merged = merged + self.detail(finest)
            maps.insert(0, self.mixers[level](merged))
        return Features(pixels, finest, scales[-1], maps)

    def freeze_first_layers(self) -> None:
        """Those up to stride 4. Pretrained, they suit any image, and cost a third of a step."""
        weights = list(self.backbone.parameters())
        finest = self.backbone.eval()(torch.zeros(1, 3, 64, 64))[self._taps[0]]
        self.backbone.train()
        gradients = torch.autograd.grad(finest.sum(), weights, allow_unused=True)
        for weight, gradient in zip(weights, gradients, strict=True):
            weight.requires_grad = gradient is None
        for layer in self.backbone.modules():
            if any(not weight.requires_grad for weight in layer.parameters(recurse=False)):
                layer.eval()

    def predict(self, images: Tensor) -> Any:
        raise NotImplementedError

    def adopt_head(self, stored: dict[str, Tensor], numbers: list[int | None]) -> None:
        """Take over the last layer of a parent of the same kind, whose labels `numbers` name."""
        raise NotImplementedError


def adopt_rows(
    layer: nn.Module, name: str, stored: dict[str, Tensor], rows: list[int | None]
) -> None:
    """Copy the given outputs of the stored layer. An output with None stays as it is."""
    for part, weights in layer.named_parameters():
        for row, source in enumerate(rows):
            if source is not None:
                weights.data[row] = stored[f"{name}.{part}"][source]


def _load_backbone(name: str, pretrained: bool) -> Any:
    if not timm.is_model(name):
        raise UserError(f"`{name}` is not a timm model. Try mobilenetv4_conv_small or darknet53.")
    # It warns that the classifier's weights are left over, as they are meant to be.
    logging.getLogger("timm").setLevel(logging.ERROR)
    try:
        backbone: Any = timm.create_model(name, pretrained=pretrained, features_only=True)
    except (OSError, RuntimeError) as error:
        raise UserError(
            f"The backbone `{name}` could not be loaded ({str(error).splitlines()[0]}). Its "
            "weights are downloaded: run once with a network, or pass --no-pretrained."
        ) from error
    for layer in backbone.modules():
        depthwise = type(layer) is nn.Conv2d and layer.groups == layer.in_channels
        if depthwise and (layer.stride, layer.kernel_size) != ((1, 1), (3, 3)):
            layer.__class__ = _Float32Convolution
    return backbone
