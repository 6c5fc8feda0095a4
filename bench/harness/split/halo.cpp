// A row depends on the rows near it. Each slice keeps a halo of its neighbours' rows, and the slices exchange
// their borders whenever the halos are used up.
//
// The variant takes the outer ends of the halos for the edges of the problem, so errors creep in from there,
// by `reach` rows in each step. They stop just short of the slice's own rows.
#include "bench/harness/data/checker.hpp"
#include "bench/harness/data/input_maker.hpp"
#include "bench/harness/data/workspace.hpp"
#include "bench/harness/split/splitter.hpp"

namespace breakeven::harness {
namespace {

std::uint64_t steps_of(const Problem& problem) { return problem.iterated() ? problem.steps : 1; }

// The halos then add at most a quarter to a slice's work.
std::uint64_t steps_per_exchange(const Problem& problem, int slices) {
  const std::uint64_t affordable = problem.rows() / slices / 8 / problem.description->split.reach;
  return std::clamp<std::uint64_t>(std::min(affordable, steps_of(problem)), 1, 4096);
}

// One array's rows on either side of the two ends of a slice, in host memory.
class Borders {
 public:
  Borders(const Worker& worker, std::size_t array) : worker_(worker), array_(array) {
    const Call& call = worker.call();
    const std::size_t row_bytes = call.arrays[array].bytes.size() / call.count;
    const std::size_t before = worker.own_rows().first * row_bytes;
    const std::size_t after = (call.count - worker.own_rows().end()) * row_bytes;
    memory_ = worker.host_memory(2 * (before + after));
    const Bytes all = memory_.bytes();
    left = {all.first(before), all.subspan(before, before)};
    right = {all.subspan(2 * before, after), all.last(after)};
  }

  void send(const Call& call) const {
    const Bytes rows = call.arrays[array_].bytes;
    worker_.copy(rows.subspan(left.send.size(), left.send.size()), left.send);
    worker_.copy(rows.last(2 * right.send.size()).first(right.send.size()), right.send);
  }

  void receive(const Call& call) const {
    const Bytes rows = call.arrays[array_].bytes;
    worker_.copy(left.receive, rows.first(left.receive.size()));
    worker_.copy(right.receive, rows.last(right.receive.size()));
  }

  Border left;
  Border right;

 private:
  const Worker& worker_;
  std::size_t array_;
  Buffer memory_;
};

class Exchanges {
 public:
  Exchanges(const Problem& problem, const Workers& workers, std::uint64_t depth)
      : problem_(problem),
        workers_(workers),
        depth_(depth),
        inputs_(problem.arrays([](const ArraySpec& array) { return is_read(array) && array.cut; })),
        calls_(workers.all.size()) {
    for (const std::size_t array : inputs_) {
      for (const Worker* worker : workers.all) borders_[array].emplace_back(*worker, array);
    }
  }

  // Every input is exchanged once. After that, only the array that the steps change is.
  void run() {
    const SplitSpec& split = problem_.description->split;
    workers_.perform([&](std::size_t i) {
      calls_[i] = workers_.all[i]->call();
      workers_.all[i]->load();
      for (const std::size_t array : inputs_) borders_.at(array)[i].send(calls_[i]);
    });
    std::span<const std::size_t> sent = inputs_;
    std::uint64_t remaining = steps_of(problem_);
    do {
      for (const std::size_t array : sent) exchange(borders_[array]);
      const std::uint64_t steps = std::min(remaining, depth_);
      remaining -= steps;
      workers_.perform([&](std::size_t i) {
        Call& call = calls_[i];
        for (const std::size_t array : sent) borders_.at(array)[i].receive(call);
        if (problem_.iterated()) call.steps = steps;
        workers_.all[i]->run(call);
        if (remaining == 0) return workers_.all[i]->store(call);
        std::swap(call.arrays[split.from].bytes, call.arrays[split.to].bytes);
        borders_.at(split.from)[i].send(call);
      });
      sent = {&split.from, 1};
    } while (remaining > 0);
  }

 private:
  // Slices in one process copy. The first and the last talk to other ranks.
  void exchange(const std::vector<Borders>& slices) const {
    if (slices.empty()) return;
    for (std::size_t i = 1; i < slices.size(); ++i) {
      std::ranges::copy(slices[i - 1].right.send, slices[i].left.receive.begin());
      std::ranges::copy(slices[i].left.send, slices[i - 1].right.receive.begin());
    }
    workers_.ranks.swap_borders(slices.front().left, slices.back().right);
  }

  Problem problem_;
  Workers workers_;
  std::uint64_t depth_;
  std::vector<std::size_t> inputs_;
  std::map<std::size_t, std::vector<Borders>> borders_;
  std::vector<Call> calls_;
};

class WithHalo : public Splitter {
 public:
  bool streams() const override { return false; }

  std::uint64_t halo(const Problem& problem, int slices) const override {
    return steps_per_exchange(problem, slices) * problem.description->split.reach;
  }

  std::function<void()> schedule(const Problem& problem, const Workers& workers) const override {
    const std::uint64_t depth = steps_per_exchange(problem, workers.slices);
    return [exchanges = std::make_shared<Exchanges>(problem, workers, depth)] { exchanges->run(); };
  }

  // Takes in all the input that can reach the slice, and so trusts no other rank.
  void solve(const Problem& problem, const Machine& machine, const Call& slice,
             const Function&) const override {
    if (slice.count == 0) return;
    const std::uint64_t reach =
        problem.description->split.reach * std::min(steps_of(problem), problem.rows());
    const std::uint64_t first = slice.first - std::min(slice.first, reach);
    const Range wide{first, std::min(problem.rows(), slice.first + slice.count + reach) - first};
    const Workspace arrays(problem, wide.count, Memory::kHost, is_data);
    const Call call = arrays.attached_to(problem.call_on(wide));
    InputMaker(problem).fill(call, machine.threads);
    run_reference(problem, call, machine.threads);
    const Call own = piece_of(call, {slice.first - first, slice.count});
    for (const std::size_t index : problem.arrays(is_written))
      copy_host(own.arrays[index].bytes, slice.arrays[index].bytes, machine.threads);
  }
};

}  // namespace

const Splitter& halo_splitter() {
  static const WithHalo splitter;
  return splitter;
}

}  // namespace breakeven::harness
