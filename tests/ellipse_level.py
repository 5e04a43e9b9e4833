import numpy as np


def level(ellipse, shape):
    """For each pixel, the scale of the ellipse that passes through it: under 1 inside."""
    y, x = np.indices(shape)
    z = (x - ellipse.x + 1j * (y - ellipse.y)) * np.exp(-1j * ellipse.angle)
    return np.hypot(z.real / ellipse.rx, z.imag / ellipse.ry)
