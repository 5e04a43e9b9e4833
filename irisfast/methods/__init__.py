"""The segmentation methods. Pass a name, or one of these with other parameters, as `method=`."""

from irisfast.methods.base import Method
from irisfast.methods.graphcut import GraphCut
from irisfast.methods.neural import Neural

_DEFAULTS: list[Method] = [Neural(), GraphCut()]
METHODS = {method.name: method for method in _DEFAULTS}
DEFAULT_METHOD = "neural"
