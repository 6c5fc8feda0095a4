// Keeps the results of a run, prints them as they grow, and saves them at the end. Only the leading MPI rank
// writes. A signal's thread may save them while a row is still running. Printing can block, so it never holds
// the lock.
#pragma once

#include <atomic>
#include <cstdio>
#include <mutex>

#include "bench/harness/cli/options.hpp"
#include "bench/harness/measure/session.hpp"

namespace breakeven::harness {

// One line on standard error, after the program's name.
void say(const std::string& program, const std::string& message);

class Reporter {
 public:
  // Prints the warnings, and the rows that are left out from the start.
  Reporter(const Options& options, const Session& session, const Communicator& ranks);

  void show_progress(const std::string& name);
  // A repetition is kept at once, and printed when its row is finished.
  void add(std::size_t row, const Outcome& outcome, const Context& context);
  void finish(std::size_t row, const std::vector<Record>& statistics);
  // Closes the results. Without a finished repetition, an existing results file stays as it is.
  void save(bool interrupted);
  // Prints what is left to print of the closed results, and returns the exit status.
  int conclude();

 private:
  // Returns false, and does nothing, once the results are closed.
  bool amend(const std::function<void()>& change);
  void tell_of(const std::vector<LeftOut>& rows);
  void fail(const std::string& message, int status);
  void print(const std::string& text);
  void tell(const std::string& message);
  void clear_progress() const;
  bool is_shown(const Record& record, bool aggregates_only) const;
  std::string text_in(Format format, bool aggregates_only) const;

  const Options& options_;
  const Communicator& ranks_;
  std::mutex guard_;
  Results results_;
  std::map<std::size_t, std::vector<Record>> unfinished_;  // each row's repetitions so far
  bool writes_an_array_out_;
  std::FILE* display_;
  bool colour_;
  bool shows_progress_;
  std::size_t measurements_;
  std::size_t started_ = 0;
  bool has_heading_ = false;
  std::string why_not_saved_;
  std::atomic<int> status_ = 0;
  std::atomic<bool> closed_ = false;
  std::atomic<bool> concluded_ = false;
};

}  // namespace breakeven::harness
