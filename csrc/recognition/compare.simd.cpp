#include "recognition/code.hpp"
#include "simd/bits.hpp"

namespace irisfast::codes {
namespace {

using std::int64_t;
using std::uint32_t;

constexpr int kStep = kLanes<int>;

// After the best turn of the whole iris, each sector may slip a few columns and one ring from it.
constexpr int kSlip = 4, kSlips = 2 * kSlip + 1, kRings = 3;
constexpr int kReach = kMostShift + kSlip;
// What that costs in evidence: each step between neighbouring sectors, and starting off the middle ring.
constexpr double kStepCost = 0.32, kStartCost = 0.18;
// Added to the bits in common, so that a sliver of overlap cannot win by chance.
constexpr int kDoubtBits = 64;

// The distances at which a code is compared with itself to find its redundancy.
constexpr int kRowLags = 7, kColumnLags = 16;
// A likeness to its own mirror image counts from this many standard deviations of chance on. What it lets
// two codes share by accident is then held to kMirrorEvidence.
constexpr double kMirrorDoubt = 3.3, kMirrorEvidence = 2;

// The columns of a code, with whole masks. Row Margin + j holds column j of each sector, for any j.
template <int Margin>
struct Columns {
  IRISFAST_INLINE Columns() = default;
  IRISFAST_INLINE explicit Columns(const Code& code) {
    for (int j = 0; j < kSectorWidth; ++j) {
      uint32_t twice[2][2 * kSectors];
      for (int k = 0; k < 2 * kSectors; k += kStep) {
        const u32v rings = load<u32v>(&code.masks[j / 2][k % kSectors]) >> j % 2 & kEvenBits;
        store(&twice[0][k], load<u32v>(&code.bits[j][k % kSectors])), store(&twice[1][k], rings | rings << 1);
      }
      for (int row = (Margin + j) % kSectorWidth; row < kSectorWidth + 2 * Margin; row += kSectorWidth) {
        const int sector = (row - Margin - j) / kSectorWidth & (kSectors - 1);
        __builtin_memcpy(bits[row], &twice[0][sector], sizeof bits[row]);
        __builtin_memcpy(masks[row], &twice[1][sector], sizeof masks[row]);
      }
    }
  }

  // Only the rows in `kept`, moved outwards by `rows`.
  Columns moved(int rows, uint32_t kept = ~0u) const {
    const auto move = [=](u32v words) { return rows < 0 ? words >> -rows : words << rows; };
    Columns result;
    for (int j = 0; j < kSectorWidth + 2 * Margin; ++j) {
      for (int k = 0; k < kSectors; k += kStep) {
        store(&result.bits[j][k], move(load<u32v>(&bits[j][k])));
        store(&result.masks[j][k], move(load<u32v>(&masks[j][k]) & kept));
      }
    }
    return result;
  }

  alignas(kVectorBytes) uint32_t bits[kSectorWidth + 2 * Margin][kSectors];
  alignas(kVectorBytes) uint32_t masks[kSectorWidth + 2 * Margin][kSectors];
};

// Of each sector.
struct Agreement {
  IRISFAST_INLINE static int total(const int* sectors) {
    i32v all{};
    for (int k = 0; k < kSectors; k += kStep) all += load<i32v>(sectors + k);
    return sum(all);
  }

