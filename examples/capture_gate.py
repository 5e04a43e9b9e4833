"""Decides which captures are fit to enrol, and encodes those.

python examples/capture_gate.py examples/eyes/*.png
"""

import sys

import irisfast

# What would spoil a match, and a rule of this site's own: look at the camera.
LIMITS = "default,off_angle=:30"


def verdict(path: str) -> str:
    try:
        seg = irisfast.segment(path)
    except irisfast.IrisNotFoundError as error:
        return f"capture again ({error})"
    measures = irisfast.quality(path, seg, LIMITS)
    if measures.failures:
        return f"capture again ({', '.join(measures.failures)})"
    template = bytes(irisfast.encode(path, seg))
    return f"accepted with a score of {measures.score:.0f}, as a template of {len(template):,} bytes"


if __name__ == "__main__":
    for name in sys.argv[1:]:
        print(f"{name}: {verdict(name)}")
