#include "bench/harness/cli/reporter.hpp"

#include <breakeven/breakeven.hpp>

#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>

#include "bench/harness/report/formats.hpp"
#include "bench/io/pending_file.hpp"

namespace breakeven::harness {
namespace {

// mpirun gives its ranks a terminal, wherever its own output goes.
bool is_terminal(std::FILE* stream, const Communicator& ranks) {
  if (ranks.place().under_mpi) return false;
  const char* terminal = std::getenv("TERM");
  return isatty(fileno(stream)) != 0 && (terminal == nullptr || std::strcmp(terminal, "dumb") != 0);
}

bool is_standard_output(const std::string& output) { return output == "-" || output.ends_with("=-"); }

}  // namespace

void say(const std::string& program, const std::string& message) {
  std::string line = std::filesystem::path(program).filename().string() + ": " + message;
  std::ranges::replace_if(line, [](unsigned char c) { return std::iscntrl(c) != 0; }, ' ');
  std::fputs((line + "\n").c_str(), stderr);
}

Reporter::Reporter(const Options& options, const Session& session, const Communicator& ranks)
    : options_(options),
      ranks_(ranks),
      results_(session.start()),
      writes_an_array_out_(std::ranges::any_of(options.outputs, is_standard_output)),
      display_(writes_an_array_out_ ? stderr : stdout),
      colour_(options.colour.value_or(is_terminal(display_, ranks) && std::getenv("NO_COLOR") == nullptr)),
      shows_progress_(is_terminal(stderr, ranks) && !writes_an_array_out_),
      measurements_(session.rows().size() * options.repetitions) {
  for (const std::string& warning : results_.context.warnings) tell("warning: " + warning);
  tell_of(results_.left_out);
}

bool Reporter::amend(const std::function<void()>& change) {
  const std::lock_guard lock(guard_);
  if (!closed_) change();
  return !closed_;
}

void Reporter::show_progress(const std::string& name) {
  if (!shows_progress_ || closed_) return;
  // Wrapping is switched off, so that a narrow terminal still has just one line to clear.
  std::fputs(fmt::format("\r\033[K\033[?7l[{}/{}] {}\033[?7h", ++started_, measurements_, name).c_str(),
             stderr);
}

void Reporter::add(std::size_t row, const Outcome& outcome, const Context& context) {
  const auto* left_out = std::get_if<LeftOut>(&outcome.result);
  amend([&] {
    results_.context = context;
    add_outcome(outcome, unfinished_[row]);
    if (left_out != nullptr) results_.left_out.push_back(*left_out);
  });
  if (left_out != nullptr) return tell_of({*left_out});
  const int status = outcome.unusable ? kStatusUnusable : kStatusFailed;
  if (!outcome.passed()) fail(outcome.record()->name + ": " + outcome.record()->error, status);
  if (outcome.lost_gpu) fail("the GPU is unusable for the rest of this run", status);
}

void Reporter::finish(std::size_t row, const std::vector<Record>& statistics) {
  std::vector<Record> records;
  const bool added = amend([&] {
    records = std::exchange(unfinished_[row], {});
    records.insert(records.end(), statistics.begin(), statistics.end());
    results_.records.insert(results_.records.end(), records.begin(), records.end());
  });
  if (!added || options_.display_format != Format::kConsole) return;
  for (const Record& record : records) {
    if (!std::exchange(has_heading_, true)) print(console_heading(results_));
    if (is_shown(record, options_.display_aggregates_only)) print(console_line(record, colour_));
  }
}

// Rows with the same reason share a line.
void Reporter::tell_of(const std::vector<LeftOut>& rows) {
  for (auto row = rows.begin(); row != rows.end(); ++row) {
    const auto same_reason = [&](const LeftOut& other) { return other.reason == row->reason; };
    if (std::any_of(rows.begin(), row, same_reason)) continue;
    const auto count = std::ranges::count_if(rows, same_reason);
    tell(fmt::format("left out {}: {}", count == 1 ? row->name : fmt::format("{} rows", count), row->reason));
  }
}

void Reporter::fail(const std::string& message, int status) {
  status_ = std::max<int>(status_, status);
  clear_progress();
  say(options_.program,
      ranks_.place().size > 1 ? fmt::format("rank {}: {}", ranks_.place().rank, message) : message);
}

void Reporter::save(bool interrupted) {
  amend([&] {
    closed_ = true;
    results_.interrupted = interrupted;
    for (const auto& [row, records] : unfinished_)
      results_.records.insert(results_.records.end(), records.begin(), records.end());
    if (!ranks_.leads() || options_.results_file.empty() || results_.records.empty()) return;
    try {
      io::replace_file(options_.results_file,
                       text_in(options_.results_format, options_.report_aggregates_only));
    } catch (const io::FileError& error) {
      why_not_saved_ = error.what();
    }
  });
}

int Reporter::conclude() {
  if (concluded_.exchange(true)) return status_;
  clear_progress();
  if (results_.records.empty()) {
    tell(results_.interrupted ? "stopped before any row had finished, so nothing is saved" : "no row to run");
    return kStatusUnusable;
  }
  if (!why_not_saved_.empty()) fail(why_not_saved_, kStatusFailed);
  const bool streamed = options_.display_format == Format::kConsole;
  print(streamed ? console_ranking(results_)
                 : text_in(options_.display_format, options_.display_aggregates_only));
  if (results_.interrupted) {
    const bool saved = !options_.results_file.empty() && why_not_saved_.empty();
    tell("stopped early, so rows are missing" +
         (saved ? "; the finished ones are in " + options_.results_file : ""));
  }
  return status_;
}

void Reporter::print(const std::string& text) {
  if (!ranks_.leads() || std::ferror(display_) != 0) return;
  clear_progress();
  if (std::fputs(text.c_str(), display_) != EOF && std::fflush(display_) == 0) return;
  if (errno != EPIPE) tell(fmt::format("cannot print the results: {}", std::strerror(errno)));
  status_ = std::max<int>(status_, kStatusFailed);
}

void Reporter::tell(const std::string& message) {
  clear_progress();
  if (ranks_.leads()) say(options_.program, message);
}

void Reporter::clear_progress() const {
  if (shows_progress_) std::fputs("\r\033[K", stderr);
}

// A failure is always shown, and so are repetitions that have no statistics: a single one, or those of a row
// that was cut short.
bool Reporter::is_shown(const Record& record, bool aggregates_only) const {
  if (!aggregates_only || options_.repetitions == 1 || !record.aggregate.empty() || !record.error.empty())
    return true;
  return closed_ && !unfinished_.at(record.row).empty();
}

std::string Reporter::text_in(Format format, bool aggregates_only) const {
  Results shown = results_;
  std::erase_if(shown.records, [&](const Record& record) { return !is_shown(record, aggregates_only); });
  if (format == Format::kJson) return json_text(shown, options_.arguments);
  if (format == Format::kCsv) return to_csv(shown);
  std::string text = console_heading(results_);
  for (const Record& record : shown.records) text += console_line(record, false);
  return text + console_ranking(results_);
}

}  // namespace breakeven::harness
