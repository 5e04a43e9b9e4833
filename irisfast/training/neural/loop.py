"""Trains one network, with checkpoints."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor
from tqdm import tqdm

from irisfast.errors import ModelError
from irisfast.models import Model, load_model
from irisfast.models.network import StoredLayer
from irisfast.training.neural.corpus import Mixture
from irisfast.training.neural.examples import Example
from irisfast.training.neural.modules import Layer, Network
from irisfast.training.neural.optimiser import Optimiser
from irisfast.training.neural.quantise import dequantise, quantise

RATE, RETRAINING_RATE, FINE_TUNING_RATE = 6e-3, 1.5e-3, 5e-4
# A shorter run from a trained model goes on as that model's run ended: slowly, and on plainer pictures.
RETRAINING_STEPS = 10_000
WARM_UP_STEPS = 100
# After this share of the steps batch norm is fixed, which is faster, and how the network will be used.
LIVE_NORM_SHARE = 0.6
CALIBRATION_BATCHES = 6
CHECKPOINT_SECONDS = 60


@dataclass(frozen=True)
class Task:
    name: str
    layers: list[Layer]
    draw: Callable[[Example, np.random.Generator, float], tuple[Any, ...]]  # given the share of steps done
    loss: Callable[..., float]
    batch_size: int


def fit(
    task: Task,
    examples: Mixture,
    steps: int,
    seed: int,
    start: list[StoredLayer] | None,
    checkpoint: Path,
    run: str,
) -> list[StoredLayer]:
    """Goes on from `checkpoint` if there is one. `run` names the data and options that it must match."""

    is_fine_tuning = start is not None and steps < RETRAINING_STEPS
    rate = FINE_TUNING_RATE if is_fine_tuning else RETRAINING_RATE if start else RATE

    def batch(step: int) -> list[Tensor]:
        # A stream for each step, so that a resumed run sees the same batches.
        rng = np.random.default_rng([seed, step])
        done = 1 if is_fine_tuning else step / steps
        drawn = [task.draw(example, rng, done) for example in examples.draw(rng, task.batch_size)]
        images, *truth = (torch.from_numpy(np.stack(part)) for part in zip(*drawn, strict=True))
        return [images[:, None].float(), *truth]

    calibration = torch.cat([batch(step)[0] for step in range(CALIBRATION_BATCHES)])
    torch.manual_seed(seed)
    network = dequantise(start, calibration) if start else Network(task.layers)
    optimiser = Optimiser(network)
    done = _restore(checkpoint, run, network, optimiser) if checkpoint.exists() else 0
    # Without the processor's own bfloat16, PyTorch emulates it many times slower than float32.
    autocast = torch.autocast("cpu", torch.bfloat16, enabled=torch.cpu._is_avx512_bf16_supported())

    progress = tqdm(range(done, steps), task.name, steps, initial=done, mininterval=1)
    saved, error = time.monotonic(), 0.0
    for step in progress:
        images, *truth = batch(step)
        network.train(step <= LIVE_NORM_SHARE * steps)
        with autocast:
            outputs = network(images)
        error += (task.loss(outputs, *truth) - error) / min(step - done + 1, 500)
        schedule = min((step + 1) / WARM_UP_STEPS, 1 - step / steps)
        with autocast:
            optimiser.step(schedule * rate)
        progress.set_postfix_str(f"error {error:.4f}", refresh=False)
        if step + 1 == steps or time.monotonic() - saved > CHECKPOINT_SECONDS:
            _save(checkpoint, run, step + 1, network, optimiser)
            saved = time.monotonic()
    return quantise(network, calibration)


def _save(path: Path, run: str, step: int, network: Network, optimiser: Optimiser) -> None:
    state = {"network": network.state_dict(), "optimiser": optimiser.state()}
    arrays = {f"{part}/{name}": value.numpy() for part in state for name, value in state[part].items()}
    Model("checkpoint", arrays | {"run": np.array(run), "step": np.array(step)}).save(path)


def _restore(path: Path, run: str, network: Network, optimiser: Optimiser) -> int:
    arrays = load_model(path).arrays
    if str(arrays.get("run")) != run:
        raise ModelError(
            f"{path} is from a run with other data or options: delete it, or write another model"
        )

    def part(prefix: str) -> dict[str, Tensor]:
        return {k.removeprefix(prefix): torch.tensor(v) for k, v in arrays.items() if k.startswith(prefix)}

    network.load_state_dict(part("network/"))
    optimiser.restore(part("optimiser/"))
    return int(arrays["step"])
