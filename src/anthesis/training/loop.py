"""The one training loop: AdamW on a cosine schedule, mixed precision, and averaged weights."""

import math
import os
import time

import numpy as np
import torch
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

from anthesis.errors import UserError
from anthesis.memory import reuse_freed_memory
from anthesis.parallel import map_ahead
from anthesis.progress import Progress
from anthesis.training.checkpoint import Checkpoint
from anthesis.training.network import Network
from anthesis.training.recipe import Recipe
from anthesis.training.task import Sample, Task

SECONDS_BETWEEN_CHECKPOINTS = 30.0
_AVERAGING_DECAY = 0.998
_LATE_SHARE = 0.15
_USUAL_BATCH_SIZE = 16
_MOST_PIXELS_A_BATCH = _USUAL_BATCH_SIZE * 288**2
_MOST_DRAWING_THREADS = 8

_Weights = tuple[torch.Tensor, ...] | list[torch.Tensor]


def choose_device(name: str) -> torch.device:
    if name == "cuda" and not torch.cuda.is_available():
        raise UserError("--device is cuda, but torch finds no GPU. Check `nvidia-smi`, or use cpu.")
    return torch.device("cuda" if name != "cpu" and torch.cuda.is_available() else "cpu")


def learn(network: Network, task: Task, recipe: Recipe, checkpoint: Checkpoint) -> torch.nn.Module:
    """The averaged weights after the last step. No validation image has a say in them."""
    assert recipe.steps
    steps, device = recipe.steps, choose_device(recipe.device)
    reuse_freed_memory()
    # Large samples come in smaller batches, so that a step takes about as long on any data.
    fitting = _MOST_PIXELS_A_BATCH // math.prod(task.sample_shape_px)
    batch_size = recipe.batch_size or min(_USUAL_BATCH_SIZE, max(4, fitting))
    network.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
    averaged = AveragedModel(network, multi_avg_fn=_average, use_buffers=True).eval()
    optimiser, schedule = _optimiser(network, recipe.learning_rate or 0, steps)
    precision = _precision(device)
    scaler = torch.amp.GradScaler(device.type, enabled=precision == torch.float16)
    parts = {"network": network, "averaged": averaged, "optimiser": optimiser, "schedule": schedule}
    done = checkpoint.restore(parts)
    checkpoint.save(done, parts)  # a folder that cannot be written to should fail now

    def draw_batch(step: int) -> list[Sample]:
        """Seeded by its step, so that a resumed run sees what an unbroken one would."""
        rng = np.random.default_rng([recipe.seed, step])
        return [task.draw(rng, step > steps * (1 - _LATE_SHARE)) for _ in range(batch_size)]

    threads = min(os.cpu_count() or 1, _MOST_DRAWING_THREADS) if device.type == "cuda" else 1
    batches = map_ahead(draw_batch, range(done + 1, steps + 1), threads)
    progress, saved = Progress("train", steps - done, "steps"), time.monotonic()
    for step, samples in enumerate(batches, start=done + 1):
        if task.card.kind == "regress" and step > steps / 2:
            # Normalised by its batch, a value would depend on which other plants came with it.
            network.eval()
        images = torch.from_numpy(np.stack([sample.rgb for sample in samples])).to(device)
        with torch.autocast(device.type, precision, enabled=precision is not None):
            predicted = network.predict(images)
        loss = task.loss(predicted, samples)
        if not loss.isfinite():
            raise UserError(f"Training broke down at step {step}. Lower --learning-rate.")
        optimiser.zero_grad()
        scaler.scale(loss).backward()
        scaler.unscale_(optimiser)
        torch.nn.utils.clip_grad_norm_(network.parameters(), 10, foreach=True)
        scaler.step(optimiser)
        scaler.update()
        schedule.step()
        averaged.update_parameters(network)
        progress.advance()
        if step == steps or time.monotonic() - saved >= SECONDS_BETWEEN_CHECKPOINTS:
            checkpoint.save(step, parts)
            saved = time.monotonic()
    return averaged.module


def _precision(device: torch.device) -> torch.dtype | None:
    """The short type that this device is fast in, if any."""
    if device.type == "cuda":
        is_recent = torch.cuda.is_bf16_supported(including_emulation=False)
        return torch.bfloat16 if is_recent else torch.float16
    return torch.bfloat16 if torch.cpu._is_avx512_bf16_supported() else None


def _optimiser(
    network: Network, learning_rate: float, steps: int
) -> tuple[torch.optim.Optimizer, torch.optim.lr_scheduler.LRScheduler]:
    """AdamW with no decay on norms and biases, warmed up and then cooled along a cosine."""
    groups = [
        {"params": [p for p in network.parameters() if p.ndim > 1], "weight_decay": 0.03},
        {"params": [p for p in network.parameters() if p.ndim <= 1], "weight_decay": 0.0},
    ]
    optimiser = torch.optim.AdamW(groups, learning_rate, fused=True)
    warm_up_steps = min(200, steps // 10) + 1

    def rate(step: int) -> float:
        return min((step + 1) / warm_up_steps, 0.51 + 0.49 * math.cos(math.pi * step / steps))

    return optimiser, torch.optim.lr_scheduler.LambdaLR(optimiser, rate)


def _average(kept: _Weights, current: _Weights, updates: torch.Tensor | int) -> None:
    """A moving average whose memory grows with the run, so that short runs are not held back."""
    decay = min(_AVERAGING_DECAY, (1 + int(updates)) / (12 + int(updates)))
    get_ema_multi_avg_fn(decay)(kept, current, updates)
