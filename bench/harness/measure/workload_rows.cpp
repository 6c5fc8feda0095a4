#include "bench/harness/measure/workload_rows.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>

#include "bench/harness/data/checker.hpp"
#include "bench/harness/execute/piece_layout.hpp"
#include "bench/harness/execute/ways.hpp"
#include "bench/harness/measure/axes.hpp"
#include "bench/harness/split/splitter.hpp"

namespace breakeven::harness {
namespace {

constexpr std::uint64_t kLargestDefaultTransfer = 1 << 24;

using Configurations = std::vector<Configuration>;
using Make = decltype(Row::make);
using Needs = decltype(Row::footprint);

bool ends_on_host(const Configuration& one) { return one.variant->returns_on_host || one.variant->partial; }

// The host holds the arrays, a copy of those that change in place, and the right answer.
Footprint whole_case(const Problem& problem, const VariantSpec& variant) {
  const Description& description = *problem.description;
  const double arrays = problem.bytes(is_data) + problem.bytes(is_in_place);
  const double scratch = problem.bytes(scratch_of(description, variant));
  const bool on_gpu = variant.kind != Kind::kCpu;
  double passing = on_gpu && !variant.partial ? 0 : scratch;  // these are never held together
  if (description.checked)
    passing = std::max(passing, problem.bytes(scratch_of(description, *reference_of(problem).variant)));
  if (description.fill) passing = std::max(passing, problem.bytes(is_read));
  return {arrays + problem.bytes(is_written) + passing, on_gpu ? arrays + scratch : 0};
}

class RowMaker {
 public:
  RowMaker(const Problem& problem, const Machine& machine, const Settings& settings)
      : problem_(problem),
        machine_(machine),
        settings_(settings),
        splitter_(splitter_of(*problem.description)) {
    const Description& description = *problem.description;
    // Without a CPU variant the reference is timed, so that there is something to beat.
    if (description.reference &&
        std::ranges::count(description.variants, Kind::kCpu, &VariantSpec::kind) == 0) {
      const auto stand_in = std::make_shared<VariantSpec>(*description.reference);
      stand_in->name = "cpu_scalar";
      configure(stand_in);
    }
    for (const VariantSpec& variant : description.variants) configure({problem.description, &variant});
  }

  std::vector<Row> make() {
    const Configurations on_cpu = candidates(Kind::kCpu);
    const Configurations on_gpu = candidates(Kind::kGpu);
    Configurations for_pieces = on_gpu;
    std::erase_if(for_pieces, ends_on_host);
    if (machine_.communicator.place().under_mpi) {
      add_ranks("ranks_cpu", on_cpu);
      add_ranks("ranks_gpu", for_pieces);
      return rows_;
    }
    for (const Configuration& one : configurations_) add_declared(one);
    if (problem_.description->transfers && wanted(kLargestDefaultTransfer)) {
      add("e2e_pageable", Kind::kTransfer, on_gpu, copying(Memory::kHost), whole_case, counting_calls());
      add("e2e_page_locked", Kind::kTransfer, on_gpu, copying(Memory::kLocked), whole_case, counting_calls());
      if (streams() && settings_.calls == 1) add_overlapping(for_pieces);
    }
    add_multi(for_pieces);
    add_chunked("chunked_cpu", on_cpu);
    add_chunked("chunked_gpu", for_pieces);
    return rows_;
  }

 private:
  bool streams() const { return splitter_ != nullptr && splitter_->streams(); }
  bool wanted(std::uint64_t default_max_n) const {
    return problem_.n <= default_max_n || !settings_.sizes.empty() || problem_.from_file;
  }

  void configure(const std::shared_ptr<const VariantSpec>& variant) {
    for (const std::vector<AxisValue>& tuning : combinations(as_asked(variant->tuning, settings_))) {
      if (problem_.allows({variant, tuning})) configurations_.push_back({variant, tuning});
    }
  }

  // Those that are declared wrapped, or else all that are not too slow for this size.
  Configurations candidates(Kind kind) const {
    Configurations all = configurations_;
    std::erase_if(all, [&](const Configuration& one) { return one.variant->kind != kind; });
    const auto prefer = [&](const auto& is_better) {
      if (std::ranges::any_of(all, is_better)) std::erase_if(all, std::not_fn(is_better));
    };
    prefer([](const Configuration& one) { return one.variant->wrapped; });
    prefer([&](const Configuration& one) { return problem_.n <= one.variant->default_max_n; });
    return all;
  }

  Make copying(Memory host) const {
    return [host, calls = settings_.calls](Dataset& data, const Configuration& one) {
      return with_copies(data, one, host, calls);
    };
  }

  Metrics counting_calls() const {
    if (settings_.calls == 1) return {};
    return {{{"calls", settings_.calls}}, {fmt::format("{} calls", settings_.calls)}};
  }

  void add(const std::string& name, Kind kind, const Configurations& around, const Make& make,
           const Needs& needs, const Metrics& labels = {}) {
    if (around.empty()) return;
    Row& row = rows_.emplace_back(Row{problem_, name, kind, around.front().on_gpu(), around,
                                      name != around.front().variant->name, make, needs, labels});
    const std::vector<std::string> resident = row.record().resident;
    if (row.needs_gpu && kind != Kind::kChunked && !resident.empty())
      row.labels.remarks.push_back(fmt::format("already on the GPU: {}", fmt::join(resident, ", ")));
  }

