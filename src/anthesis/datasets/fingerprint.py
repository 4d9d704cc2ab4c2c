"""A digest of all that training learns from a labelled set, wherever its files lie."""

from dataclasses import asdict, is_dataclass
from pathlib import Path
from typing import Any

import numpy as np
import xxhash

from anthesis.datasets.examples import Dataset
from anthesis.store.paths import digest


def dataset_digest(data: Dataset[Any]) -> str:
    parts = [
        digest(*(digest(example.content, plain_target(example.target)) for example in examples))
        for examples in (data.training, data.validation)
    ]
    return digest(data.kind, data.labels, *parts)


def plain_target(target: Any) -> object:
    """In full, as NumPy prints only the ends of a long array."""
    if is_dataclass(target) and not isinstance(target, type):
        return [plain_target(part) for part in asdict(target).values()]
    if isinstance(target, Path):
        return xxhash.xxh3_64_hexdigest(target.read_bytes())
    return np.asarray(target).tolist()
