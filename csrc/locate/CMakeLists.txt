irisfast_sources(discs.simd.cpp evidence.cpp locate.cpp outline.cpp pyramid.cpp)
