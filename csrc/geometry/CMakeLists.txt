irisfast_sources(unwrap.simd.cpp)
irisfast_sources(fit.cpp paint.cpp)
