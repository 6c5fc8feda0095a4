// The whole program: flags, then rows, then results.
#include <breakeven/breakeven.hpp>

#include <csignal>
#include <iostream>

#include "bench/harness/cli/fixture.hpp"
#include "bench/harness/cli/program.hpp"
#include "bench/harness/cli/signals.hpp"

namespace breakeven {
namespace harness {
namespace {

int print(const Communicator& ranks, const std::string& text) {
  if (ranks.leads()) std::cout << text << std::flush;
  return std::cout ? 0 : kStatusFailed;
}

int run_in(const Communicator& ranks, const Options& options, const std::vector<Benchmark>& benchmarks) {
  if (!options.fault.empty()) throw UsageError(options.fault);
  if (!options.answer.empty()) return print(ranks, options.answer);
  start_google_benchmark(options);
  if (ranks.place().size > 1 && options.interleave)
    throw UsageError("MPI ranks must run rows in one order, so they cannot be interleaved");

  Session session(benchmarks, options, ranks, options.results_file);
  Reporter reporter(options, session, ranks);
  session.require_rows();
  if (options.list_rows) {
    std::string names;
    for (const Row& row : session.rows()) names += row.name() + "\n";
    return print(ranks, names);
  }
  const auto last_words = [&] {
    reporter.conclude();
    // Once any rank ends, mpirun kills the rest, and the leader may still be saving.
    if (!ranks.leads()) std::this_thread::sleep_for(std::chrono::minutes(1));
  };
  const SignalWatch watch([&] { reporter.save(/*interrupted=*/true); }, last_words);
  run_rows(session, ranks, reporter);
  reporter.save(/*interrupted=*/false);
  return reporter.conclude();
}

}  // namespace

int run_program(int argc, char** argv, const std::string& a_workload,
                const std::function<std::vector<Benchmark>()>& make) {
  const auto previous =
      std::signal(SIGXFSZ, SIG_IGN);  // past `ulimit -f` a write then fails, and is reported
  std::unique_ptr<Communicator> ranks;
  int status = 0;
  try {
    const Options options = parse_options(argc, argv, a_workload);
    ranks = join_processes(options.mpi);
    status = run_in(*ranks, options, make());
  } catch (const std::exception& error) {
    if (!ranks || ranks->leads()) say(argv[0], error.what());
    status = dynamic_cast<const UsageError*>(&error) != nullptr ? kStatusUnusable : kStatusFailed;
  }
  std::signal(SIGXFSZ, previous);
  return status;
}

}  // namespace harness

int main(int argc, char** argv, const std::vector<Benchmark>& benchmarks) {
  return harness::run_program(argc, argv, benchmarks.empty() ? "" : benchmarks.back().description()->name,
                              [&] { return benchmarks; });
}

}  // namespace breakeven
