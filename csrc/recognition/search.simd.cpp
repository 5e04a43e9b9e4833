// A table gives the lead of one of the probe's cells against each of the 16 values of a cell. One byte
// shuffle then scores a cell of a whole vector of entries, masks included.
#include "recognition/search.hpp"

#include "simd/bits.hpp"
#include "simd/lanes.hpp"

namespace irisfast::codes {
namespace {

using std::int16_t;
using std::uint32_t;
using std::uint8_t;

constexpr int kEntries = SketchBlock::kEntries, kStep = kLanes<uint8_t>;
constexpr int kValues = 1 << kCellRows;
constexpr int kHidden = 128, kSpreadUnit = 8;
constexpr int kLongestRun = 127 / kCellRows;  // cells whose leads a signed byte can add up
constexpr int kDoubtBits = 16;

// Neighbouring bands read different columns, which have less in common.
constexpr int column_of(int band, int cell) { return cell * kColumnsApart + band % 2 * kColumnsApart / 2; }

// Most rings say much the same as their neighbours, so the bands skip some and still span the iris.
constexpr int kRingsOf[kBands][2] = {{0, 1}, {2, 4}, {6, 8}, {10, 12}, {13, 15}};

constexpr uint8_t band_of(uint32_t column, int band) {
  return (column >> 2 * kRingsOf[band][0] & 3) | (column >> 2 * kRingsOf[band][1] & 3) << 2;
}

uint8_t spread_of(const Code& code) {
  const double spread = kSpreadUnit * __builtin_sqrt(1.0 * code.redundancy / kRedundancyUnit);
  return static_cast<uint8_t>(clamp(spread, 1.0 * kSpreadUnit, 255.0));
}

// A cell of the probe, and the first of the entries' cells that it meets.
struct Visit {
  std::uint16_t table;   // kValues * (kValues * mask + bits)
  std::uint16_t offset;  // in bytes, within a block
};

#if defined(IRISFAST_HAS_BYTE_SHUFFLE)
struct LeadTables {
  constexpr LeadTables() {
    for (int i = 0; i < kValues * kValues * kValues; ++i) {
      const int mask = i / kValues / kValues, bits = i / kValues % kValues, value = i % kValues;
      const int lead = __builtin_popcount(mask) - 2 * __builtin_popcount((bits ^ value) & mask);
      at[i] = static_cast<uint8_t>(lead);
    }
  }
  alignas(kValues) uint8_t at[kValues * kValues * kValues] = {};
};
constexpr LeadTables kLeads;

IRISFAST_INLINE u8v leads_of(Visit probe, u8v cells) { return look_up_16(kLeads.at + probe.table, cells); }
#else
IRISFAST_INLINE u8v leads_of(Visit probe, u8v cells) {
  const uint8_t mask = probe.table / kValues / kValues, bits = probe.table / kValues % kValues;
  // A mask shows whole rings, which are pairs of bits.
  const uint8_t shown = (mask & 2) + (mask >> 2 & 2);
  const u16v differ = (u16v)((cells ^ bits) & mask), pairs = differ - (differ >> 1 & 0x0505);
  const u8v count = (u8v)((pairs & 0x0303) + (pairs >> 2 & 0x0303));
  return (shown - count - count) & (u8v)((i8v)cells >= 0);
}
#endif

// Signed bytes, added up in 16 bits.
struct Sums {
  IRISFAST_INLINE void add(u8v bytes) { even += (i16v)((u16v)bytes << 8) >> 8, odd += (i16v)bytes >> 8; }
  void store_to(int16_t* to) const {
    store(to, interleave<0>(even, odd)), store(to + kStep / 2, interleave<1>(even, odd));
  }
  i16v even, odd;
};

// Shifts that lie kColumnsApart apart make a group: the same cells of the probe serve them all. The groups
// cover the shifts from -kMostShift - 1 to kMostShift.
class Probe {
 public:
  explicit Probe(const Code& code) : spread_(spread_of(code)) {
    for (int band = 0; band < kBands; ++band) {
      for (int cell = 0; cell < kCellsPerBand; ++cell) {
        const auto offset =
            static_cast<std::uint16_t>(sizeof(SketchBlock::cells[0]) * band + kEntries * cell);
        shown_[band][cell] =
            static_cast<uint8_t>(__builtin_popcount(band_of(code.mask_of(column_of(band, cell)), band)));
        for (int group = 0; group < kColumnsApart; ++group) {
          const int column = column_of(band, cell) + kMostShift + 1 - group;
          const int bits = band_of(code.bits_of(column), band), mask = band_of(code.mask_of(column), band);
          const auto table = static_cast<std::uint16_t>(kValues * (kValues * mask + bits));
          if (mask) visits_[group][counts_[group]++] = {table, offset};
        }
      }
    }
  }

