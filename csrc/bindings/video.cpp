#include "bindings/arguments.hpp"

namespace irisfast::bindings {

void bind_video(py::module_) {}

}  // namespace irisfast::bindings
