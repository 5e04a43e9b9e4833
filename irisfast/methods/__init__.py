"""The segmentation methods. Pass a name, or one of these with other parameters, as `method=`."""

from irisfast.methods.base import Method
from irisfast.methods.daugman import Daugman
from irisfast.methods.graphcut import EyelashCut, GraphCut
from irisfast.methods.graphcut_2008 import GraphCut2008
from irisfast.methods.neural import Neural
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

_DEFAULTS: list[Method] = [Neural(), GraphCut(), Svdd(), Daugman(), Wildes(), GraphCut2008(), Svdd2009()]
METHODS = {method.name: method for method in _DEFAULTS}
DEFAULT_METHOD = "neural"
# The two papers as published. They suit one camera and one size of iris, and are for comparisons.
BASELINES = GraphCut2008.name, Svdd2009.name
