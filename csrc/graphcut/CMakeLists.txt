irisfast_sources(potts.simd.cpp)
irisfast_sources(push_relabel.cpp)
irisfast_sources(minimise.cpp)
