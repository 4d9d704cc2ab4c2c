"""What a model file says about itself, in its ONNX metadata."""

from typing import Literal, Self

from pydantic import BaseModel, Field, model_validator

METADATA_KEY = "anthesis"

Kind = Literal["detect", "classify", "regress", "segment"]
NOUNS: dict[Kind, str] = {
    "detect": "detector",
    "classify": "classifier",
    "regress": "regressor",
    "segment": "segmenter",
}
# Every kind takes `images`: bytes, as image x y x x x RGB.
OUTPUTS: dict[Kind, list[str]] = {
    "detect": ["boxes", "scores"],  # image x box x corners, and image x box x label
    "classify": ["scores", "maps"],  # image x label, and image x label x y x x
    "regress": ["values", "maps"],  # the same shapes
    "segment": ["mask"],  # image x y x x, each pixel the number of its label
}


class ModelCard(BaseModel):
    format: Literal[1] = 1
    kind: Kind = "detect"
    # Classes, or the names of a regressor's values. A segmenter's first is the background.
    labels: list[str] = Field(min_length=1)
    input_size_px: int = Field(ge=32)
    # Width and height, to which a classifier's or a regressor's image is stretched.
    input_shape_px: tuple[int, int] | None = None
    threshold: float = Field(0.5, gt=0, le=1)
    backbone: str = ""
    anchors_px: list[tuple[float, float]] = []
    # Only for another tool's model: which label each of its class numbers is. None is background.
    label_of_class: dict[int, int | None] = {}
    recipe: dict[str, int | float | bool | str | None] = {}  # how it was trained

    @model_validator(mode="after")
    def _whole_images_have_a_shape(self) -> Self:
        if self.kind in ("classify", "regress") and self.input_shape_px is None:
            raise ValueError("input_shape_px is missing")
        return self
