"""The choices of a training run. Imports nothing heavy, so the command line can show defaults."""

from dataclasses import asdict, dataclass, fields, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from anthesis.bundled import STARTER_MODEL

if TYPE_CHECKING:
    from anthesis.inference.card import ModelCard

DEFAULT_BACKBONE = "mobilenetv4_conv_small.e2400_r224_in1k"
LARGEST_INPUT_PX = 8192
DEFAULT_STEPS = {"detect": 1500, "classify": 2500, "regress": 1500, "segment": 2500}
FINE_TUNING_STEPS = 1000
_LEARNING_RATES = {"detect": 2e-3, "classify": 1e-3, "regress": 1e-3, "segment": 2e-3}


@dataclass(frozen=True)
class Recipe:
    """What is unset follows from the kind of model, or from the data."""

    backbone: str = DEFAULT_BACKBONE
    pretrained: bool = True
    steps: int | None = None
    batch_size: int | None = None
    learning_rate: float | None = None
    input_size_px: int | None = None
    upright: bool | None = None  # if not, images are also turned upside down and on their side
    seed: int = 0
    device: str = "auto"
    start_from: Path | None = None  # one of our models, which then gives the backbone

    def completed(self, kind: str) -> Self:
        steps = FINE_TUNING_STEPS if self.start_from else DEFAULT_STEPS[kind]
        rate = _LEARNING_RATES[kind] / (2 if self.start_from else 1)
        return replace(
            self,
            steps=self.steps or steps,
            learning_rate=self.learning_rate or rate,
            # Which way is up helps to find a flower or to count leaves, but not to see a lesion.
            upright=kind in ("detect", "regress") if self.upright is None else self.upright,
        )

    def for_card(self) -> dict[str, Any]:
        """A parent is kept by its name alone: a model file travels, and holds no paths."""
        parent = self.start_from and self.start_from.name
        parent = "starter" if self.start_from == STARTER_MODEL else parent
        return {k: v for k, v in asdict(self).items() if k != "device"} | {"start_from": parent}

    @classmethod
    def like(cls, card: "ModelCard") -> Self:
        """How that model was trained. Any parent but the starter may have seen the same images."""
        stored: dict[str, Any] = {"backbone": card.backbone or DEFAULT_BACKBONE, **card.recipe}
        parent = stored.pop("start_from", None)
        recipe = cls(**{f.name: stored[f.name] for f in fields(cls) if f.name in stored})
        if parent == "starter":
            return replace(recipe, start_from=STARTER_MODEL)
        return replace(recipe, steps=None, learning_rate=None) if parent else recipe
