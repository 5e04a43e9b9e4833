from irisfast.arrays import Bytes, Doubles, Floats

def local_moments(image: Bytes, radius: int = 3) -> Floats: ...
def border_features(image: Bytes, radius: int = 3) -> Floats: ...
def svdd_decision(
    rows: Floats | Doubles, vectors: Doubles, multipliers: Doubles, gamma: float, offset: float
) -> Floats: ...
def svdd_border_map(
    image: Bytes,
    scaling: Doubles,
    vectors: Doubles,
    multipliers: Doubles,
    gamma: float,
    offset: float,
    radius: int = 3,
) -> Floats: ...
