// What a stencil on a grid is described with: the cells that its rule sees, and what lies beyond the edges.
// It needs no CUDA header, so the same rule can serve a loop on the CPU.
#pragma once

namespace breakeven {

// A cell and the eight around it. Grids are in C order: west and east are the cells before and after it in
// its row, and north and south are in the rows before and after.
template <class T>
struct Neighbourhood2D {
  T north_west, north, north_east;
  T west, centre, east;
  T south_west, south, south_east;
};

// A cell and the six that share a face with it. Below and above are in the planes before and after.
template <class T>
struct Neighbourhood3D {
  T below, north, west, centre, east, south, above;
};

// A cell at an edge of the grid lacks some neighbours. These say what it has in their place, on every step.

// A copy of the nearest cell of the grid, so that nothing flows across the edge.
struct CopiedEdges {};

// Always the same value. The edge cells themselves are updated like any others.
template <class T>
struct FixedEdges {
  T value{};
};

// The cell at the opposite edge, which makes the grid a torus.
struct PeriodicEdges {};

}  // namespace breakeven
