"""Prints the seconds that MediaPipe's face mesh with iris points takes on each picture of an .npz file.

MediaPipe 0.10.21 is a gigabyte and pins its own NumPy, so this runs in an environment of its own.
"""

import json
import sys
import time

import numpy as np
from mediapipe.python.solutions.face_mesh import FaceMesh

with FaceMesh(static_image_mode=True, refine_landmarks=True) as mesh:
    seconds = []
    for picture in np.load(sys.argv[1]).values():
        passes = []
        for _ in range(5):
            start = time.perf_counter()
            mesh.process(picture)
            passes.append(time.perf_counter() - start)
        seconds.append(np.median(passes))
print(json.dumps(seconds))
