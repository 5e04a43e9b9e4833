irisfast_sources(network.cpp convolve.simd.cpp standardise.simd.cpp boundaries.cpp maps.simd.cpp)