  alignas(kVectorBytes) int common[kSectors];  // bits that both codes show
  alignas(kVectorBytes) int leads[kSectors];   // those that agree, less those that differ
};

// Column c of `still` against column c + shift of `turned`.
template <bool Native, int Margin>
IRISFAST_INLINE Agreement agreement(const Columns<0>& still, const Columns<Margin>& turned, int shift) {
  Agreement found;
  for (int k = 0; k < kSectors; k += kStep) {
    BitCounter<Native> common, different;
#pragma GCC unroll 16
    for (int j = 0; j < kSectorWidth; ++j) {
      const u32v both = load<u32v>(&still.masks[j][k]) & load<u32v>(&turned.masks[Margin + shift + j][k]);
      common.add(both);
      different.add(both & (load<u32v>(&still.bits[j][k]) ^ load<u32v>(&turned.bits[Margin + shift + j][k])));
    }
    store(found.common + k, common.counts()),
        store(found.leads + k, common.counts() - 2 * different.counts());
  }
  return found;
}

// The greatest total lead along a path through the sectors, by the Viterbi algorithm.
int best_path(const int (&leads)[kRings][kSlips][kSectors], int step_cost, int start_cost) {
  constexpr int kNever = -(1 << 28);
  int totals[kRings][kSlips + 2];
  for (int ring = 0; ring < kRings; ++ring) {
    for (int& total : totals[ring]) total = ring == 1 ? 0 : -start_cost;
    totals[ring][0] = totals[ring][kSlips + 1] = kNever;
  }
  for (int sector = 0; sector < kSectors; ++sector) {
    int slid[kRings][kSlips];
    for (int ring = 0; ring < kRings; ++ring) {
      const int* const before = totals[ring];
      for (int i = 0; i < kSlips; ++i)
        slid[ring][i] = max(before[i + 1], max(before[i], before[i + 2]) - step_cost);
    }
    for (int i = 0; i < kSlips; ++i) {
      totals[0][i + 1] = leads[0][i][sector] + max(slid[0][i], slid[1][i] - step_cost);
      totals[1][i + 1] = leads[1][i][sector] + max(slid[1][i], max(slid[0][i], slid[2][i]) - step_cost);
      totals[2][i + 1] = leads[2][i][sector] + max(slid[2][i], slid[1][i] - step_cost);
    }
  }
  int best = kNever;
  for (const auto& ring : totals) {
    for (const int total : ring) best = max(best, total);
  }
  return best;
}

// Not inlined, so that no instruction of one build can be moved ahead of the choice between them.
template <bool Native>
[[gnu::noinline]] Comparison compare_in_order(const Code& first, const Code& second) {
  const Columns<0> still(first);
  const Columns<kReach> turned(second);

  // The shift with the most lead for the root of its bits. Of equals, the smallest turn wins.
  int best_shift = 0;
  int64_t best_square = 0, best_bits = 1;
  for (int i = 0; i <= 2 * kMostShift; ++i) {
    const int shift = i % 2 ? -(i + 1) / 2 : i / 2;
    const Agreement found = agreement<Native>(still, turned, shift);
    const int64_t lead = Agreement::total(found.leads), square = lead * abs(lead);
    const int64_t bits = Agreement::total(found.common) + kDoubtBits;
    if (i == 0 || square * best_bits > best_square * bits)
      best_shift = shift, best_square = square, best_bits = bits;
  }

  // Where two masks barely touch, a slip can bring far more bits into play than the best turn has.
  int leads[kRings][kSlips][kSectors], most_bits = 0;
  for (int ring = 0; ring < kRings; ++ring) {
    const Columns<0> moved = still.moved(2 * (ring - 1));
    for (int i = 0; i < kSlips; ++i) {
      const Agreement found = agreement<Native>(moved, turned, best_shift + i - kSlip);
      __builtin_memcpy(leads[ring][i], found.leads, sizeof found.leads);
      most_bits = max(most_bits, Agreement::total(found.common));
    }
  }
  // Products and roots only: a fused multiply-add would round differently on different processors.
  const double redundancy = __builtin_sqrt(1.0 * first.redundancy * second.redundancy) / kRedundancyUnit;
  const double deviation = __builtin_sqrt((most_bits + kDoubtBits) * max(redundancy, 1.0));
  const int lead =
      best_path(leads, static_cast<int>(kStepCost * deviation), static_cast<int>(kStartCost * deviation));
  return {max(lead, 0) / deviation, best_shift};
}

// Between strangers, the variance of the lead is the bits in common times the sum, over all lags, of the
// product of the two codes' autocorrelations. The root of the product of their sums of squares bounds that.
// It is taken over the whole ring, which is the more exact, and by sector, where a smear does not cancel.
template <bool Native>
IRISFAST_INLINE int64_t summed_autocorrelation(const Columns<0>& still, const Columns<kColumns / 2>& turned) {
  int64_t ring_squares = 0, sector_squares = 0, compared = 0;
  const auto add_lags = [&](const Columns<0>& moved, int64_t weight) {
    i32v squares{}, bits{};
    for (int lag = -kColumnLags; lag <= kColumnLags; ++lag) {
      const Agreement found = agreement<Native>(moved, turned, lag);
      for (int k = 0; k < kSectors; k += kStep) {
        const i32v leads = load<i32v>(found.leads + k);
        squares += leads * leads, bits += load<i32v>(found.common + k);
      }
      const int lead = Agreement::total(found.leads);
      ring_squares += weight * lead * lead;
    }
    sector_squares += weight * sum(squares), compared += weight * sum(bits);
  };
  add_lags(still, 1);
  for (int lag = 1; lag <= kRowLags; ++lag) {
    // At an odd lag, real rows meet imaginary ones with one sign and imaginary rows real ones with the other.
    lag % 2 ? (add_lags(still.moved(lag, kEvenBits), 4), add_lags(still.moved(lag, ~kEvenBits), 4))
            : add_lags(still.moved(lag), 2);
  }
  // A lead's square is the autocorrelation's times the square of the bits, and by chance another
  // redundancy for each bit that was compared.
  const Agreement itself = agreement<Native>(still, turned, 0);
  const int64_t all_bits = Agreement::total(itself.common);
  int64_t sector_scale = compared + 1;
  for (const int bits : itself.common) sector_scale += bits * bits;
  return max(kRedundancyUnit * ring_squares / (all_bits * all_bits + compared + 1),
             kRedundancyUnit * sector_squares / sector_scale);
}

// Stripes, moire and gradients are their own mirror image about some axis, and an iris is not. Returns the
// greatest share of the bits that such a pattern explains.
template <bool Native>
IRISFAST_INLINE double mirror_likeness(const Columns<0>& still, const Columns<kColumns / 2>& turned,
                                       int64_t redundancy) {
  Columns<0> mirrored;
  for (int j = 0; j < kSectorWidth; ++j) {
    for (int k = 0; k < kSectors; ++k) {
      // The imaginary responses change sign.
      mirrored.bits[j][k] = still.bits[kSectorWidth - 1 - j][kSectors - 1 - k] ^ ~kEvenBits;
      mirrored.masks[j][k] = still.masks[kSectorWidth - 1 - j][kSectors - 1 - k];
    }
  }
  double likeness = 0;
  for (int shift = -kColumns / 2; shift < kColumns / 2; ++shift) {
    const Agreement found = agreement<Native>(mirrored, turned, shift);
    const int bits = Agreement::total(found.common) + kDoubtBits;
    // Each pair of bits is met twice.
    const int chance =
        static_cast<int>(kMirrorDoubt * __builtin_sqrt(2.0 * bits * redundancy / kRedundancyUnit));
    likeness = max(likeness, 1.0 * (abs(Agreement::total(found.leads)) - chance) / bits);
  }
  return likeness;
}

template <bool Native>
[[gnu::noinline]] uint32_t redundancy_of(const Code& code) {
  const Columns<0> still(code);
  const Columns<kColumns / 2> turned(code);
  const int64_t of_pattern = summed_autocorrelation<Native>(still, turned);
  const double shared = mirror_likeness<Native>(still, turned, of_pattern) / kMirrorEvidence;
  const int bits = Agreement::total(agreement<Native>(still, turned, 0).common);
  return static_cast<uint32_t>(of_pattern + static_cast<int64_t>(kRedundancyUnit * bits * shared * shared));
}

}  // namespace

template <>
uint32_t redundancy<kIsa>(const Code& code, bool native) {
  return native ? redundancy_of<true>(code) : redundancy_of<false>(code);
}

template <>
Comparison compare<kIsa>(const Code& first, const Code& second, bool native) {
  // The sectors are those of the code that stands still, so the same one must, in either order.
  const auto in_order = native ? compare_in_order<true> : compare_in_order<false>;
  if (__builtin_memcmp(&first, &second, sizeof(Code)) <= 0) return in_order(first, second);
  const Comparison swapped = in_order(second, first);
  return {swapped.evidence, -swapped.shift};
}

}  // namespace irisfast::codes
