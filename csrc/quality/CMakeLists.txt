irisfast_sources(pupil_edge.simd.cpp statistics.simd.cpp)
