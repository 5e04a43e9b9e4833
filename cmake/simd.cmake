# One object library for each instruction set. csrc/simd/cpu.cpp checks for exactly these features.
include(CheckCXXSymbolExists)
check_cxx_symbol_exists(__x86_64__ "" IRISFAST_X86_64)
check_cxx_symbol_exists(__aarch64__ "" IRISFAST_AARCH64)

set(IRISFAST_ISAS baseline)
if(IRISFAST_X86_64)
  list(APPEND IRISFAST_ISAS avx2 avx512)
  set(flags_avx2 -mavx2 -mfma -mbmi -mbmi2 -mpopcnt)
  set(flags_avx512 ${flags_avx2} -mavx512f -mavx512bw -mavx512dq -mavx512vl -mavx512vnni
                   -mprefer-vector-width=512)
  set(IRISFAST_DOT_ISA avxvnni)
  set(flags_avxvnni ${flags_avx2} -mavxvnni)
elseif(IRISFAST_AARCH64)
  set(IRISFAST_DOT_ISA dotprod)
  set(flags_dotprod -march=armv8.2-a+dotprod -DIRISFAST_DOTPROD)
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    # GCC's early scheduling hoists the loads of weights, and then spills the sums.
    list(APPEND flags_dotprod -fno-schedule-insns)
  endif()
endif()

foreach(isa IN LISTS IRISFAST_ISAS IRISFAST_DOT_ISA)
  add_library(irisfast_${isa} OBJECT)
  target_compile_definitions(irisfast_${isa} PRIVATE IRISFAST_ISA=${isa})
  irisfast_options(options ${flags_${isa}} -ffp-contract=fast)
  target_compile_options(irisfast_${isa} PRIVATE ${options})
  target_sources(irisfast_core PRIVATE $<TARGET_OBJECTS:irisfast_${isa}>)
endforeach()

# Adds sources to the core. Those named *.simd.cpp are compiled once for each instruction set.
function(irisfast_sources)
  foreach(source IN LISTS ARGN)
    if(source MATCHES "\\.simd\\.cpp$")
      foreach(isa IN LISTS IRISFAST_ISAS)
        target_sources(irisfast_${isa} PRIVATE ${source})
      endforeach()
    else()
      target_sources(irisfast_core PRIVATE ${source})
    endif()
  endforeach()
endfunction()

# Adds *.simd.cpp sources that are also compiled for the set that only adds dot products to another.
function(irisfast_dot_product_sources)
  list(APPEND IRISFAST_ISAS ${IRISFAST_DOT_ISA})
  irisfast_sources(${ARGN})
endfunction()
