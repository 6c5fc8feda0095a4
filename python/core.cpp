// The module breakeven._core. It describes a Python `Problem` and its `Variant`s to the harness, and runs it.
// The calls that are timed come straight from here, with no Python frame around the user's function.
#include <breakeven/breakeven.hpp>

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

namespace nb = nanobind;

namespace breakeven {
namespace {

template <class T>
T field(nb::handle object, const char* name) {
  return nb::cast<T>(object.attr(name));
}

// A NumPy array of bytes that lie in the harness's memory.
nb::object lend(const AnyView& view) {
  static std::byte nothing;
  std::byte* data = view.bytes.empty() ? &nothing : view.bytes.data();
  return nb::cast(nb::ndarray<nb::numpy, std::uint8_t>(data, {view.bytes.size()}), nb::rv_policy::reference);
}

// A case's first length is the number by which Python knows its input. The sides of all arrays follow.
std::int64_t input_of(const Case& at) { return at.lengths.front(); }

class Binding {
 public:
  Binding(nb::object problem, const nb::list& variants)
      : problem_(std::move(problem)), benchmark_(field<std::string>(problem_, "name")) {
    Description& description = *benchmark_.description();
    for (const nb::handle slot : problem_.attr("slots")) description.arrays.push_back(array_of(slot));
    for (const nb::handle variant : variants) description.variants.push_back(variant_of(variant));
    description.fill = [this](Inputs& inputs) { guarded([&] { fill(inputs); }); };
    const Function answer = [this](const Call& call) {
      guarded([&] { problem_.attr("write_answer")(buffers_of(call)); });
    };
    description.reference = {.name = "reference", .prepare = [=](const Call&) { return Runnable{answer}; }};
    if (!problem_.attr("operations").is_none()) {
      description.operations = [this](const Case& at) {
        return guarded([&] { return double{nb::float_(problem_.attr("operations")(at.n))}; });
      };
    }
  }
  Binding(const Binding&) = delete;

  // Raises again the exception that stopped the harness, if one did.
  template <class Use>
  auto run(const Use& use) {
    std::invoke_result_t<Use, std::vector<Benchmark>> result;
    try {
      result = use({benchmark_});
    } catch (const Interrupted&) {
      std::rethrow_exception(stop_);
    } catch (const UsageError& error) {
      throw nb::value_error(error.what());
    }
    if (stop_) std::rethrow_exception(stop_);
    return result;
  }

  // Calls into Python. An exception there fails the row, leaves it out, or like Ctrl-C stops the run.
  template <class Act>
  std::invoke_result_t<Act> guarded(const Act& act) {
    try {
      try {
        return act();
      } catch (const nb::python_error& error) {
        if (!error.matches(PyExc_Exception) && !error.matches(PyExc_SystemExit)) throw;
        const auto [left_out, text] =
            nb::cast<std::pair<bool, std::string>>(problem_.attr("explain")(error.value()));
        if (left_out) throw Unavailable(text);
        throw std::runtime_error(text);
      }
    } catch (const nb::python_error&) {
      stop_ = std::current_exception();
      throw Interrupted();
    }
  }

 private:
  ArraySpec array_of(nb::handle slot) {
    const Type type{field<char>(slot, "kind"), field<std::size_t>(slot, "item_bytes")};
    ArraySpec array{.name = field<std::string>(slot, "name"),
                    .element = type.kind == 'V' ? Element{type.bytes} : Element::number(type),
                    .role = field<bool>(slot, "is_output") ? Role::kOutput : Role::kInput,
                    .tolerance = {field<double>(slot, "rtol"), field<double>(slot, "atol")}};
    for (int left = field<int>(slot, "rank"); left > 0; --left) {
      array.shape.emplace_back([this, side = sides_++](const Case& at) -> std::uint64_t {
        if (!at.lengths.empty()) return at.lengths[1 + side];
        return guarded([&] { return nb::cast<std::uint64_t>(problem_.attr("expected_side")(at.n, side)); });
      });
    }
    return array;
  }

  void fill(Inputs& inputs) const {
    for (const nb::handle length : problem_.attr("make_input")(inputs.n, inputs.seed))
      inputs.lengths.push_back({"", nb::cast<std::int64_t>(length)});
    Description& description = *benchmark_.description();
    nb::list buffers;
    for (std::size_t i = 0; description.arrays[i].role == Role::kInput; ++i)
      buffers.append(lend({inputs[Array<std::byte>{&description, i}]}));
    problem_.attr("write_input")(buffers);
  }

