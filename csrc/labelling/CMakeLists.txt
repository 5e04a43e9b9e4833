irisfast_sources(energy.simd.cpp levels.cpp lids.simd.cpp limbus_terms.simd.cpp rays.cpp regions.cpp)
