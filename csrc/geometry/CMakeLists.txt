irisfast_sources(unwrap.simd.cpp)
