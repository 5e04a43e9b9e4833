"""Settings for a process that is irisfast's own: the command, or one of its workers."""

import warnings

import numpy as np


def prepare_process() -> None:
    """These reach the whole process, so importing irisfast never calls this."""
    # The decoders' warnings name no file, and a file that cannot be used gets its own error.
    warnings.filterwarnings("ignore", module=r"PIL\.")
    # Until it has once freed a larger block, glibc gives each image-sized array back to the system, and
    # the page faults of the next one take a quarter of the time of a loop over files. See mallopt(3).
    np.empty(8 * 2**20, np.uint8)
