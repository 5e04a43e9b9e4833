"""The segmentation methods. Pass a name, or one of these with other parameters, as `method=`."""

from irisfast.methods.base import Method
from irisfast.methods.daugman import Daugman
from irisfast.methods.graphcut import GraphCut
from irisfast.methods.neural import Neural
from irisfast.methods.svdd import Svdd
from irisfast.methods.wildes import Wildes

_DEFAULTS: list[Method] = [Neural(), GraphCut(), Svdd(), Daugman(), Wildes()]
METHODS = {method.name: method for method in _DEFAULTS}
DEFAULT_METHOD = "neural"
