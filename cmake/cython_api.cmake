# irisfast.cython_api holds no kernel of its own: it forwards to irisfast._core.
find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)

set(source ${PROJECT_SOURCE_DIR}/irisfast/cython_api)
add_custom_command(
  OUTPUT cython_api.cpp
  COMMAND ${Python_EXECUTABLE} -m cython --cplus --output-file cython_api.cpp ${source}.pyx
  DEPENDS ${source}.pyx ${source}.pxd
  VERBATIM
)
Python_add_library(cython_api MODULE ${CMAKE_CURRENT_BINARY_DIR}/cython_api.cpp)
# The file ending that pybind11 chose, which also holds when cross-compiling.
get_target_property(suffix _core SUFFIX)
set_target_properties(cython_api PROPERTIES SUFFIX ${suffix} COMPILE_WARNING_AS_ERROR OFF)
install(TARGETS cython_api DESTINATION irisfast)

if(MINGW AND CMAKE_SIZEOF_VOID_P EQUAL 8)
  # CPython's headers define this only for Microsoft's compiler, and otherwise assume 32 bits.
  target_compile_definitions(_core PRIVATE MS_WIN64)
  target_compile_definitions(cython_api PRIVATE MS_WIN64)
endif()