  // Calls keep(lane) for each entry, of a vector from `lane`, whose evidence reaches `least`.
  template <class Keep>
  void screen(const SketchBlock& block, int lane, float least, Keep keep) const {
    alignas(kVectorBytes) int16_t leads[kStep], bits[kStep];
    best_leads(block, lane).store_to(leads), bits_in_common(block, lane).store_to(bits);
    const float scale = least * least * spread_ / (kSpreadUnit * kSpreadUnit);
    for (int i = 0; i < kStep; i += kLanes<float>) {
      const f32v lead = load<f32v>(leads + i), spread = load<f32v>(&block.spread[lane + i]);
      const f32v doubted = convert<float>(load<i32v>(bits + i) + kDoubtBits);
      for_each_lane(lead * lead >= doubted * spread * scale, [&](int found) { keep(lane + i + found); });
    }
  }

 private:
  Sums best_leads(const SketchBlock& block, int lane) const {
    const auto* const cells = reinterpret_cast<const uint8_t*>(block.cells) + lane;
    // This vector's share of the next block is fetched meanwhile.
    auto ahead = reinterpret_cast<std::uintptr_t>(&block + 1) + sizeof block / kEntries * lane;
    Sums best{};
    for (int group = 0; group < kColumnsApart; ++group) {
      Sums leads[kCellsMet] = {};
      for (int first = 0; first < counts_[group]; first += kLongestRun) {
        u8v runs[kCellsMet] = {};
        for (int i = first, end = min(counts_[group], first + kLongestRun); i < end; ++i) {
          const Visit visit = visits_[group][i];
          __builtin_prefetch(reinterpret_cast<const void*>(ahead += kStep / 2), 0, 2);
          const uint8_t* met = cells + visit.offset;
          __asm__("" : "+r"(met));  // or GCC keeps a pointer for each shift, and runs out of registers
#pragma GCC unroll 11
          for (int k = 0; k < kCellsMet; ++k) runs[k] += leads_of(visit, load<u8v>(met + k * kEntries));
        }
#pragma GCC unroll 11
        for (int k = 0; k < kCellsMet; ++k) leads[k].add(runs[k]);
      }
      for (const Sums& lead : leads) best = {max(best.even, lead.even), max(best.odd, lead.odd)};
    }
    return best;
  }

  // Without a shift, which changes it little.
  Sums bits_in_common(const SketchBlock& block, int lane) const {
    constexpr int kRun = 16;
    Sums common{};
    for (int band = 0; band < kBands; ++band) {
      for (int first = 0; first < kCellsPerBand; first += kRun) {
        u8v run{};
        for (int cell = first; cell < first + kRun; ++cell) {
          run += (u8v)(load<i8v>(&block.cells[band][cell][lane]) >= 0) & shown_[band][cell];
        }
        common.add(run);
      }
    }
    return common;
  }

  Visit visits_[kColumnsApart][kBands * kCellsPerBand];  // those that the probe hides are left out
  int counts_[kColumnsApart] = {};
  uint8_t shown_[kBands][kCellsPerBand];
  int spread_;
};

}  // namespace

template <>
void sketch<kIsa>(const Code* codes, int begin, int end, SketchBlock* blocks) {
  for (int place = begin; place < end; ++place) {
    const Code& code = codes[place];
    SketchBlock& block = blocks[place / kEntries];
    const int lane = place % kEntries;
    block.spread[lane] = spread_of(code);
#pragma GCC unroll 8
    for (int band = 0; band < kBands; ++band) {
      // A vector of sectors at a time, as the code lies.
      for (int first = 0; first < kSectorWidth / kColumnsApart; ++first) {
        const int j = column_of(band, first);
        uint8_t cells[kSectors];
        for (int k = 0; k < kSectors; ++k) {
          const bool shown =
              band_of((code.masks[j / 2][k] >> j % 2) & kEvenBits, band) == (kEvenBits & (kValues - 1));
          cells[k] = band_of(code.bits[j][k], band) | (shown ? 0 : kHidden);
        }
        for (int cell = first, k = 0; cell < kCellsPerBand + kCellsMet - 1;
             cell += kSectorWidth / kColumnsApart, ++k) {
          block.cells[band][cell][lane] = cells[k % kSectors];
        }
      }
    }
  }
}

template <>
int shortlist<kIsa>(const Code& code, const SketchBlock* blocks, int begin, int end, double least,
                    int* places) {
  const Probe probe(code);
  int count = 0;
  for (int first = begin - begin % kStep; first < end; first += kStep) {
    probe.screen(blocks[first / kEntries], first % kEntries, static_cast<float>(least), [&](int lane) {
      const int place = first - first % kEntries + lane;
      if (place >= begin && place < end) places[count++] = place;
    });
  }
  return count;
}

}  // namespace irisfast::codes
