// A user's first try: a workload with no GPU code.
#include <breakeven/breakeven.hpp>

#include <algorithm>

#ifndef NAME
#define NAME "square"
#endif

int main(int argc, char** argv) {
  breakeven::Benchmark square(NAME);
  const auto n = square.size({1 << 18});
  const auto in = square.input<float>("in", {n}, breakeven::uniform(-1, 1));
  const auto out = square.output<float>("out", {n});
  const auto loop = [=](const breakeven::Call& call) {
    std::ranges::transform(call[in], call[out].begin(), [](float value) { return value * value; });
  };
  square.cpu("loop", loop).serial();
  return breakeven::main(argc, argv, {square});
}
