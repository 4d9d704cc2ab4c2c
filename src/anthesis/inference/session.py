"""Opens a model file on the device that was asked for, or says why it cannot."""

import contextlib
import io
import logging
import os
from dataclasses import dataclass
from pathlib import Path

import onnxruntime
from pydantic import ValidationError

from anthesis.arrays import Array
from anthesis.errors import UserError
from anthesis.inference.batching import MOST_IMAGES, Batcher, Network
from anthesis.inference.card import METADATA_KEY, NOUNS, OUTPUTS, Kind, ModelCard
from anthesis.inference.foreign import ForeignDetector, open_foreign

_CUDA, _CPU = "CUDAExecutionProvider", "CPUExecutionProvider"
_FATAL_ONLY = 4
_REMEDY = "Give a file made by `anthesis train`, or leave `model` unset for the starter."

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Model:
    """Several threads may call at once. On a CPU each call runs on its caller's thread."""

    session: onnxruntime.InferenceSession
    card: ModelCard
    device: str
    network: Network
    foreign: ForeignDetector | None = None

    def run(self, rgb: Array) -> list[Array]:
        """The outputs of the model's kind, for one prepared image. A foreign one prepares it."""
        if self.foreign:
            return self.foreign.run(rgb, self.card)
        return [output[0] for output in self.network(rgb[None])]

    def threads_to_feed(self, cores: int) -> int:
        """On a GPU, one batch of callers waits for its answer while the others read images."""
        return cores + MOST_IMAGES if isinstance(self.network, Batcher) else cores


def open_model(
    path: Path, device: str = "cpu", kind: Kind | None = None, card: ModelCard | None = None
) -> Model:
    """With `kind`, any other kind is refused. With `card`, no class names are looked for."""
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
    foreign = None
    if METADATA_KEY in session.get_modelmeta().custom_metadata_map:
        card = _read_card(path, session)
    else:
        foreign, card = open_foreign(path, session, card)
    if kind and card.kind != kind:
        raise UserError(
            f"The model {path} is a {NOUNS[card.kind]}, but a {NOUNS[kind]} is needed here. Give "
            f"one made by `anthesis train {kind}`."
        )
    network = _network(session)
    if chosen == "cuda" and not foreign and not isinstance(session.get_inputs()[0].shape[0], int):
        if card.kind == "detect" and os.environ.get("ANTHESIS_PRECISION") != "full":
            network = _in_half_precision(path, network, device)
        network = Batcher(network)
    return Model(session, card, chosen, network, foreign)


def _read_card(path: Path, session: onnxruntime.InferenceSession) -> ModelCard:
    try:
        card = ModelCard.model_validate_json(
            session.get_modelmeta().custom_metadata_map[METADATA_KEY]
        )
    except ValidationError as error:
        raise UserError(
            f"The model {path} does not carry its labels, input size and threshold. {_REMEDY}"
        ) from error
    names = [port.name for port in (*session.get_inputs(), *session.get_outputs())]
    if names != ["images", *OUTPUTS[card.kind]]:
        wanted = " and ".join(OUTPUTS[card.kind])
        raise UserError(f"The model {path} does not turn images into {wanted}. {_REMEDY}")
    return card


def _network(session: onnxruntime.InferenceSession) -> Network:
    return lambda images: session.run(None, {"images": images})


def _in_half_precision(path: Path, full: Network, device: str) -> Network:
    """Full precision is always right, so whatever goes wrong here only costs speed."""
    try:
        from anthesis.inference import half

        network = _network(_open_session(path, device, half.halved(half.folded(path))))
        if half.agrees(network, full):
            log.info("%s runs in half precision.", path.name)
            return half.with_fallback(network, full)
        cause = "half precision moves its boxes or scores too far"
    except Exception as error:  # the libraries' errors share no narrower base
        cause = f"it could not be halved ({error.__cause__ or error})"
    log.info("%s runs in full precision, since %s.", path.name, cause)
    return full


def _open_session(
    path: Path, device: str, converted: bytes | None = None
) -> onnxruntime.InferenceSession:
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
            return onnxruntime.InferenceSession(converted or path, options, providers)
        except Exception as error:  # the library's errors share no narrower base
            raise UserError(
                f"The model {path} is not a whole ONNX file, or needs another runtime. Export a "
                f".pt file to ONNX first, with its weights in the one file. {_REMEDY}"
            ) from error


def _has_gpu() -> bool:
    """Loading the CUDA libraries takes seconds, so do it only where a driver is running."""
    return Path("/dev/nvidiactl").exists() or Path("/dev/dxg").exists()
