irisfast_sources(features.simd.cpp decision.simd.cpp)
