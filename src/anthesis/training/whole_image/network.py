"""Networks that answer for a whole image by pooling a map, which is then their explanation."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from anthesis.training.network import STRIDES_PX, Network, adopt_rows

_MEAN_WEIGHT = 3


class _MappingNetwork(Network):
    LAST_LAYERS = ("coarse", "fine")

    def __init__(self, backbone: str, outputs: int, pretrained: bool) -> None:
        super().__init__(backbone, pretrained)
        # The deep features say what is there, as they were pretrained to; the neck says where.
        self.coarse = nn.Conv2d(self.deepest_channels, outputs, 1, bias=False)
        self.fine = nn.Conv2d(self.width, outputs, 1)
        for weights in (*self.coarse.parameters(), *self.fine.parameters()):
            nn.init.normal_(weights, std=0.005)

    def evidence(self, images: Tensor) -> Tensor:
        features = self.features(images)
        with torch.autocast(images.device.type, enabled=False):
            coarse = functional.interpolate(
                self.coarse(features.deepest.float()),
                scale_factor=STRIDES_PX[-1] / STRIDES_PX[0],
                mode="bilinear",
            )
            return coarse + self.fine(features.maps[0].float())

    def adopt_head(self, stored: dict[str, Tensor], numbers: list[int | None]) -> None:
        adopt_rows(self.coarse, "coarse", stored, numbers)
        adopt_rows(self.fine, "fine", stored, numbers)


class ClassifierNetwork(_MappingNetwork):
    """Pools by log-sum-exp, so that one small lesion can decide, and by the mean, for the rest."""

    def forward(self, images: Tensor) -> tuple[Tensor, Tensor]:
        evidence = self.evidence(images)
        # Both poolings together: evidence that rises everywhere counts this many times.
        shares = ((1 + _MEAN_WEIGHT) * evidence).flatten(2).softmax(dim=2).view_as(evidence)
        return _pooled(evidence).softmax(dim=1), shares

    def predict(self, images: Tensor) -> Tensor:
        return _pooled(self.evidence(images))


def _pooled(evidence: Tensor) -> Tensor:
    return evidence.flatten(2).logsumexp(dim=2) + _MEAN_WEIGHT * evidence.mean(dim=(2, 3))


class RegressorNetwork(_MappingNetwork):
    """Adds up a density, as areas, counts and masses add up over an image."""

    floor: Tensor
    unit: Tensor

    def __init__(self, backbone: str, floor: Tensor, unit: Tensor, pretrained: bool) -> None:
        """An empty map gives each value's `floor`, and one of zeros its `floor` plus `unit`."""
        super().__init__(backbone, len(floor), pretrained)
        self.register_buffer("floor", floor.float())
        self.register_buffer("unit", unit.float())

    def forward(self, images: Tensor) -> tuple[Tensor, Tensor]:
        density = self._density(images)
        mean = density.mean(dim=(2, 3), keepdim=True)
        return self.floor + self.unit * mean.flatten(1), (density - mean).relu()

    def predict(self, images: Tensor) -> Tensor:
        return self.floor + self.unit * self._density(images).mean(dim=(2, 3))

    def _density(self, images: Tensor) -> Tensor:
        return functional.elu(self.evidence(images)) + 1
