"""The settings of a run."""

from pathlib import Path
from typing import Annotated, Any, Literal
from zoneinfo import available_timezones

from pydantic import Field, field_validator

from anthesis.errors import suggest
from anthesis.limits import WORKING_SIZE_PX
from anthesis.settings.cameras import CameraSettings
from anthesis.settings.models import ModelEntries
from anthesis.settings.section import AnyCase, Location, Section
from anthesis.settings.targets import RootSettings, TrainingSettings

DateOrder = Literal["auto", "day_first", "month_first"]


class DetectSettings(Section):
    threshold: float | None = Field(None, ge=0, le=1)
    """The lowest score that counts. Unset: the model's own, or every box of `detections`."""
    input_size_px: int | None = Field(None, ge=32, le=8192)
    """The longest side at which the model sees a frame. Unset: its own. Raise it for flowers under
    a hundredth of the frame; the time grows with its square."""


class StoreSettings(Section):
    working_size_px: int = Field(WORKING_SIZE_PX, ge=64, le=8192)
    """The longest side of an image's working copy. A `model` with a larger input raises it."""


class Settings(Section):
    images: Location | None = None
    """The export folder, which is only ever read. While it is unset, the simulated demo runs."""
    results: Location = Path("results")
    """Where everything goes. One folder for each experiment."""
    plants: Location | None = None
    """A sheet with plant_id and any of genotype, treatment, replicate, block, sowing_date, row and
    column. Other columns are carried through."""
    layout: str | list[str] = "auto"
    """auto, a layout's name, or one or more patterns like "{plant_id}/{date}/side_{angle}.png"."""
    manifest: Location | None = None
    """A table of path, plant, time and view, for an export whose names do not say them."""
    model: Location | None = None
    """The detector's ONNX file. Unset: the starter flower model."""
    models: ModelEntries = []
    """Further detectors, classifiers, regressors or segmenters to run. Paths, or entries such as
    [{path: lesions.onnx, name: rust, views: [top, 90], threshold: 0.5, plant_mask: true}]."""
    detections: Location | None = None
    """A table of boxes made elsewhere, used in place of a model. Works without `images`."""
    device: Annotated[Literal["auto", "cpu", "cuda"], AnyCase] = "auto"
    """auto, cpu or cuda. Only cuda asks SLURM for a GPU, and it fails rather than use the CPU."""
    rerun: list[str] = []
    """Plant ids to redo from their source images. Meant for `--config rerun=ID`."""
    timezone: str | None = None
    """Where the greenhouse is, such as America/Chicago, to turn UTC stamps into local days."""
    day_starts_at_hour: int = Field(0, ge=0, le=23)
    """Images before this local hour count with the day before. For rounds that pass midnight."""
    date_order: Annotated[DateOrder, AnyCase] = "auto"
    """auto, day_first or month_first: how to read 03/04/2018 where no other date settles it."""
    shards: int | None = Field(None, ge=1, le=999)
    """How many jobs share each stage. Unset: up to 8 on a cluster, and one a core otherwise."""
    mm_per_px: float | None = Field(None, gt=0)
    """The side camera's scale at the turntable's axis, which turns on metric columns. It outranks
    info.txt. Where the zoom changes, use `cameras.scales`."""
    um_per_px: float | None = Field(None, gt=0)
    """For the target `root_anatomy`: the microscope's scale, in micrometres a pixel."""
    corrections: Location | None = None
    """A sheet that excludes images, days or plants, or sets an event's day."""
    samples: Location | None = None
    """The analyst's .fam, .psam or list of samples, whose order the GWAS files follow."""
    cameras: CameraSettings = CameraSettings()
    detect: DetectSettings = DetectSettings()
    store: StoreSettings = StoreSettings()
    roots: RootSettings = RootSettings()
    training: TrainingSettings = TrainingSettings()

    @property
    def is_demo(self) -> bool:
        return self.images is None and self.detections is None

    def provenance(self) -> dict[str, Any]:
        """The settings that results can depend on, as JSON."""
        unrelated = {"results", "rerun", "shards", "device", "um_per_px", "roots", "training"}
        return self.model_dump(mode="json", exclude=unrelated)

    @field_validator("rerun", mode="before")
    @classmethod
    def _split_ids(cls, ids: object) -> object:
        if isinstance(ids, str):
            return [name.strip() for name in ids.split(",") if name.strip()]
        return ids

    @field_validator("timezone")
    @classmethod
    def _known_timezone(cls, name: str | None) -> str | None:
        if name is None:
            return None
        zones = {zone.lower(): zone for zone in available_timezones()}
        if name.lower() not in zones:
            raise ValueError(
                f"Write a zone's name, such as Europe/Berlin.{suggest(name, zones.values())}"
            )
        return zones[name.lower()]
