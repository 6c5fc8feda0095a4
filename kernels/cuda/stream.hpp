// Owners of a stream and of an event, both on the device that is current when they are made.
#pragma once

#include <breakeven/gpu.hpp>

#include <memory>

struct CUevent_st;

namespace breakeven::gpu {

// Waits for the stream, and throws what a launch or a kernel left behind.
void synchronize(Stream stream);
// Whether the stream has finished its work. It does not wait, but throws the same.
bool is_idle(Stream stream);

class OwnedStream {
 public:
  // An ordered stream keeps in order with the default stream, so work that is launched there is still timed.
  enum Order { kOrdered, kUnordered };

  explicit OwnedStream(Order order = kOrdered);
  operator Stream() const { return stream_.get(); }

 private:
  std::unique_ptr<CUstream_st, void (*)(CUstream_st*)> stream_;
};

class Event {
 public:
  enum Use { kTiming, kOrdering };

  explicit Event(Use use = kTiming);

  void record(Stream stream);
  // Later work on the stream, which may be another device's, waits for the last record().
  void hold_back(Stream stream) const;
  void wait() const;
  double ns_since(const Event& start) const;

 private:
  std::unique_ptr<CUevent_st, void (*)(CUevent_st*)> event_;
};

}  // namespace breakeven::gpu
