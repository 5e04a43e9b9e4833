"""The segmentation methods. Pass a name, or one of these with other parameters, as `method=`."""

from collections import UserDict
from importlib import import_module
from typing import TYPE_CHECKING

from irisfast.methods.base import Method
from irisfast.methods.neural import Neural

if TYPE_CHECKING:
    from irisfast.methods.daugman import Daugman
    from irisfast.methods.graphcut import EyelashCut, GraphCut
    from irisfast.methods.graphcut_2008 import GraphCut2008
    from irisfast.methods.svdd import Svdd
    from irisfast.methods.svdd_2009 import Svdd2009
    from irisfast.methods.wildes import Wildes

__all__ = [
    "BASELINES",
    "DEFAULT_METHOD",
    "METHODS",
    "Daugman",
    "EyelashCut",
    "GraphCut",
    "GraphCut2008",
    "Method",
    "Neural",
    "Svdd",
    "Svdd2009",
    "Wildes",
]

# The class of each method. Its module has the method's name, and is loaded on first use: together
# they would nearly double the time that importing irisfast takes.
_CLASSES = {
    "neural": "Neural",
    "graphcut": "GraphCut",
    "svdd": "Svdd",
    "daugman": "Daugman",
    "wildes": "Wildes",
    "graphcut-2008": "GraphCut2008",
    "svdd-2009": "Svdd2009",
}
_MODULES = {kind: name.replace("-", "_") for name, kind in _CLASSES.items()} | {"EyelashCut": "graphcut"}


def _load(kind: str) -> type[Method]:
    loaded: type[Method] = getattr(import_module(f"{__name__}.{_MODULES[kind]}"), kind)
    return loaded


class _Methods(UserDict[str, Method]):
    """Each method with its default parameters, by name. One that is still None is made when it is read."""

    def __getitem__(self, name: str) -> Method:
        method = self.data[name] = self.data[name] or _load(_CLASSES[name])()
        return method


METHODS = _Methods(dict.fromkeys(_CLASSES))  # type: ignore[arg-type]
DEFAULT_METHOD = Neural.name
# The two papers as published. They suit one camera and one size of iris, and are for comparisons.
BASELINES = "graphcut-2008", "svdd-2009"

if not TYPE_CHECKING:

    def __getattr__(name):
        if name in _MODULES:
            return _load(name)
        if name in _MODULES.values():
            return import_module(f"{__name__}.{name}")
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__():
        return sorted({*globals(), *__all__})
