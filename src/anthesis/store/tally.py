"""What each job has done so far, for the progress lines and run.json."""

import contextlib
import time
from collections.abc import Iterator

from pydantic import BaseModel, Field, ValidationError

from anthesis.store.paths import Store


class Tally(BaseModel):
    stage: str
    shard: int
    images: int = 0  # decoded, detected or measured, by the stage
    images_by_model: dict[str, int] = {}  # analysed by each of the `models`
    plants: int = 0  # whose own tables were worked out again
    started_s: float = Field(default_factory=time.time)
    seconds: float = 0
    cpu_seconds: float = 0  # of the job's process, its start-up included
    peak_memory_mb: float = 0
    device: str | None = None
    error: str | None = None
    warning: str | None = None  # of a fault that the job went on from

    @property
    def images_and_answers(self) -> int:
        return self.images + sum(self.images_by_model.values())


def read_tallies(store: Store, run: str) -> Iterator[Tally]:
    """One for each attempt at a job."""
    for path in sorted(store.tallies.glob(f"{run}-*.json")):
        with contextlib.suppress(OSError, ValidationError):
            yield Tally.model_validate_json(path.read_bytes())
