irisfast_sources(grey.simd.cpp)
irisfast_sources(resample.simd.cpp)
irisfast_sources(padded.cpp)
irisfast_sources(tones.cpp)
