irisfast_sources(discs.simd.cpp evidence.cpp locate.cpp outline.simd.cpp pyramid.cpp ring.cpp)