  static nb::list buffers_of(const Call& call) {
    nb::list buffers;
    for (std::size_t i = 0; i < call.arrays.size(); ++i) buffers.append(lend(call.view(call.description, i)));
    return buffers;
  }

  // The harness takes several inputs in turn, but only the latest result is held, as in a loop. Each call
  // then reuses the memory of another input's result, so one that leaves it unwritten is found out.
  struct Trial {
    nb::object in_python;
    nb::object call;
    std::shared_ptr<nb::object> result;

    ~Trial() { result->reset(); }
  };

  VariantSpec variant_of(nb::handle variant) {
    const std::map<std::string, Kind> kinds = {
        {"cpu", Kind::kCpu}, {"gpu", Kind::kGpu}, {"transfer", Kind::kTransfer}};
    const auto prepare = [this, variant, result = std::make_shared<nb::object>()](const Call& call) {
      const auto trial = std::make_shared<Trial>();
      trial->result = result;
      return guarded([&] {
        trial->in_python = variant.attr("start")(input_of(call), buffers_of(call));
        return runnable_of(trial);
      });
    };
    return {.name = field<std::string>(variant, "name"),
            .kind = kinds.at(field<std::string>(variant, "kind")),
            .prepare = prepare,
            .gated = field<bool>(variant, "gated"),
            .owns_arrays = true};
  }

  Runnable runnable_of(const std::shared_ptr<Trial>& trial) {
    const auto step = [&](auto act) {
      return
          [this, trial, act](const auto& argument) { return guarded([&] { return act(*trial, argument); }); };
    };
    const auto run = [](Trial& on, const Call&) {
      if (PyErr_CheckSignals() != 0) throw nb::python_error();
      on.result->reset();
      *on.result = on.call();
    };
    const auto upload = [](Trial& on, const Call&) {
      on.result->reset();
      on.call.reset();
      on.call = on.in_python.attr("upload")();
    };
    return {
        .run = step(run),
        .throw_if_failed = step([](Trial& on, const Call&) { on.in_python.attr("store_arguments")(); }),
        .counters =
            step([](Trial& on, const Call&) { return nb::cast<Counters>(on.in_python.attr("counters")()); }),
        .own = {.upload = step(upload),
                .download = step([](Trial& on, const Call&) { on.in_python.attr("download")(*on.result); }),
                .store = step([](Trial& on, const Call&) { on.in_python.attr("store")(); }),
                .changes_inputs = field<bool>(trial->in_python, "changes_arguments"),
                .use_threads = step([](Trial& on, int count) { on.in_python.attr("use_threads")(count); })}};
  }

  nb::object problem_;
  Benchmark benchmark_;
  std::size_t sides_ = 0;
  std::exception_ptr stop_;
};

Settings settings_of(nb::handle given) {
  return {.filter = field<std::string>(given, "filter"),
          .sizes = field<std::vector<std::uint64_t>>(given, "sizes"),
          .seed = field<std::uint64_t>(given, "seed"),
          .require_gpu = field<bool>(given, "require_gpu"),
          .budget = {.seconds = field<double>(given, "seconds")},
          .threads = field<int>(given, "threads"),
          .repetitions = field<int>(given, "repetitions"),
          .max_row_seconds = 0};  // its pilots would call the user's functions at sizes that nobody asked for
}

std::vector<std::string> list(const nb::object& problem, const nb::list& variants, nb::handle settings) {
  return Binding(problem, variants).run([&](const std::vector<Benchmark>& benchmarks) {
    return list_rows(benchmarks, settings_of(settings));
  });
}

std::string run(const nb::object& problem, const nb::list& variants, nb::handle settings, nb::handle go_on) {
  Binding binding(problem, variants);
  const auto report = [&](const Record& record) {
    return binding.guarded([&] {
      const std::uint64_t n = record.problem_axes.front();
      return nb::cast<bool>(go_on(record.variant, n, record.wait_ns()));
    });
  };
  return binding.run([&](const std::vector<Benchmark>& benchmarks) {
    return to_json(measure(benchmarks, settings_of(settings), report));
  });
}

}  // namespace
}  // namespace breakeven

NB_MODULE(_core, module) {
  module.def("list_rows", &breakeven::list);
  module.def("measure", &breakeven::run);
}
