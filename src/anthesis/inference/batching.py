"""Gathers the images that several threads bring into one call, which a GPU runs much faster."""

import threading
from collections.abc import Callable
from concurrent.futures import Future

import numpy as np

from anthesis.arrays import Array

MOST_IMAGES = 8
# Bounds the card's memory: eight pictures of 1024 px, or one of the largest tiles.
_MOST_PIXELS = 8 * 1024**2

# From image x y x x x RGB to the outputs, each with images as its first axis.
Network = Callable[[Array], list[Array]]


class Batcher:
    """Nobody waits for a batch to fill: it is whatever arrived while the last one ran."""

    def __init__(self, network: Network) -> None:
        self._network = network
        self._waiting: list[tuple[Array, Future[list[Array]]]] = []
        self._queue_lock, self._device_lock = threading.Lock(), threading.Lock()

    def __call__(self, images: Array) -> list[Array]:
        answer: Future[list[Array]] = Future()
        with self._queue_lock:
            self._waiting.append((images, answer))
        while not answer.done():
            with self._device_lock:
                if not answer.done():
                    self._run_oldest()
        return answer.result()

    def _run_oldest(self) -> None:
        with self._queue_lock:
            shape = self._waiting[0][0].shape
            room = min(max(_MOST_PIXELS // (shape[1] * shape[2]), 1), MOST_IMAGES)
            taken = [n for n, (images, _) in enumerate(self._waiting) if images.shape == shape]
            batch = [self._waiting.pop(n) for n in reversed(taken[:room])]
        try:
            outputs = self._network(np.concatenate([images for images, _ in batch]))
            shares = [np.split(output, len(batch)) for output in outputs]
        except BaseException as error:  # or the other callers would wait for ever
            for _, answer in batch:
                answer.set_exception(error)
        else:
            for n, (_, answer) in enumerate(batch):
                answer.set_result([share[n] for share in shares])
