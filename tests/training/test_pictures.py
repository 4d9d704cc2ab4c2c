import numpy as np
from datasets.labelled_sets import image

from anthesis.datasets.examples import Example
from anthesis.training import pictures


def test_images_that_do_not_fit_in_memory_are_decoded_once(tmp_path, monkeypatch):
    monkeypatch.setattr(pictures, "_CACHE_BYTES", 1)
    examples = [Example(image(tmp_path / f"{n}.png", size_px=(9 + n, 7)), n, "") for n in range(3)]
    kept = pictures.Pictures(examples, 32, lambda frame, target: (frame.rgb, target))
    first = [kept[n] for n in range(3)]
    for example in examples:
        example.path.unlink()
    np.testing.assert_equal([kept[n] for n in range(3)], first)
