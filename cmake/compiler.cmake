# The kernels are written with the vector extensions of GCC and Clang, which other compilers lack.
set(oldest_GNU 12)
set(oldest_Clang 14)
set(oldest_AppleClang 15)
set(oldest "${oldest_${CMAKE_CXX_COMPILER_ID}}")
if(NOT oldest OR CMAKE_CXX_COMPILER_VERSION VERSION_LESS oldest)
  message(FATAL_ERROR
    "irisfast cannot be built with ${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}. "
    "Set the variable CXX to one of these compilers:\n"
    "  GCC ${oldest_GNU} or later (CXX=g++-${oldest_GNU})\n"
    "  Clang ${oldest_Clang} or later (CXX=clang++)\n"
    "  Apple Clang ${oldest_AppleClang} or later\n"
    "  on Windows, clang-cl ${oldest_Clang} or later (CXX=clang-cl, CMAKE_GENERATOR=Ninja)\n")
endif()

# Spells GCC-style options for this compiler: clang-cl wants a prefix on each.
function(irisfast_options result)
  if(CMAKE_CXX_COMPILER_FRONTEND_VARIANT STREQUAL "MSVC")
    list(TRANSFORM ARGN PREPEND "/clang:")
  endif()
  set(${result} ${ARGN} PARENT_SCOPE)
endfunction()
