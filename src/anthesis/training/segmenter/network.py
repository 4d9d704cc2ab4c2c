"""A segmenter: the neck's finest map, sharpened with shallower features."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from anthesis.training.network import Network, adopt_rows, convolution

_WIDTH, _EDGE_WIDTH = 32, 16


class SegmenterNetwork(Network):
    LAST_LAYERS = ("head",)

    def __init__(self, backbone: str, classes: int, pretrained: bool) -> None:
        super().__init__(backbone, pretrained)
        self.narrow = convolution(self.width, _WIDTH, 1)
        self.skip = convolution(self.finest_channels, _WIDTH, 1)
        self.blend = convolution(_WIDTH, _EDGE_WIDTH, 3)
        # Edges come from the pixels themselves: the backbone's features are four pixels apart.
        self.edges = convolution(3, _EDGE_WIDTH, 3, stride=2)
        self.head = nn.Conv2d(_EDGE_WIDTH, classes, 3, padding=1)

    def forward(self, images: Tensor) -> Tensor:
        return self.predict(images).argmax(dim=1).to(torch.uint8)

    def predict(self, images: Tensor) -> Tensor:
        """The logits of each class, as image x class x y x x."""
        features = self.features(images)
        merged = self.blend(_doubled(self.narrow(features.maps[0])) + self.skip(features.finest))
        merged = _doubled(merged) + self.edges(features.pixels)
        return _doubled(self.head(merged).float())

    def adopt_head(self, stored: dict[str, Tensor], numbers: list[int | None]) -> None:
        adopt_rows(self.head, "head", stored, numbers)


def _doubled(features: Tensor) -> Tensor:
    return functional.interpolate(features, scale_factor=2.0, mode="bilinear")
