#include "imgproc/specular.hpp"

#include "simd/vec.hpp"

namespace irisfast {
namespace {

using std::uint16_t;
using std::uint8_t;

constexpr int kNeighbours = 8;
// A cell is 0 outside the image, kKnown + its grey value, or kWaiting + its known neighbours.
// Adding up known cells counts them and sums their values at once.
constexpr int kKnown = 0x1000, kWaiting = 0x8000;

// A first-in, first-out queue for each number of known neighbours. A pixel that gains a neighbour
// is queued again, and its old entry is passed over.
class Queues {
 public:
  explicit Queues(std::size_t pixels) : entries_((kNeighbours + 1) * (pixels + 1)) {
    for (int i = 0; i <= kNeighbours; ++i) heads_[i] = tails_[i] = entries_.data() + i * (pixels + 1);
  }
  // Branch-free: a rank of 0 is never queued.
  IRISFAST_INLINE void push(int rank, int cell) {
    *tails_[rank] = cell;
    tails_[rank] += rank != 0;
  }
  IRISFAST_INLINE bool empty(int rank) const { return heads_[rank] == tails_[rank]; }
  IRISFAST_INLINE int pop(int rank) { return *heads_[rank]++; }

 private:
  Buffer<int> entries_;
  int* heads_[kNeighbours + 1];
  int* tails_[kNeighbours + 1];
};

struct Bounds {
  int top, bottom, left, right;  // bottom and right are exclusive
  std::size_t masked;            // an upper bound
};

// The masked pixels' box, grown by the pixel around it that they are filled from.
Bounds bounds_of(View<const uint8_t> mask) {
  Bounds box{mask.height, 0, mask.width, 0, 0};
  for (int y = 0; y < mask.height; ++y) {
    const uint8_t* const row = mask.row(y);
    for (int x = 0; x < mask.width; x += kLanes<uint8_t>) {
      const int first = max(0, min(x, mask.width - kLanes<uint8_t>));
      if (!any(load_first<u8v>(row + first, mask.width))) continue;
      const int end = min(x + kLanes<uint8_t>, mask.width);
      box = {min(box.top, max(y - 1, 0)), min(y + 2, mask.height), min(box.left, max(x - 1, 0)),
             max(box.right, min(end + 1, mask.width)), box.masked + (end - x)};
    }
  }
  return box;
}

void fill(View<const uint8_t> mask, std::size_t most_masked, View<uint8_t> image) {
  const int stride = image.width + 2;
  const Buffer<uint16_t> plane(static_cast<std::size_t>(stride) * (image.height + 2) + kLanes<uint16_t>, 0);
  uint16_t* const cells = plane.data() + stride + 1;
  const Buffer<int> masked(most_masked + 1);
  int count = 0;
  for (int y = 0; y < image.height; ++y) {
    const uint8_t* __restrict const hidden = mask.row(y);
    const uint8_t* __restrict const grey = image.row(y);
    uint16_t* __restrict const row = cells + y * stride;
    for (int x = 0; x < image.width; ++x) {
      const uint16_t known = kKnown + grey[x];
      row[x] = hidden[x] ? kWaiting : known;
    }
    for (int first = 0; first < image.width; first += kLanes<uint16_t>) {
      if (!any(load<u16v>(row + first) & kWaiting)) continue;
      for (int x = first; x < min(first + kLanes<uint16_t>, image.width); ++x) {
        masked[count] = y * stride + x;
        count += hidden[x] != 0;
      }
    }
  }

  const int offsets[kNeighbours] = {-stride - 1, -stride, -stride + 1, -1, 1, stride - 1, stride, stride + 1};
  Queues queues(count);
  for (int i = 0; i < count; ++i) {
    int rank = 0;
    for (const int offset : offsets) rank += (cells[masked[i] + offset] & kKnown) != 0;
    cells[masked[i]] = static_cast<uint16_t>(kWaiting + rank);
    queues.push(rank, masked[i]);
  }
  for (int rank = kNeighbours; rank > 0;) {
    if (queues.empty(rank)) {
      --rank;
      continue;
    }
    const int cell = queues.pop(rank);
    if (cells[cell] != kWaiting + rank) continue;
    int sum = 0;
    for (const int offset : offsets) {
      const int value = cells[cell + offset], waits = value / kWaiting;
      sum += value & (waits - 1);
      cells[cell + offset] = static_cast<uint16_t>(value + waits);
      queues.push((value + 1 - kWaiting) & -waits, cell + offset);
    }
    cells[cell] = static_cast<uint16_t>(kKnown + (sum % kKnown + rank / 2) / rank);
    rank = min(rank + 1, kNeighbours);
  }
  for (int i = 0; i < count; ++i) {
    const int cell = masked[i];
    if (cells[cell] & kKnown) image(cell / stride, cell % stride) = static_cast<uint8_t>(cells[cell]);
  }
}

}  // namespace

template <>
void find_specular<kIsa>(View<const uint8_t> image, int threshold, const Footprint& around,
                         View<uint8_t> mask) {
  morphology<kIsa>(Morphology::dilate, image, around, mask);
  for (int y = 0; y < image.height; ++y) {
    uint8_t* const out = mask.row(y);
    for (int x = 0, width = image.width; x < width; ++x) out[x] = out[x] > static_cast<uint8_t>(threshold);
  }
}

template <>
void fill_specular<kIsa>(View<const uint8_t> image, View<const uint8_t> mask, View<uint8_t> out) {
  for (int y = 0; y < image.height; ++y) __builtin_memcpy(out.row(y), image.row(y), image.width);
  const Bounds box = bounds_of(mask);
  if (box.masked == 0) return;
  const int rows = box.bottom - box.top, columns = box.right - box.left;
  fill(mask.part(box.top, box.left, rows, columns), box.masked, out.part(box.top, box.left, rows, columns));
}

}  // namespace irisfast
