irisfast_sources(statistics.simd.cpp)
