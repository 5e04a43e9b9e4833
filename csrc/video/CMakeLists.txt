irisfast_sources(pupil.cpp rim.simd.cpp change.simd.cpp)
