// The tuned grid stencil with the built-in rule. tuned/runner.cuh explains the technique.
#include <breakeven/grid_stencil.cuh>

#include <memory>

#include "kernels/heat/rule.cuh"
#include "kernels/heat/techniques.hpp"

namespace breakeven::gpu {

template <class T>
TunedStencil<T> make_heat_tuned(GridShape shape) {
  const auto owning = [](auto stencil) -> TunedStencil<T> {
    return [stencil](std::span<const T> in, std::span<T> out, std::uint64_t steps, Stream stream) {
      (*stencil)(in, out, steps, stream);
    };
  };
  if (shape.size() == 2) return owning(std::make_shared<Stencil2D<T, Heat>>(std::array{shape[0], shape[1]}));
  return owning(std::make_shared<Stencil3D<T, Heat>>(std::array{shape[0], shape[1], shape[2]}));
}

template TunedStencil<std::uint32_t> make_heat_tuned(GridShape);
template TunedStencil<float> make_heat_tuned(GridShape);
template TunedStencil<double> make_heat_tuned(GridShape);

}  // namespace breakeven::gpu
