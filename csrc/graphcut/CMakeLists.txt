irisfast_sources(minimise.cpp potts.simd.cpp push_relabel.cpp)
