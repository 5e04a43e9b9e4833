#include <cstring>

#include "bindings/region.hpp"
#include "recognition/search.hpp"

namespace irisfast::bindings {
namespace {

using codes::Code;
using codes::SketchBlock;
using std::uint8_t;

constexpr int kMostEntries = 1 << 24;  // of one shelf

Code code_from(const py::bytes& data) {
  const std::string_view bytes = data;
  if (bytes.size() != sizeof(Code)) throw std::invalid_argument("a code has the wrong length");
  Code code;
  std::memcpy(&code, bytes.data(), sizeof code);
  return code;
}

py::bytes finished(Code code, bool native) {
  code.redundancy = IRISFAST_DISPATCH(codes::redundancy)(code, native && has_vector_popcount());
  return {reinterpret_cast<const char*>(&code), sizeof code};
}

// Zero if the code says so little that a second copy of the same picture would hardly pass for a match.
double usable_share(const py::bytes& data) {
  constexpr int kBits = codes::kRows * codes::kColumns, kFewestBits = kBits / 10, kFewestIndependent = 100;
  const Code code = code_from(data);
  int bits = 0;
  for (const auto& row : code.masks) {
    for (const std::uint32_t rings : row) bits += 2 * std::popcount(rings);
  }
  const bool enough = bits >= kFewestBits &&
                      1.0 * bits * codes::kRedundancyUnit >= 1.0 * kFewestIndependent * code.redundancy;
  return enough ? 1.0 * bits / kBits : 0;
}

// Zeroed memory from NumPy, which asks for huge pages. The system lends them only as they are used.
template <class T>
class Room {
 public:
  explicit Room(std::size_t count)
      : array_(py::module_::import("numpy").attr("zeros")(count * sizeof(T) + kWidestVector, "uint8")) {
    uint8_t* const start = array_.mutable_data();
    data = reinterpret_cast<T*>(start + -reinterpret_cast<std::uintptr_t>(start) % kWidestVector);
  }
  T* data;

 private:
  py::array_t<uint8_t> array_;
};

// Codes and their sketches, ready to be searched. It must not be changed during a search.
class Shelf {
 public:
  explicit Shelf(int capacity)
      : capacity_(checked(capacity)), codes_(capacity), blocks_(capacity / SketchBlock::kEntries + 1) {}

  int size() const { return size_; }

  py::bytes code(int place) const {
    require(place >= 0 && place < size_, "the place is not on the shelf");
    return {reinterpret_cast<const char*>(&codes_.data[place]), sizeof(Code)};
  }

  void put(int first, const py::list& records, std::size_t offset) {
    require(first >= 0 && first <= size_ && records.size() <= std::size_t(capacity_ - first),
            "the codes do not fit on the shelf");
    int end = first;
    for (const py::handle record : records) {
      const bool whole = PyBytes_Check(record.ptr()) && offset <= std::size_t(PyBytes_Size(record.ptr())) &&
                         PyBytes_Size(record.ptr()) - offset == sizeof(Code);
      if (!whole) throw std::invalid_argument("a code has the wrong length");
      std::memcpy(&codes_.data[end++], PyBytes_AsString(record.ptr()) + offset, sizeof(Code));
    }
    without_gil([&] { IRISFAST_DISPATCH(codes::sketch)(codes_.data, first, end, blocks_.data); });
    size_ = std::max(size_, end);
  }

  py::tuple search(const py::bytes& code, int begin, int end, double screen, double least) const {
    require(0 <= begin && begin <= end && end <= size_, "the range is not on the shelf");
    const Code probe = code_from(code);
    std::vector<int> places, shifts;
    std::vector<double> evidence;
    without_gil([&] {
      if (probe.redundancy == 0) return;  // an erased entry
      const Buffer<int> listed(end - begin);
      const int count = screen > 0 ? IRISFAST_DISPATCH(codes::shortlist)(probe, blocks_.data, begin, end,
                                                                         screen, listed.data())
                                   : end - begin;
      const auto compare = IRISFAST_DISPATCH(codes::compare);
      for (int i = 0; i < count; ++i) {
        const int place = screen > 0 ? listed[i] : begin + i;
        if (codes_.data[place].redundancy == 0) continue;
        const codes::Comparison found = compare(probe, codes_.data[place], has_vector_popcount());
        if (found.evidence < least) continue;
        places.push_back(place), evidence.push_back(found.evidence), shifts.push_back(found.shift);
      }
    });
    const auto array = [](const auto& values) {
      return py::array(py::ssize_t(values.size()), values.data());
    };
    return py::make_tuple(array(places), array(evidence), array(shifts));
  }

 private:
  static int checked(int capacity) {
    require_between(capacity, 0, kMostEntries, "capacity");
    return capacity;
  }

  int capacity_, size_ = 0;
  Room<Code> codes_;
  Room<SketchBlock> blocks_;
};

}  // namespace

void bind_codes(py::module_ module) {
  module.attr("CODE_BYTES") = sizeof(Code);
  module.attr("COLUMNS") = codes::kColumns;

  module.def(
      "encode_iris",
      [](py::object image, py::object labels, Ellipse pupil, Ellipse iris, int top, int left) {
        const Input<uint8_t> grey(image, "image"), classes(labels, "labels");
        const Region region = region_within(grey, classes, top, left);
        Code code;
        without_gil([&] { IRISFAST_DISPATCH(codes::encode)(grey.view(), region, pupil, iris, code); });
        return finished(code, true);
      },
      "image"_a, "labels"_a, "pupil"_a, "iris"_a, "top"_a = 0, "left"_a = 0,
      "The code of the iris between two ellipses. `labels` covers a box of the image from (top, left).");

  module.def(
      "with_redundancy", [](const py::bytes& code, bool native) { return finished(code_from(code), native); },
      "code"_a, "native"_a = true,
      "The code with its redundancy worked out afresh. native=False does without the vector popcount.");

  module.def("usable_share", &usable_share, "code"_a,
             "The share of the bits that show iris, or zero if they are too few or too alike to match.");

  module.def(
      "compare_codes",
      [](const py::bytes& first, const py::bytes& second, bool native) {
        const codes::Comparison found = IRISFAST_DISPATCH(codes::compare)(code_from(first), code_from(second),
                                                                          native && has_vector_popcount());
        return std::pair(found.evidence, found.shift);
      },
      "first"_a, "second"_a, "native"_a = true,
      "The evidence that two codes are of one iris, in standard deviations, and the shift in columns.");

  py::class_<Shelf>(module, "Shelf", "Room for `capacity` codes, laid out to be searched.")
      .def(py::init<int>(), "capacity"_a)
      .def("__len__", &Shelf::size)
      .def("code", &Shelf::code, "place"_a, "The code at a place.")
      .def("put", &Shelf::put, "first"_a, "records"_a, "offset"_a = 0,
           "Store codes from place `first` on. Each starts `offset` bytes into its record; zeros erase one.")
      .def("search", &Shelf::search, "code"_a, "begin"_a, "end"_a, "screen"_a, "least"_a,
           "The places from `begin` to `end` with evidence of at least `least`, their evidence and their "
           "shifts. If `screen` is over zero, only codes with that much rough evidence are compared.");
}

}  // namespace irisfast::bindings
