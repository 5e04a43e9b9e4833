"""Decides which captures are fit to enrol, and unwraps those for a matcher.

python examples/capture_gate.py examples/eyes/*.png
"""

import sys

import irisfast


def verdict(path: str) -> str:
    try:
        seg = irisfast.segment(path)
    except irisfast.IrisNotFoundError as error:
        return f"capture again ({error})"
    if failures := irisfast.quality(path, seg, "default,off_angle=:30").failures:
        return f"capture again ({', '.join(failures)})"
    sheet, valid = irisfast.normalize(path, seg)
    return f"accepted, with {valid.mean():.0%} of its {sheet.shape[1]}x{sheet.shape[0]} sheet usable"


if __name__ == "__main__":
    for name in sys.argv[1:]:
        print(f"{name}: {verdict(name)}")
