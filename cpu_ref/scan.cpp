// A parallel scan that reads memory once. Threads take chunks in order, each small enough that a few fit a
// core's own cache. A thread sums a chunk as soon as it has it, and publishes that sum. It scans the chunk
// later, from the cache, starting from the sums of all earlier chunks.
//
// In between, it scans its previous chunk. That gives the other threads time to publish, so one that is a
// little late holds up nobody. A thread waits only for earlier chunks, which running threads already hold, so
// any number of threads makes progress.
#include "cpu_ref/scan.hpp"

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <thread>
#include <utility>
#include <vector>

#include "cpu_ref/memory.hpp"
#include "cpu_ref/simd.hpp"
#include "cpu_ref/threads.hpp"

namespace breakeven::cpu {
namespace {

constexpr std::size_t kChunkBytes = 128 << 10;

// A vector of totals, and the vector of as many items: half as wide for float.
template <class T, std::size_t Bytes>
struct Lanes {
  using Totals = Vector<Total<T>, Bytes>;
  using Items = Vector<T, kLanes<Totals> * sizeof(T)>;

  // Each compiler makes one instruction of its own form, and several of the other's.
  static Totals widened(const T* from) {
#ifdef __clang__
    return __builtin_convertvector(load<Items>(from), Totals);
#else
    return [items = load<Items>(from)]<std::size_t... Lane>(std::index_sequence<Lane...>) {
      return Totals{items[Lane]...};
    }(std::make_index_sequence<kLanes<Totals>>{});
#endif
  }

  static Items narrowed(Totals totals) { return __builtin_convertvector(totals, Items); }
};

// Lane i moves to lane i + By, and zeros come in.
template <std::size_t By, class V>
V shifted_up(V vector) {
#ifdef __clang__
  // Where clang can see the zeros it shifts with `vexpand`, and the scan takes three times as long on AMD.
  static const volatile V zeros{};
#else
  const V zeros{};
#endif
  return shuffle<V>(zeros, vector, [](std::size_t i) { return kLanes<V> + i - By; });
}

template <std::size_t Reach = 1, class V>
V inclusive_sums(V vector) {
  if constexpr (Reach < kLanes<V>) {
    return inclusive_sums<2 * Reach>(vector + shifted_up<Reach>(vector));
  } else {
    return vector;
  }
}

template <class V>
V last_in_every_lane(V vector) {
  return shuffle(vector, vector, [](std::size_t) { return kLanes<V> - 1; });
}

// Each vector is summed on its own, so only one addition a vector waits for the one before.
// `upcoming` is prefetched in step with `in`.
template <class T>
Total<T> scan_by_vectors(std::span<const T> in, std::span<T> out, Total<T> before, Stores stores,
                         std::span<const T> upcoming) {
  return with_best_vectors([&]<std::size_t Bytes>() {
    using L = Lanes<T, Bytes>;
    auto total = typename L::Totals{} + before;
    fill_by_vectors(
        out.first(in.size()), stores,
        [=, &total](std::size_t i) {
          return static_cast<T>(std::exchange(total, total + Total<T>{in[i]})[0]);
        },
        [=, &total](std::size_t i) {
          prefetch(upcoming, i);
          const auto items = L::widened(&in[i]);
          const auto sums = inclusive_sums(items);
          // Subtracting is cheaper than a shuffle, but exact only for integers.
          const auto result =
              L::narrowed(total + (std::is_integral_v<T> ? sums - items : shifted_up<1>(sums)));
          total += last_in_every_lane(sums);
          return result;
        });
    return Total<T>{total[0]};
  });
}

template <class T>
Total<T> sum_by_vectors(std::span<const T> in) {
  return with_best_vectors([&]<std::size_t Bytes>() {
    using L = Lanes<T, Bytes>;
    constexpr std::size_t kItems = kLanes<typename L::Totals>;
    typename L::Totals sums{};
    std::size_t i = 0;
    for (; i + 4 * kItems <= in.size(); i += 4 * kItems) {
      const auto vector = [&](std::size_t k) { return L::widened(&in[i + k * kItems]); };
      sums += (vector(0) + vector(1)) + (vector(2) + vector(3));
    }
    auto sum = sum_of_lanes<Total<T>>(sums);
    for (; i < in.size(); ++i) sum += in[i];
    return sum;
  });
}

// A chunk's sum, which one thread publishes and all of them read.
template <class Sum>
class Slot {
 public:
  void publish(Sum sum) {
    sum_ = sum;
    published_.store(true, std::memory_order_release);
  }

