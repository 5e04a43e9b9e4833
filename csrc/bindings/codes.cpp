#include "bindings/arguments.hpp"

namespace irisfast::bindings {

void bind_codes(py::module_) {}

}  // namespace irisfast::bindings
