#include <pybind11/pybind11.h>

#include <stdexcept>

#include "bindings/c_api.hpp"
#include "core/labels.hpp"
#include "simd/cpu.hpp"

namespace py = pybind11;

namespace irisfast::bindings {

void bind_filters(py::module_ module);
void bind_potts(py::module_ module);
void bind_geometry(py::module_ module);
void bind_network(py::module_ module);
void bind_recognition(py::module_ module);
void bind_labelling(py::module_ module);
void bind_outlines(py::module_ module);
void bind_sampling(py::module_ module);
void bind_svdd(py::module_ module);
void bind_circles(py::module_ module);
void bind_codes(py::module_ module);
void bind_video(py::module_ module);

namespace {

void bind_simd(py::module_ module) {
  module.def("active", [] { return isa_name(active_isa()); }, "The instruction set in use.");
  module.def(
      "supported",
      [] {
        py::list names;
        for (const Isa isa : kIsas) {
          if (is_supported(isa)) names.append(isa_name(isa));
        }
        return names;
      },
      "The instruction sets that this processor can run, the best last.");
  module.def(
      "use", [](const std::string& name) { use_isa(name.c_str()); }, py::arg("name"),
      "Switch the whole process to an instruction set.");
}

void bind_labels(py::module_ module) {
  module.attr("BACKGROUND") = int{kBackground};
  module.attr("IRIS") = int{kIris};
  module.attr("PUPIL") = int{kPupil};
  module.attr("EYELASH") = int{kEyelash};
  module.attr("SPECULAR") = int{kSpecular};
}

void translate_error(std::exception_ptr error) {
  try {
    if (error) std::rethrow_exception(error);
  } catch (const std::invalid_argument& bad) {
    py::set_error(py::module_::import("irisfast.errors").attr("ArgumentError"), bad.what());
  }
}

}  // namespace

PYBIND11_MODULE(_core, module) {
  active_isa();  // a wrong IRISFAST_SIMD stops the import, not some later call
  py::register_local_exception_translator(translate_error);
  module.attr("_c_api") = py::capsule(&c_api::table(), c_api::kCapsuleName);
  bind_simd(module.def_submodule("simd"));
  bind_labels(module.def_submodule("labels"));
  bind_filters(module.def_submodule("filters"));
  bind_potts(module.def_submodule("potts"));
  bind_geometry(module.def_submodule("geometry"));
  bind_network(module.def_submodule("network"));
  bind_recognition(module.def_submodule("recognition"));
  bind_labelling(module.def_submodule("labelling"));
  bind_outlines(module.def_submodule("outlines"));
  bind_sampling(module.def_submodule("sampling"));
  bind_svdd(module.def_submodule("svdd"));
  bind_circles(module.def_submodule("circles"));
  bind_codes(module.def_submodule("codes"));
  bind_video(module.def_submodule("video"));
}

}  // namespace irisfast::bindings
