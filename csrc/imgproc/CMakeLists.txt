irisfast_sources(grey.simd.cpp)
irisfast_sources(resample.simd.cpp)
