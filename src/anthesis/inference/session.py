"""Opens a model file on the device that was asked for, or says why it cannot."""

import contextlib
import io
from dataclasses import dataclass
from pathlib import Path

import onnxruntime
from pydantic import ValidationError

from anthesis.arrays import Array
from anthesis.errors import UserError
from anthesis.inference.card import METADATA_KEY, NOUNS, OUTPUTS, Kind, ModelCard

_CUDA, _CPU = "CUDAExecutionProvider", "CPUExecutionProvider"
_FATAL_ONLY = 4
_REMEDY = "Give a file made by `anthesis train`, or leave `model` unset for the starter."


@dataclass(frozen=True)
class Model:
    """Each call runs on its caller's thread, and several threads may call at once."""

    session: onnxruntime.InferenceSession
    card: ModelCard
    device: str

    def run(self, rgb: Array) -> list[Array]:
        """The outputs of the model's kind, for one prepared image."""
        outputs = self.session.run(OUTPUTS[self.card.kind], {"images": rgb[None]})
        return [output[0] for output in outputs]


def open_model(path: Path, device: str = "cpu", kind: Kind | None = None) -> Model:
    """With `kind`, any other kind of model is refused."""
    if not path.is_file():
        raise UserError(f"The model {path} does not exist. {_REMEDY}")
    session = _open_session(path, device)
    # ONNX Runtime falls back to the CPU without a word, so look at what it chose.
    chosen = "cuda" if _CUDA in session.get_providers() else "cpu"
    if device == "cuda" and chosen != "cuda":
        raise UserError(
            "`device` is cuda, but CUDA cannot be used here: there is no NVIDIA GPU, or its driver "
            "or the CUDA libraries are missing. Check `nvidia-smi` and install the `gpu` extra, or "
            "set `device` to cpu."
        )
    try:
        card = ModelCard.model_validate_json(
            session.get_modelmeta().custom_metadata_map[METADATA_KEY]
        )
    except (KeyError, ValidationError) as error:
        raise UserError(
            f"The model {path} does not carry its labels, input size and threshold. {_REMEDY}"
        ) from error
    names = [port.name for port in (*session.get_inputs(), *session.get_outputs())]
    if names != ["images", *OUTPUTS[card.kind]]:
        wanted = " and ".join(OUTPUTS[card.kind])
        raise UserError(f"The model {path} does not turn images into {wanted}. {_REMEDY}")
    if kind and card.kind != kind:
        raise UserError(
            f"The model {path} is a {NOUNS[card.kind]}, but a {NOUNS[kind]} is needed here. Give "
            f"one made by `anthesis train {kind}`."
        )
    return Model(session, card, chosen)


def _open_session(path: Path, device: str) -> onnxruntime.InferenceSession:
    onnxruntime.set_default_logger_severity(_FATAL_ONLY)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    # The library prints its fall-back from CUDA at length; the caller says it in one line.
    with contextlib.redirect_stdout(io.StringIO()):
        providers: list[object] = [_CPU]
        if device != "cpu" and _CUDA in onnxruntime.get_available_providers() and _has_gpu():
            onnxruntime.preload_dlls()
            # TF32 would move scores in the third decimal, and with them counts near the threshold.
            providers.insert(0, (_CUDA, {"use_tf32": "0", "cudnn_conv_algo_search": "HEURISTIC"}))
        try:
            return onnxruntime.InferenceSession(path, options, providers)
        except Exception as error:  # the library's errors share no narrower base
            raise UserError(f"The model {path} is not a whole ONNX file. {_REMEDY}") from error


def _has_gpu() -> bool:
    """Loading the CUDA libraries takes seconds, so do it only where a driver is running."""
    return Path("/dev/nvidiactl").exists() or Path("/dev/dxg").exists()
