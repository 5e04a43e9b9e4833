"""Trains the neural method's locator and segmenter. Needs PyTorch."""

import hashlib
import math
import os
from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from irisfast.api import ModelLike, resolve
from irisfast.datasets import Sample
from irisfast.errors import ArgumentError
from irisfast.models import Model
from irisfast.models.network import CALIBRATION, StoredLayer, read_layers, store_crop, store_layers
from irisfast.stages.networks import networks
from irisfast.training.neural.calibration import calibrate
from irisfast.training.neural.corpus import Mixture, Roles, build_corpus, false_alarms
from irisfast.training.neural.crops import crop_loss, draw_crop
from irisfast.training.neural.frames import draw_frame, frame_loss
from irisfast.training.neural.loop import Task, fit
from irisfast.training.neural.model_labels import lacks_mask, with_model_labels
from irisfast.training.neural.modules import LOCATOR, SEGMENTER

STEPS, FINE_TUNING_STEPS = 40_000, 2_000
LOCATOR_SHARE, LABELLER_SHARE = 0.5, 0.1  # of the segmenter's steps
LONG_RUN = 30_000  # a shorter one goes without a labeller, which would have too few steps to trust
MOST_RENDERED = 6_000  # eyes to train on beside real ones; twice as many without them
MOST_JUDGED = 12_000  # pictures to fit the confidence on
LOCATING = Task("locator", LOCATOR, draw_frame, frame_loss, batch_size=32)
MAPPING = Task("segmenter", SEGMENTER, draw_crop, crop_loss, batch_size=16)
LABELLING = replace(MAPPING, name="labeller")


def train(
    samples: Sequence[Sample],
    out: str | os.PathLike[str],
    *,
    steps: int | None = None,
    seed: int = 0,
    start: ModelLike = None,
    keep_locator: bool = False,
    coarse: Collection[str] = (),
    favoured: Collection[str] = (),
    no_eyes: Collection[str] = (),
    unlabelled: Collection[str] = (),
) -> Model:
    """Train on `samples` and write the model to `out`, from scratch or by fine-tuning `start`.

    With no samples it trains on rendered eyes alone. With `keep_locator`, only the segmenter of `start` is
    trained. `Roles` explains the last four arguments.
    An interrupted run leaves checkpoints beside `out`, and the same call goes on from them.
    """
    first = None if start is None else resolve("neural", start)[1]
    steps = (FINE_TUNING_STEPS if first else STEPS) if steps is None else steps
    if steps < 1 or seed < 0:
        raise ArgumentError("steps must be at least 1, and the seed at least 0")
    if unlabelled and not first:
        raise ArgumentError("unlabelled sets need a model to start from, which labels them")
    if keep_locator and not first:
        raise ArgumentError("the locator can be kept only from a model to start from")
    roles = Roles(sorted(coarse), sorted(favoured), sorted(no_eyes), sorted(unlabelled))
    run = hashlib.sha256(
        repr((list(samples), roles, steps, seed, keep_locator, first and first.digest)).encode()
    ).hexdigest()
    checkpoints = {
        task.name: Path(f"{os.fspath(out)}.{task.name}-checkpoint") for task in (LOCATING, LABELLING, MAPPING)
    }

    def fitted(task: Task, examples: Mixture, length: int) -> list[StoredLayer]:
        layers = read_layers(first, task.name) if first else None
        return fit(task, examples, length, seed, layers, checkpoints[task.name], run)

    corpus = build_corpus(samples, roles, first, min(steps, MOST_RENDERED * (1 if samples else 2)), seed)
    labeller = read_layers(first, MAPPING.name) if first else None
    if (
        not first
        and steps >= LONG_RUN
        and any(lacks_mask(each) for _, group in corpus.real for each in group)
    ):
        labeller = fitted(LABELLING, corpus.crops([]), math.ceil(LABELLER_SHARE * steps))
    if labeller:
        corpus = corpus.relabelled(partial(with_model_labels, layers=labeller))
    if first and keep_locator:
        locator = read_layers(first, LOCATING.name)
    else:
        locating = replace(LOCATING, draw=partial(draw_frame, backdrops=corpus.backdrops()))
        locator = fitted(locating, corpus.frames(), math.ceil(LOCATOR_SHARE * steps))
    segmenter = fitted(MAPPING, corpus.crops(false_alarms(corpus, locator)), steps)
    arrays = store_layers(LOCATING.name, locator) | store_layers(MAPPING.name, segmenter)
    arrays |= store_crop()
    earlier = first and networks(first)[1].calibration
    prior = np.array(earlier) if earlier else None
    arrays[CALIBRATION] = calibrate(Model("neural", arrays), corpus, prior, min(steps, MOST_JUDGED), seed)
    model = Model("neural", arrays, os.fspath(out))
    model.save(out)
    for checkpoint in checkpoints.values():
        checkpoint.unlink(missing_ok=True)
    return model
