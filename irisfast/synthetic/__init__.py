"""Synthetic eyes with exact truth, for tests, examples and training."""

from irisfast.synthetic.dataset import write_dataset
from irisfast.synthetic.renderer import RenderedEye, render
from irisfast.synthetic.sampling import random_scene
from irisfast.synthetic.scene import Scene

__all__ = ["RenderedEye", "Scene", "random_scene", "render", "write_dataset"]
