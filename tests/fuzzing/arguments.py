"""Arguments for any public kernel, chosen by the names and types in its stub.

A new kernel is covered as it is. One with an unusual parameter needs a line in `_by_name`.
"""

import ast
from pathlib import Path

import numpy as np

import irisfast
from fuzzing.choices import SIDES
from irisfast import ArgumentError, Ellipse, Eyelids, Lid, Window, kernels

_STUBS = {
    node.name: (node if isinstance(node, ast.FunctionDef) else node.body[0]).args  # or a class's __init__
    for stub in sorted(Path(irisfast.__file__).with_name("_core").glob("*.pyi"))
    for node in ast.parse(stub.read_text()).body
    if getattr(node, "name", None) in kernels.__all__
}
KERNELS = sorted(kernels.__all__)


class Arguments:
    """One call's arguments, which agree with each other in size unless they are wild."""

    def __init__(self, kernel, choices):
        self.kernel, self.c = kernel, choices
        self.size = self.height, self.width = choices.pick(SIDES), choices.pick(SIDES)
        self.count, self.depth = (
            choices.pick((12, 0, 1, 2, 4, 5, 6, 17, 100)),
            choices.pick((2, 2, 1, 3, 4, 13)),
        )

    def draw(self):
        stub = _STUBS[self.kernel]
        required = stub.args[: len(stub.args) - len(stub.defaults)]
        required += [
            name for name, default in zip(stub.kwonlyargs, stub.kw_defaults, strict=True) if not default
        ]
        return {
            parameter.arg: self._value(
                parameter.arg, ast.unparse(parameter.annotation).removesuffix(" | None")
            )
            for parameter in stub.args + stub.kwonlyargs
            if parameter.annotation and (parameter in required or self.c.byte() % 2)
        }

    def _value(self, name, annotation):
        by_name = self._by_name()
        make = by_name.get(f"{self.kernel}.{name}") or by_name.get(f"{name}: {annotation}")
        return (make or self._by_type()[annotation])()

    def _by_type(self):
        c = self.c
        return {
            "bool": lambda: bool(c.byte() % 2),
            "int": lambda: c.pick((3, 1, 5, c.integer(1, 20))),
            "float": lambda: c.number(0, c.pick((1, 1, 30))),
            "tuple[int, int]": self.shape,
            "tuple[int, ...]": self.shape,
            "tuple[float, float]": lambda: (c.number(1, 8), c.number(8, 40)),
            "float | tuple[int, int]": lambda: c.pick((c.number(0, 9), (c.integer(1, 9), c.integer(1, 9)))),
            "Sequence[float]": lambda: [c.number(0, 1) for _ in range(c.pick((8, 8, 0, 1, 3, 40)))],
            "Bytes": self.image,
            "Mask": self.mask,
            "Mask | Bytes": self.mask,
            "_Image": lambda: c.pick((self.image, self.mask))(),
            "Floats": lambda: c.array(self.size, np.float32, 0, 1),
            "Ellipse": self.ellipse,
            "Lid": self.lid,
            "EyeLevels": self.levels,
            "Eyelids": lambda: Eyelids(self.lid(), self.lid()),
            "Window": lambda: Window(c.number(-20, 20), c.number(-20, 20), c.number(0.1, 6)),
        }

    def _by_name(self):
        c, height, width, count, depth = self.c, self.height, self.width, self.count, self.depth
        return {
            "to_grey.image": lambda: c.array((*self.size, c.pick((3, 4))), np.uint8, 0, 255),
            "labels: Bytes": lambda: c.array(self.size, np.uint8, 0, c.pick((1.9, 4.9, 255))),
            "costs: Ints": lambda: c.array((height, width, depth), np.int32, 0, c.pick((100, 2**15, 2**28))),
            "right: Ints": lambda: c.array((height, width - 1), np.int32, 0, c.pick((100, 2**15, 2**28))),
            "down: Ints": lambda: c.array((height - 1, width), np.int32, 0, c.pick((100, 2**15, 2**28))),
            "points: Doubles | Floats": lambda: c.array((count, 2), np.float64, 0, 50),
            "weights: Doubles | Floats": lambda: c.array((count,), np.float64, 0, 1),
            "points: Doubles": lambda: c.array((count, 2), np.float64, 0, 50),
            "weights: Doubles": lambda: c.array((count,), np.float64, 0, 1),
            "step: tuple[int, int]": lambda: (c.integer(0, 4), c.integer(0, 4)),
            "inner_radius: float": lambda: c.number(0, 4),
            "outer_radius: float": lambda: c.number(4, 12),
            "edges: Floats": self.edges,
            "grid: tuple[float, float, float, float]": lambda: (
                *(c.number(0, width), c.number(0, height)),
                *(c.number(1, 8), c.number(0.005, 0.07)),
            ),
            "reach: float": lambda: c.number(0, 0.5),
            "least_vote: float": lambda: c.number(-1, 0),
            "rows: Floats | Doubles": lambda: c.array(
                (height, depth), c.pick((np.float32, np.float64)), -2, 2
            ),
            "vectors: Doubles": lambda: c.array((count, depth), np.float64, -2, 2),
            "multipliers: Doubles": lambda: c.array((count,), np.float64, 0, 1),
            "scaling: Doubles": lambda: c.array((depth, 13), np.float64, -1, 1),
        }

    def shape(self):
        return tuple(self.c.integer(0, 3) if self.c.is_wild() else self.c.pick(SIDES) for _ in range(2))

    def image(self):
        return self.c.array(self.size, np.uint8, 0, 255)

    def mask(self):
        return self.c.array(self.size, np.uint8, 0, 1.5).astype(bool)

    def ellipse(self):
        c = self.c
        return Ellipse(
            c.number(0, self.width),
            c.number(0, self.height),
            c.number(2, 40),
            c.number(2, 40),
            c.number(0, 7),
        )

    def lid(self):
        c = self.c
        return Lid(c.number(0, self.width), c.number(0, self.height), c.number(-1, 1), c.number(-0.1, 0.1))

    def levels(self):
        try:
            return kernels.EyeLevels(self.image(), self.ellipse(), self.ellipse())
        except ArgumentError:
            return kernels.EyeLevels(
                np.zeros((24, 24), np.uint8), Ellipse(12, 12, 3, 3), Ellipse(12, 12, 9, 9)
            )

    def edges(self):
        """Rows of x, y, normal and weight."""
        scale = np.float32([[self.width], [self.height], [1], [1], [1]])
        table = self.c.array((5, self.count), np.float32, self.c.pick((0, -1)), 1)
        with np.errstate(over="ignore"):
            return table * scale if table.shape == (5, self.count) else table
