irisfast_sources(network.cpp packing.cpp standardise.simd.cpp boundaries.cpp maps.simd.cpp)
irisfast_dot_product_sources(convolve.simd.cpp convolve_winograd.simd.cpp)
