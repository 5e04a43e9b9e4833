"""Trains the neural method's locator and segmenter. Needs PyTorch."""

import hashlib
import os
from collections.abc import Sequence
from pathlib import Path

from irisfast.api import ModelLike, resolve
from irisfast.datasets import Sample
from irisfast.errors import ArgumentError
from irisfast.model_file import Model
from irisfast.network import read_layers, store_layers
from irisfast.training.neural.corpus import build_corpus
from irisfast.training.neural.crops import crop_loss, draw_crop
from irisfast.training.neural.frames import draw_frame, frame_loss
from irisfast.training.neural.loop import Task, fit
from irisfast.training.neural.modules import LOCATOR, SEGMENTER

STEPS, FINE_TUNING_STEPS = 60_000, 2_000
LOCATOR_SHARE = 0.3  # of the segmenter's steps
MOST_RENDERED = 6_000
TASKS = (
    Task("locator", LOCATOR, draw_frame, frame_loss, batch_size=32),
    Task("segmenter", SEGMENTER, draw_crop, crop_loss, batch_size=24),
)


def train(
    samples: Sequence[Sample],
    out: str | os.PathLike[str],
    *,
    steps: int | None = None,
    seed: int = 0,
    start: ModelLike = None,
) -> Model:
    """Train on `samples` and write the model to `out`, from scratch or by fine-tuning `start`.

    An interrupted run leaves checkpoints beside `out`, and the same call goes on from them.
    """
    first = None if start is None else resolve("neural", start)[1]
    steps = (FINE_TUNING_STEPS if first else STEPS) if steps is None else steps
    if steps < 1 or seed < 0:
        raise ArgumentError("steps must be at least 1, and the seed at least 0")
    run = hashlib.sha256(repr((list(samples), steps, seed, first and first.digest)).encode()).hexdigest()
    checkpoints = [Path(f"{os.fspath(out)}.{task.name}-checkpoint") for task in TASKS]
    corpus = build_corpus(samples, min(steps, MOST_RENDERED), seed)
    arrays = {}
    lengths = max(1, round(LOCATOR_SHARE * steps)), steps
    for task, examples, length, checkpoint in zip(TASKS, corpus, lengths, checkpoints, strict=True):
        layers = fit(task, examples, length, seed, first and read_layers(first, task.name), checkpoint, run)
        arrays |= store_layers(task.name, layers)
    model = Model("neural", arrays, os.fspath(out))
    model.save(out)
    for checkpoint in checkpoints:
        checkpoint.unlink()
    return model
