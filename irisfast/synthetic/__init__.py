"""Synthetic eyes with exact truth, for tests, examples and training."""

from irisfast.synthetic.dataset import write_dataset
from irisfast.synthetic.kinds import varied_scene
from irisfast.synthetic.renderer import RenderedEye, render
from irisfast.synthetic.sampling import random_scene
from irisfast.synthetic.scene import Scene

__all__ = ["RenderedEye", "Scene", "random_scene", "render", "varied_scene", "write_dataset"]
