// Borders that mirror about the edge pixel (c b | a b c), as OpenCV's filters do by default.
#pragma once

#include "core/plane.hpp"

namespace irisfast {

IRISFAST_INLINE int mirrored(int index, int size) {
  if (size == 1) return 0;
  while (index < 0 || index >= size) index = index < 0 ? -index : 2 * (size - 1) - index;
  return index;
}

template <class T>
IRISFAST_INLINE void mirror_ends(T* row, int width, int margin) {
  for (int i = 1; i <= margin; ++i) {
    row[-i] = row[mirrored(-i, width)];
    row[width - 1 + i] = row[mirrored(width - 1 + i, width)];
  }
}

}  // namespace irisfast