  Sum wait() const {
    for (std::size_t spins = 0; !published_.load(std::memory_order_acquire); ++spins) {
      // A long wait means that the chunk's thread has no core: offer it ours.
      if (spins < kPatience) {
        relax();
      } else {
        std::this_thread::yield();
      }
    }
    return sum_;
  }

 private:
  static constexpr std::size_t kPatience = 256;

  Sum sum_ = 0;
  std::atomic<bool> published_ = false;
};

template <class T>
Total<T> scan_on_one_thread(std::span<const T> in, std::span<T> out, Total<T> before, Stores stores) {
  return scan_by_vectors(in, out, before, stores, in.subspan(std::min(in.size(), kPrefetchDistance<T>)));
}

}  // namespace

template <class T>
Total<T> scan_simd(std::span<const T> in, std::span<T> out, Total<T> before) {
  return scan_on_one_thread(in, out, before, Stores::kCached);
}

template <class T>
Total<T> scan_tuned(std::span<const T> in, std::span<T> out, int threads, Total<T> before) {
  const std::size_t bytes = 2 * in.size_bytes();
  const Stores stores = stores_for(bytes);
  const int team = threads_for(bytes, threads);
  if (team == 1) return scan_on_one_thread(in, out, before, stores);

  const std::size_t chunks = divide_up(in.size_bytes(), kChunkBytes * team) * team;
  const auto range_of = [&](std::size_t chunk) { return part_of(in.size(), chunk, chunks); };
  std::atomic<std::size_t> tickets = 0;
  std::vector<Slot<Total<T>>> sums(chunks);
  const auto publish_sum = [&](std::size_t chunk) {
    if (chunk < chunks) sums[chunk].publish(sum_by_vectors(range_of(chunk).of(in)));
    return chunk;
  };
  in_parallel(team, [&](int /*part*/) {
    // Every thread adds the sums from left to right, so floats give the same bits on every run.
    Total<T> total = before;
    std::size_t added = 0;
    std::size_t current = publish_sum(tickets++);
    std::size_t next = publish_sum(tickets++);
    while (current < chunks) {
      while (added < current) total += sums[added++].wait();
      const std::size_t upcoming = tickets++;
      const Range ours = range_of(current);
      scan_by_vectors(ours.of(in), ours.of(out), total, stores, range_of(upcoming).of(in));
      current = std::exchange(next, publish_sum(upcoming));
    }
  });
  for (const auto& sum : sums) before += sum.wait();
  return before;
}

template <class T>
Total<T> sum_tuned(std::span<const T> in, int threads) {
  return sum_in_parallel(in.size(), threads_for(in.size_bytes(), threads),
                         [&](Range range) { return sum_by_vectors(range.of(in)); });
}

template std::uint32_t scan_simd(std::span<const std::uint32_t>, std::span<std::uint32_t>, std::uint32_t);
template std::uint64_t scan_simd(std::span<const std::uint64_t>, std::span<std::uint64_t>, std::uint64_t);
template double scan_simd(std::span<const float>, std::span<float>, double);
template double scan_simd(std::span<const double>, std::span<double>, double);

template std::uint32_t scan_tuned(std::span<const std::uint32_t>, std::span<std::uint32_t>, int,
                                  std::uint32_t);
template std::uint64_t scan_tuned(std::span<const std::uint64_t>, std::span<std::uint64_t>, int,
                                  std::uint64_t);
template double scan_tuned(std::span<const float>, std::span<float>, int, double);
template double scan_tuned(std::span<const double>, std::span<double>, int, double);

template std::uint32_t sum_tuned(std::span<const std::uint32_t>, int);
template std::uint64_t sum_tuned(std::span<const std::uint64_t>, int);
template double sum_tuned(std::span<const float>, int);
template double sum_tuned(std::span<const double>, int);

}  // namespace breakeven::cpu
