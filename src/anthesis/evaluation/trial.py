"""A model set against labelled images."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from anthesis.arrays import Array
from anthesis.datasets.examples import Example
from anthesis.datasets.pixels import THREADS
from anthesis.errors import UserError
from anthesis.inference.answer import answer
from anthesis.inference.prepare import read_frame
from anthesis.inference.session import Model
from anthesis.parallel import map_ahead
from anthesis.progress import Progress
from anthesis.store.decode import Frame, UnreadableImageError

Result = TypeVar("Result")


@dataclass(frozen=True)
class Trial:
    model: Model
    examples: Sequence[Example[Any]]
    labels: Sequence[str]
    known: dict[int, int]  # the model's number for each label that it has
    notes: list[str]

    def frame(self, path: Path) -> Frame:
        return read_frame(path, self.model.card.input_size_px)

    def evidence(self, path: Path) -> Array:
        return answer(self.model, self.frame(path)).picture()

    def run(self, judge: Callable[[Example[Any], Frame], Result]) -> list[Result]:
        """An image that was readable a moment ago, and is no longer, is noted and left out."""

        def attempt(example: Example[Any]) -> Result | UnreadableImageError:
            try:
                return judge(example, self.frame(example.path))
            except UnreadableImageError as error:
                return error

        progress = Progress("scoring", len(self.examples), "images")
        results = []
        attempts = map_ahead(attempt, self.examples, THREADS)
        for example, result in zip(self.examples, attempts, strict=True):
            progress.advance()
            if isinstance(result, UnreadableImageError):
                self.notes.append(f"{example.path} is left out: {result}.")
            else:
                results.append(result)
        if not results:
            raise UserError("None of the images to score can be read. Check their drive.")
        return results
