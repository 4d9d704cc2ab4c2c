"""The settings of the targets `root_anatomy` and `train`."""

from typing import Annotated, Literal

from pydantic import ConfigDict, Field, StrictBool

from anthesis.settings.section import AnyCase, Location, Section


class RootSettings(Section):
    section_model: Location | None = None
    """For the target `root_anatomy`: a detector of `root` and `stele`. Unset: the shipped one."""
    stele_model: Location | None = None
    """A detector of `metaxylem` in a close view of the stele. Unset: the shipped one."""


class TrainingSettings(Section):
    model_config = ConfigDict(serialize_by_alias=True)

    kind: Annotated[Literal["detect", "classify", "regress", "segment"], AnyCase] = "detect"
    """For the target `train`: detect, classify, regress or segment."""
    data: Location | None = None
    """The labelled images, as `anthesis train` takes them."""
    out: Location | None = None
    """The model file to write."""
    start_from: str | None = Field(None, alias="from")
    """A model to fine-tune, or the word `starter`."""
    steps: int | None = Field(None, ge=1)
    """Batches to learn from. Unset: as `anthesis train` chooses."""
    seed: int | None = None
    """The seed of every random choice. Unset: the command's own."""
    options: dict[str, StrictBool | str | list[str]] = {}
    """Any other options of `anthesis train`, such as {batch_size: 8, pretrained: false}."""
