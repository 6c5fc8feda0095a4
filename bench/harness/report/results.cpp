#include "bench/harness/report/results.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <utility>

#include "bench/harness/errors.hpp"
#include "bench/harness/report/formats.hpp"
#include "bench/io/pending_file.hpp"

namespace breakeven::harness {
namespace {

// mpirun gives its ranks a terminal, wherever its own output goes.
bool is_terminal(std::FILE* stream, const Team& team) {
  if (team.place().under_mpi) return false;
  const char* terminal = std::getenv("TERM");
  return isatty(fileno(stream)) != 0 && (terminal == nullptr || std::strcmp(terminal, "dumb") != 0);
}

// A failure is always shown, and so is a single repetition, which has no statistics.
bool is_shown(const Entry& entry, const Options& options, bool aggregates_only) {
  return !aggregates_only || options.repetitions == 1 || !entry.aggregate.empty() || !entry.error.empty();
}

}  // namespace

void say(const std::string& program, const std::string& message) {
  std::string line = std::filesystem::path(program).filename().string() + ": " + message;
  std::ranges::replace_if(line, [](unsigned char c) { return std::iscntrl(c) != 0; }, ' ');
  std::fputs((line + "\n").c_str(), stderr);
}

Results::Results(const Options& options, const Machine& machine, std::size_t measurements)
    : record_{options, machine},
      silent_(!machine.team.leads()),
      display_(options.output == "-" ? stderr : stdout),
      colour_(
          options.colour.value_or(is_terminal(display_, machine.team) && std::getenv("NO_COLOR") == nullptr)),
      shows_progress_(is_terminal(stderr, machine.team) && options.output != "-"),
      measurements_(measurements) {}

bool Results::amend(const std::function<void()>& change) {
  const std::lock_guard lock(guard_);
  if (!closed_) change();
  return !closed_;
}

void Results::worsen(int status) {
  if (status > status_) status_ = status;
}

void Results::begin(const std::string& library_json) {
  amend([&] { record_.library_json = library_json; });
}

void Results::show_progress(const std::string& name) {
  if (!shows_progress_ || closed_) return;
  // Wrapping is switched off, so that a narrow terminal still has just one line to clear.
  std::fputs(fmt::format("\r\033[K\033[?7l[{}/{}] {}\033[?7h", ++started_, measurements_, name).c_str(),
             stderr);
}

void Results::add(const std::vector<Entry>& entries) {
  const Options& options = record_.options;
  const bool added =
      amend([&] { record_.entries.insert(record_.entries.end(), entries.begin(), entries.end()); });
  if (!added || options.display_format != Format::kConsole) return;
  for (const Entry& entry : entries) {
    if (!std::exchange(has_heading_, true)) print(console_heading(record_));
    if (is_shown(entry, options, options.display_aggregates_only)) print(console_line(entry, colour_));
  }
}

void Results::add_limit(const std::string& name, const Counters& counters) {
  amend([&] { record_.limits[name] = counters; });
}

void Results::leave_out(const std::vector<LeftOut>& rows) {
  amend([&] { record_.left_out.insert(record_.left_out.end(), rows.begin(), rows.end()); });
  for (auto row = rows.begin(); row != rows.end(); ++row) {
    const auto same_reason = [&](const LeftOut& other) { return other.reason == row->reason; };
    if (std::any_of(rows.begin(), row, same_reason)) continue;
    const auto count = std::ranges::count_if(rows, same_reason);
    tell(fmt::format("left out {}: {}", count == 1 ? row->name : fmt::format("{} rows", count), row->reason));
  }
}

void Results::fail(const std::string& message, int status) {
  worsen(status);
  clear_progress();
  const Team::Place& place = record_.machine.team.place();
  say(record_.options.program, place.size > 1 ? fmt::format("rank {}: {}", place.rank, message) : message);
}

void Results::save(bool interrupted) {
  const Options& options = record_.options;
  amend([&] {
    closed_ = true;
    record_.interrupted = interrupted;
    if (silent_ || options.results_file.empty() || record_.entries.empty()) return;
    try {
      io::replace_file(options.results_file, text_in(options.results_format, options.report_aggregates_only));
    } catch (const io::FileError& error) {
      why_not_saved_ = error.what();
    }
  });
}

int Results::conclude() {
  if (concluded_.exchange(true)) return status_;
  clear_progress();
  if (record_.entries.empty()) {
    tell(record_.interrupted ? "stopped before any row had finished, so nothing is saved" : "no row to run");
    return kStatusUnusable;
  }
  if (!why_not_saved_.empty()) fail(why_not_saved_, kStatusFailed);
  const Options& options = record_.options;
  const bool streamed = options.display_format == Format::kConsole;
  print(streamed ? console_ranking(record_)
                 : text_in(options.display_format, options.display_aggregates_only));
  if (record_.interrupted) {
    const bool saved = !options.results_file.empty() && why_not_saved_.empty();
    tell("stopped early, so rows are missing" +
         (saved ? "; the finished ones are in " + options.results_file : ""));
  }
  return status_;
}

void Results::print(const std::string& text) {
  if (silent_ || std::ferror(display_) != 0) return;
  clear_progress();
  if (std::fputs(text.c_str(), display_) != EOF && std::fflush(display_) == 0) return;
  if (errno != EPIPE) tell(fmt::format("cannot print the results: {}", std::strerror(errno)));
  worsen(kStatusFailed);
}

void Results::tell(const std::string& message) {
  clear_progress();
  if (!silent_) say(record_.options.program, message);
}

void Results::clear_progress() {
  if (shows_progress_) std::fputs("\r\033[K", stderr);
}

std::string Results::text_in(Format format, bool aggregates_only) const {
  std::vector<Entry> shown = record_.entries;
  std::erase_if(shown,
                [&](const Entry& entry) { return !is_shown(entry, record_.options, aggregates_only); });
  if (format == Format::kJson) return json_text(record_, shown);
  if (format == Format::kCsv) return csv_text(shown);
  std::string text = console_heading(record_);
  for (const Entry& entry : shown) text += console_line(entry, false);
  return text + console_ranking(record_);
}

}  // namespace breakeven::harness
