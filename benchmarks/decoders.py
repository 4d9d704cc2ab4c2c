"""The floor: reading a file and decoding it at full size, by each way that we know."""

import io
import time
from collections.abc import Sequence
from pathlib import Path

OURS = "anthesis"


def decoding_seconds(paths: Sequence[Path]) -> dict[str, tuple[float, float]]:
    """CPU and wall seconds a file, by decoder. The decoders take turns, and so share any noise."""
    import cv2
    import imagecodecs
    import numpy as np
    from PIL import Image

    from anthesis.memory import reuse_freed_memory
    from anthesis.store.decode import decode

    reuse_freed_memory()
    cv2.setNumThreads(1)
    is_png = paths[0].suffix == ".png"
    decoders = {
        "OpenCV": lambda content: cv2.imdecode(np.frombuffer(content, np.uint8), cv2.IMREAD_COLOR),
        "imagecodecs": imagecodecs.png_decode if is_png else imagecodecs.jpeg8_decode,
        "Pillow": lambda content: np.asarray(Image.open(io.BytesIO(content))),
        OURS: lambda content: decode(content, max_side_px=100_000),
    }
    for decoder in decoders.values():
        decoder(paths[0].read_bytes())
    seconds = {name: np.zeros(2) for name in decoders}
    for path in paths:
        for name, decoder in decoders.items():
            started = time.process_time(), time.perf_counter()
            decoder(path.read_bytes())
            seconds[name] += np.subtract((time.process_time(), time.perf_counter()), started)
    return {name: tuple((total / len(paths)).tolist()) for name, total in seconds.items()}
