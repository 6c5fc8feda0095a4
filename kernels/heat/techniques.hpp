// Every way to run heat2d and heat3d, in uint32_t, float and double.
#pragma once

#include <cstdint>
#include <span>

#include "kernels/stencil/techniques.hpp"

namespace breakeven::gpu {

// {rows, columns} or {planes, rows, columns}. Their product is the length of the field's arrays.
using GridShape = std::span<const std::uint64_t>;

template <class T>
Stepper make_heat_launch(const Field<T>& field, GridShape shape);
template <class T>
Stepper make_heat_shared(const Field<T>& field, GridShape shape);
template <class T>
Stepper make_heat_graph(const Field<T>& field, GridShape shape);
// Throws Unavailable on a device without cooperative launches.
template <class T>
Stepper make_heat_grid_sync(const Field<T>& field, GridShape shape);

// breakeven::Stencil2D or Stencil3D with the built-in rule.
template <class T>
TunedStencil<T> make_heat_tuned(GridShape shape);

}  // namespace breakeven::gpu
