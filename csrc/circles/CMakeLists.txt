irisfast_sources(peaks.cpp peaks.simd.cpp edges.simd.cpp hough.simd.cpp integro_differential.simd.cpp)
irisfast_sources(polar_sheet.simd.cpp polar_hough.simd.cpp)
