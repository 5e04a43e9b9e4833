// Two-dimensional arrays: View borrows pixels, Plane and Buffer own them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <new>
#include <type_traits>

// For code that *.simd.cpp files share with the rest. An out-of-line copy built for AVX could be
// the one that the linker keeps.
#define IRISFAST_INLINE [[gnu::always_inline]] inline

namespace irisfast {

template <class T>
struct View {
  T* data;
  int height;
  int width;
  std::ptrdiff_t stride;  // in elements

  IRISFAST_INLINE T* row(int y) const { return data + y * stride; }
  IRISFAST_INLINE T& operator()(int y, int x) const { return row(y)[x]; }
  IRISFAST_INLINE View part(int y, int x, int rows, int columns) const {
    return {row(y) + x, rows, columns, stride};
  }
  template <class U>
    requires std::is_same_v<U, const T>
  IRISFAST_INLINE operator View<U>() const {
    return {data, height, width, stride};
  }
};

inline constexpr std::size_t kWidestVector = 64;

template <class T>
IRISFAST_INLINE constexpr T round_up(T value, T multiple) {
  return (value + multiple - 1) / multiple * multiple;
}

// Uninitialised and aligned, with room for a whole vector to be read or written at the last element.
template <class T>
class Buffer {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  IRISFAST_INLINE explicit Buffer(std::size_t size)
      : size_(size), block_(::operator new(size * sizeof(T) + 2 * kWidestVector)) {}
  IRISFAST_INLINE Buffer(std::size_t size, T value) : Buffer(size) { fill(value); }
  IRISFAST_INLINE Buffer(Buffer&& other) noexcept : size_(other.size_), block_(other.block_) {
    other.block_ = nullptr;
  }
  IRISFAST_INLINE ~Buffer() { ::operator delete(block_); }

  // Aligned by hand: glibc's aligned allocation is slow and fragments the heap.
  IRISFAST_INLINE T* data() const {
    const std::size_t gap = -reinterpret_cast<std::uintptr_t>(block_) % kWidestVector;
    return reinterpret_cast<T*>(static_cast<char*>(block_) + gap);
  }
  IRISFAST_INLINE std::size_t size() const { return size_; }
  IRISFAST_INLINE T& operator[](std::size_t i) const { return data()[i]; }
  IRISFAST_INLINE void fill(T value) const {
    T* const first = data();
    for (std::size_t i = 0, count = size_; i < count; ++i) first[i] = value;
  }

 private:
  std::size_t size_;
  void* block_;
};

// A View of its own pixels. Rows are aligned and padded to whole vectors of bytes, so a loop may
// run in vectors past `width`.
template <class T>
class Plane : public View<T> {
 public:
  IRISFAST_INLINE Plane(int rows, int columns)
      : View<T>{nullptr, rows, columns, round_up<std::ptrdiff_t>(columns, kWidestVector)},
        pixels_(rows * this->stride) {
    this->data = pixels_.data();
  }
  IRISFAST_INLINE Plane(int rows, int columns, T value) : Plane(rows, columns) { pixels_.fill(value); }
  IRISFAST_INLINE Plane(Plane&&) = default;
  IRISFAST_INLINE ~Plane() = default;

 private:
  Buffer<T> pixels_;
};

}  // namespace irisfast
