// Goldberg and Tarjan's push-relabel method, confined to the neighbourhood of the deficits that can
// still be filled. Its cost follows what the relaxation left undone, not the size of the image.
#include "graphcut/push_relabel.hpp"

#include <algorithm>
#include <vector>

namespace irisfast {
namespace {

// How far the first search looks for excess, and how far past a search's reach excess may wander.
constexpr int kFirstDepth = 8;
constexpr int kDepthGrowth = 4;
constexpr int kDeepest = 1 << 26;

template <class T>
class PushRelabel {
 public:
  PushRelabel(const FlowGrid<T>& grid, int* distance, int* nodes, int seeds)
      : grid_(grid), excess_(grid.excess), distance_(distance), region_(nodes), size_(seeds) {}

  void run() {
    for (int depth = kFirstDepth; search(depth); depth = std::min(kDepthGrowth * depth, kDeepest)) {
      const int limit = distance_[region_[size_ - 1]] + kFirstDepth;
      pour();
      discharge(limit);
      keep_deficits();
    }
    for (int i = 0; i < size_; ++i) {
      excess_[region_[i]] = -1;
      distance_[region_[i]] = kUnreached;
    }
  }

 private:
  using Amount = decltype(T{} + T{});

  struct Arc {
    int to;
    Amount capacity;
    T& flow;
    Amount direction;

    Amount room() const { return capacity - direction * flow; }
    Amount room_back() const { return capacity + direction * flow; }
  };

  template <class Visit>
  IRISFAST_INLINE void for_each_arc(int node, Visit visit) const {
    const int left = grid_.left_of(node), up = node - grid_.pitch;
    visit(Arc{grid_.right_of(node), grid_.right.capacity[node], grid_.right.flow[node], 1});
    visit(Arc{left, grid_.right.capacity[left], grid_.right.flow[left], -1});
    visit(Arc{node + grid_.pitch, grid_.down.capacity[node], grid_.down.flow[node], 1});
    visit(Arc{up, grid_.down.capacity[up], grid_.down.flow[up], -1});
  }

  void reach(int node, int distance) {
    distance_[node] = distance;
    region_[size_++] = node;
  }

  // Breadth first from the deficits, against the arcs. It stops at `depth` only if it has met some
  // excess, so a result of false proves the flow maximal.
  bool search(int depth) {
    for (int i = 0; i < size_; ++i) distance_[region_[i]] = 0;
    bool found = false;
    for (int i = 0; i < size_; ++i) {
      const int node = region_[i], next = distance_[node] + 1;
      if (found && next > depth) break;
      found |= excess_[node] > 0;
      for_each_arc(node, [&](Arc arc) {
        if (arc.room_back() > 0 && distance_[arc.to] == kUnreached && excess_[arc.to] >= 0) {
          reach(arc.to, next);
        }
      });
    }
    return found;
  }

  // Farthest first, so that excess gathers on its way and a long path is walked only once.
  void pour() {
    active_.clear();
    for (int i = size_ - 1; i >= 0; --i) {
      const int node = region_[i], nearer = distance_[node] - 1;
      Amount left = excess_[node];
      if (left <= 0) continue;
      for_each_arc(node, [&](Arc arc) {
        if (distance_[arc.to] != nearer) return;
        const Amount amount = std::min(left, arc.room());
        push(arc, amount);
        left -= amount;
      });
      excess_[node] = static_cast<T>(left);
      if (left > 0) active_.push_back(node);
    }
  }

  // First in, first out. It stops when it has cost about as much as a new search, which is more exact.
  void discharge(int limit) {
    const std::size_t budget = active_.size() + size_ / 2;
    for (std::size_t i = 0; i < std::min(active_.size(), budget); ++i) {
      const int node = active_[i];
      if (distance_[node] == 0) expose_deficits(node);
      int nearest = kUnreached;
      for_each_arc(node, [&](Arc arc) {
        nearest = std::min(nearest, arc.room() > 0 ? distance_[arc.to] : kUnreached);
      });
      distance_[node] = std::min(nearest, limit) + 1;
      if (nearest >= limit) continue;

      Amount left = excess_[node];
      for_each_arc(node, [&](Arc arc) {
        if (distance_[arc.to] != nearest) return;
        const Amount amount = std::min(left, arc.room()), before = excess_[arc.to];
        push(arc, amount);
        left -= amount;
        if (before <= 0 && before + amount > 0) active_.push_back(arc.to);
      });
      excess_[node] = static_cast<T>(left);
      if (left > 0) active_.push_back(node);
    }
  }

  void push(const Arc& arc, Amount amount) {
    arc.flow = static_cast<T>(arc.flow + arc.direction * amount);
    excess_[arc.to] = static_cast<T>(excess_[arc.to] + amount);
  }

  // Behind a deficit that has been filled lie others.
  void expose_deficits(int filled) {
    for_each_arc(filled, [&](Arc arc) {
      if (excess_[arc.to] < 0 && distance_[arc.to] == kUnreached && arc.room() > 0) reach(arc.to, 0);
    });
  }

  // Shrinks the region to the seeds of the next search.
  void keep_deficits() {
    int kept = 0;
    for (int i = 0; i < size_; ++i) {
      const int node = region_[i];
      if (excess_[node] < 0) {
        region_[kept++] = node;
        continue;
      }
      if (distance_[node] == 0) expose_deficits(node);
      distance_[node] = kUnreached;
    }
    size_ = kept;
  }

  const FlowGrid<T> grid_;
  T* const excess_;
  int* const distance_;
  int* const region_;
  std::ptrdiff_t size_;
  std::vector<int> active_;
};

}  // namespace

template <class T>
[[gnu::flatten]] void finish_flow(const FlowGrid<T>& grid, int* distance, int* nodes, int seeds) {
  PushRelabel<T>(grid, distance, nodes, seeds).run();
}

template void finish_flow(const FlowGrid<std::int16_t>&, int*, int*, int);
template void finish_flow(const FlowGrid<std::int32_t>&, int*, int*, int);
template void finish_flow(const FlowGrid<std::int64_t>&, int*, int*, int);

}  // namespace irisfast
