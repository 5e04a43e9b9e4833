"""Turns bytes into numbers and arrays. Zero bytes give ordinary values, so failures shrink to plain cases."""

import math

import numpy as np

SIDES = (24, 1, 2, 3, 5, 7, 8, 9, 15, 16, 17, 31, 32, 33, 63, 64, 65, 70, 129)
WILD_INTEGERS = (0, -1, 1, 2, 255, 256, 1023, 2**31 - 1, -(2**31), 2**40)
WILD_FLOATS = (
    *(0.0, -1.0, 1.0, 0.5, 1e-300, 1e-30, 1e-6, 1e-3, 255.0, 1e3, 1e6, -1e6, 1e7, -1e7),
    *(1e19, 1e30, -1e30, 3e38, 1e300, math.inf, -math.inf, math.nan),
)


class Choices:
    def __init__(self, data):
        self._bytes = iter(data)
        # Most calls have one or two faults: with more, the first check hides the rest.
        self._wildness = self.pick((0, 8, 20, 20, 50, 128))

    def byte(self):
        return next(self._bytes, 0)

    def pick(self, options):
        return options[self.byte() % len(options)]

    def is_wild(self):
        return self.byte() > 255 - self._wildness

    def integer(self, low, high):
        return self.pick(WILD_INTEGERS) if self.is_wild() else low + self.byte() % (high - low + 1)

    def number(self, low, high):
        return self.pick(WILD_FLOATS) if self.is_wild() else low + (high - low) * self.byte() / 255

    def array(self, shape, dtype, low, high):
        """Values in low..high, unless wild: then of another shape or type, or with extreme values."""
        shape = list(shape)
        if self.is_wild():
            shape[self.byte() % len(shape)] = self.pick((0, 1, 2, 3, 6))
        if self.is_wild() and self.is_wild():
            shape, dtype = self.pick(
                [(shape[1:], dtype), ([*shape, 1], dtype), (shape, np.int64), (shape, bool)]
            )
        rng = np.random.default_rng(self.byte())
        values = np.array(low + (high - low) * self._pattern(shape, rng)).astype(dtype)
        if self.is_wild() and values.dtype.kind in "fi":
            limits = np.iinfo(dtype) if values.dtype.kind == "i" else None
            extremes = (limits.max, limits.min, limits.max // 8, -1) if limits else WILD_FLOATS
            with np.errstate(over="ignore"):
                values[rng.random(shape) < self.pick((1, 0.5, 0.02))] = self.pick(extremes)
        return self.lay_out(values)

    def _pattern(self, shape, rng):
        """Values in 0..1."""
        noise = rng.random(shape)
        distance = np.sqrt(
            sum((axis - side / 2) ** 2 for axis, side in zip(np.indices(shape), shape, strict=True))
        )
        disc = np.clip(distance / (1 + max(shape, default=0) / 3), 0, 1).round(0)
        return self.pick(
            (noise, disc, 0.8 * disc + 0.2 * noise, 0 * noise, 0 * noise + 1, noise > 0.5, noise > 0.97)
        )

    def lay_out(self, values):
        """The same values with other strides or alignment."""
        layout = self.byte() % 10 if values.ndim and values.size else 0
        if layout == 6:
            return np.asfortranarray(values)
        if layout == 7:
            return np.flip(np.flip(values).copy())
        if layout == 8:
            return np.repeat(values, 2, axis=-1)[..., ::2]
        if layout == 9:
            return np.frombuffer(b"\0" + values.tobytes(), values.dtype, offset=1).reshape(values.shape)
        return values