  void add_declared(const Configuration& one) {
    const VariantSpec& variant = *one.variant;
    if (!wanted(variant.default_max_n)) return;
    if (variant.kind != Kind::kTransfer) {
      rows_.push_back(plain_row(problem_, one));
    } else if (wanted(kLargestDefaultTransfer)) {
      add(variant.name, Kind::kTransfer, {one}, copying(Memory::kHost), whole_case, counting_calls());
    }
  }

  void add_overlapping(const Configurations& around) {
    add("e2e_overlapped", Kind::kTransfer, around, overlapped,
        [](const Problem& at, const VariantSpec& variant) {
          const Footprint whole = whole_case(at, variant);
          const PieceLayout layout = PieceLayout::overlapped(at);
          return Footprint{whole.host, layout.lane_bytes(at, variant) + layout.whole_bytes(at)};
        });
    add("e2e_staged", Kind::kTransfer, around, staged, [](const Problem& at, const VariantSpec& variant) {
      const Footprint whole = whole_case(at, variant);
      const PieceLayout layout = PieceLayout::staged_in_memory(at);
      return Footprint{whole.host + layout.lane_bytes(at, variant),
                       layout.lane_bytes(at, variant) + layout.whole_bytes(at)};
    });
    if (!splitter_->suits_zero_copy()) return;
    add("e2e_zero_copy", Kind::kTransfer, around, with_zero_copy,
        [](const Problem& at, const VariantSpec& variant) {
          const Footprint whole = whole_case(at, variant);
          return Footprint{
              whole.host, at.bytes([](const ArraySpec& array) { return array.resident || !is_data(array); })};
        });
  }

  // The part of what a whole case needs that so many slices need. Each needs the whole of what is not cut.
  static double part_of(double whole, const Problem& at, int slices, int of) {
    const double shared = std::min(whole, at.bytes([](const ArraySpec& array) { return !array.cut; }));
    return slices * (shared + (whole - shared) / of);
  }

  void add_multi(const Configurations& around) {
    const std::vector<int>& devices = machine_.devices;
    if (devices.size() < 2 || splitter_ == nullptr) return;
    const bool shared = std::set(devices.begin(), devices.end()).size() < devices.size();
    Metrics labels{{{"devices", devices.size()}, {"shared_device", shared}}};
    if (shared) labels.remarks.emplace_back("a GPU listed twice: not scaling");
    const Needs on_first_device = [devices](const Problem& at, const VariantSpec& variant) {
      const Footprint whole = whole_case(at, variant);
      return Footprint{whole.host, part_of(whole.device, at,
                                           static_cast<int>(std::ranges::count(devices, devices.front())),
                                           static_cast<int>(devices.size()))};
    };
    for (const auto& way :
         {std::pair{"multi_one_thread", Driving::kOneThread}, std::pair{"multi_openmp", Driving::kOpenMp},
          std::pair{"multi_threads", Driving::kThreads}}) {
      add(
          way.first, Kind::kMulti, around,
          [way](Dataset& data, const Configuration& one) { return on_several_gpus(data, one, way.second); },
          on_first_device, labels);
    }
  }

  void add_ranks(const std::string& name, const Configurations& around) {
    if (splitter_ == nullptr || around.empty()) return;
    const Communicator::Place place = machine_.communicator.place();
    Metrics labels{{{"ranks", place.size}}};
    if (around.front().on_gpu() && machine_.ranks_share_gpus)
      labels.add({{{"shared_device", 1}}, {"ranks share a GPU: not scaling"}});
    const Needs on_this_node = [place, splitter = splitter_](const Problem& at, const VariantSpec& variant) {
      Footprint whole = whole_case(at, variant);
      // With halos a rank works on a copy, and works out the right answer from another.
      if (splitter->halo(at, place.size) > 0)
        whole.host += 2 * at.bytes([](const ArraySpec&) { return true; });
      return Footprint{part_of(whole.host, at, place.ranks_on_node, place.size),
                       part_of(whole.device, at, 1, place.size)};
    };
    add(name, Kind::kRanks, around, on_ranks, on_this_node, labels);
  }

  void add_chunked(const std::string& name, const Configurations& around) {
    const auto in_pieces = [](const auto& file) { return file.second->reads_in_pieces(); };
    if (!streams() || !problem_.from_file || !std::ranges::all_of(problem_.files, in_pieces)) return;
    const Make make = [outputs = settings_.outputs](Dataset& data, const Configuration& one) {
      return chunked(data, one, destinations_of(data.problem(), outputs));
    };
    add(name, Kind::kChunked, around, make,
        [&machine = machine_](const Problem& at, const VariantSpec& variant) {
          const Footprint whole = whole_case(at, variant);
          const PieceLayout layout = PieceLayout::chunked(at, machine);
          const double held = layout.lane_bytes(at, variant) + layout.whole_bytes(at);
          return Footprint{2 * held, whole.device > 0 ? held : 0};
        });
  }

  const Problem& problem_;
  const Machine& machine_;
  const Settings& settings_;
  const Splitter* splitter_;
  Configurations configurations_;
  std::vector<Row> rows_;
};

}  // namespace

std::vector<Row> workload_rows(const Problem& problem, const Machine& machine, const Settings& settings) {
  return RowMaker(problem, machine, settings).make();
}

Row plain_row(const Problem& problem, const Configuration& configuration) {
  const VariantSpec& variant = *configuration.variant;
  const bool gpu = configuration.on_gpu();
  Row row{problem,
          variant.name,
          variant.kind == Kind::kTransfer ? Kind::kGpu : variant.kind,
          gpu,
          {configuration},
          false,
          gpu ? on_gpu : on_cpu,
          whole_case};
  if (variant.kind == Kind::kBound) row.labels.remarks = {"wrong on purpose"};
  return row;
}

}  // namespace breakeven::harness
