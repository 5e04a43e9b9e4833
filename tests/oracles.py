"""Measures and inputs that many tests share. They use nothing of irisfast's but the fields of its shapes."""

import numpy as np


def level_at(ellipse, x, y):
    """For each point, the scale of the ellipse that passes through it: under 1 inside."""
    z = (x - ellipse.x + 1j * (y - ellipse.y)) * np.exp(-1j * ellipse.angle)
    return np.hypot(z.real / ellipse.rx, z.imag / ellipse.ry)


def level(ellipse, shape):
    """The same for each pixel."""
    y, x = np.indices(shape)
    return level_at(ellipse, x, y)


def apart(a, b):
    """The distance between two ellipses' centres, plus the difference between their equal-area radii."""
    return np.hypot(a.x - b.x, a.y - b.y) + abs(np.sqrt(a.rx * a.ry) - np.sqrt(b.rx * b.ry))


def iou(a, b):
    return np.count_nonzero(a & b) / np.count_nonzero(a | b)


def noise(seed, *shape):
    return np.random.default_rng(seed).integers(0, 256, shape, np.uint8)
