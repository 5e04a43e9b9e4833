irisfast_sources(fit.cpp paint.cpp unwrap.simd.cpp)
