find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 CONFIG REQUIRED)

file(GLOB stubs CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/irisfast/_core/*.pyi)
add_custom_command(
  OUTPUT docstrings.cpp
  COMMAND ${Python_EXECUTABLE} ${PROJECT_SOURCE_DIR}/cmake/docstrings.py docstrings.cpp ${stubs}
  DEPENDS ${PROJECT_SOURCE_DIR}/cmake/docstrings.py ${stubs}
  VERBATIM
)

# No link-time optimisation: it could move code between instruction sets.
pybind11_add_module(_core NO_EXTRAS
  module.cpp
  arguments.cpp
  ${CMAKE_CURRENT_BINARY_DIR}/docstrings.cpp
  points.cpp
  c_api.cpp
  filters.cpp
  potts.cpp
  geometry.cpp
  network.cpp
  recognition.cpp
  labelling.cpp
  outlines.cpp
  sampling.cpp
  svdd.cpp
  circles.cpp
  codes.cpp
  video.cpp
)
target_link_libraries(_core PRIVATE irisfast_core)
# pybind11 is slow to optimise, and only the checks of arguments loop over data.
irisfast_options(light -O1)
irisfast_options(full -O3)
target_compile_options(_core PRIVATE ${light})
set_source_files_properties(arguments.cpp points.cpp c_api.cpp PROPERTIES COMPILE_OPTIONS ${full})
install(TARGETS _core DESTINATION irisfast)
