// heat2d and heat3d: `steps` times, each cell becomes the sum of itself and the four or six cells that share
// a side with it, in order of address. Float and double multiply the sum by a fifth or a seventh, and
// uint32_t lets it wrap. Beyond each edge lies a copy of the edge cell.
#pragma once

#include <cstdint>
#include <span>

#include "cpu_ref/stencil.hpp"

namespace breakeven::cpu {

// {rows, columns} or {planes, rows, columns}. Their product is the length of the field's arrays.
using GridShape = std::span<const std::uint64_t>;

template <class T>
void heat_scalar(const Field<T>& field, GridShape shape);
template <class T>
void heat_simd(const Field<T>& field, GridShape shape);
template <class T>
void heat_omp(const Field<T>& field, GridShape shape, int threads);
template <class T>
void heat_tuned(const Field<T>& field, GridShape shape, int threads);

}  // namespace breakeven::cpu
