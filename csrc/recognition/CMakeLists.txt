irisfast_sources(compare.simd.cpp encode.simd.cpp grid.cpp patch.simd.cpp search.simd.cpp)
