#pragma once

#include <functional>
#include <string>
#include <thread>

namespace breakeven::harness {

// While it lives, Ctrl-C and its kin end the process with 128 + the signal's number, from a thread of their
// own: a row may be minutes from its end. First `save` runs. Then `last_words` gets two seconds, since it may
// be writing to a pipe that nobody reads.
class SignalWatch {
 public:
  SignalWatch(const std::function<void()>& save, const std::function<void()>& last_words);
  SignalWatch(const SignalWatch&) = delete;
  ~SignalWatch();

 private:
  std::jthread watcher_;
};

// While it lives, a crash prints this line on standard error before it takes its usual course.
class CrashNotice {
 public:
  explicit CrashNotice(const std::string& line);
  CrashNotice(const CrashNotice&) = delete;
  ~CrashNotice();
};

}  // namespace breakeven::harness
