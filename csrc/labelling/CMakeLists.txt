irisfast_sources(energy.simd.cpp levels.cpp lids.simd.cpp rays.cpp regions.cpp)
