// The gravity of n bodies on each other: arrays of structs, and two outputs.
#include <breakeven/breakeven.hpp>

#include <cmath>

namespace {

struct Body {
  float x, y, z, mass;
};

struct Vector {
  float x, y, z;
};

constexpr float kSoftening = 0.01F;  // added to each squared distance, so that none is zero
constexpr int kBlock = 128;

// Adds the pull of one body on another.
__host__ __device__ void attract(Body own, Body other, float& x, float& y, float& z, float& potential) {
  const Vector to{other.x - own.x, other.y - own.y, other.z - own.z};
  const float inverse = 1 / std::sqrt(to.x * to.x + to.y * to.y + to.z * to.z + kSoftening);
  const float pull = other.mass * inverse * inverse * inverse;
  x += pull * to.x;
  y += pull * to.y;
  z += pull * to.z;
  potential -= other.mass * inverse;
}

// Both versions work out the field at `count` of the bodies, from `first` on. The masses are shares of n.
struct Field {
  const Body* bodies;
  std::size_t n;
  std::size_t first;
  std::size_t count;
  Vector* accelerations;
  float* potentials;

  __host__ __device__ void store(std::size_t i, Vector sum, float potential) const {
    accelerations[i] = {sum.x / n, sum.y / n, sum.z / n};
    potentials[i] = potential / n;
  }
};

void on_cpu(Field field) {
#pragma omp parallel for
  for (std::size_t i = 0; i < field.count; ++i) {
    const Body own = field.bodies[field.first + i];
    float x = 0, y = 0, z = 0, potential = 0;
#pragma omp simd reduction(+ : x, y, z, potential)
    for (std::size_t j = 0; j < field.n; ++j) attract(own, field.bodies[j], x, y, z, potential);
    field.store(i, {x, y, z}, potential);
  }
}

// A block passes all the bodies through shared memory, a few at a time.
__global__ void tiled(Field field) {
  __shared__ Body others[kBlock];
  const std::size_t i = std::size_t{blockIdx.x} * kBlock + threadIdx.x;
  const Body own = i < field.count ? field.bodies[field.first + i] : Body{};
  Vector sum{};
  float potential = 0;
  for (std::size_t j = threadIdx.x; j - threadIdx.x < field.n; j += kBlock) {
    others[threadIdx.x] = j < field.n ? field.bodies[j] : Body{};
    __syncthreads();
    for (const Body& other : others) attract(own, other, sum.x, sum.y, sum.z, potential);
    __syncthreads();
  }
  if (i < field.count) field.store(i, sum, potential);
}

}  // namespace

int main(int argc, char** argv) {
  using breakeven::Call;
  breakeven::Benchmark nbody("nbody");
  const auto n = nbody.size({16, 128, 1024, 8192, 32768});
  const auto bodies = nbody.input<Body>("bodies", {n}, breakeven::uniform(0, 1));
  // A tolerance applies to each number in a struct. The pulls on a body near the middle nearly cancel.
  const auto accelerations =
      nbody.output<Vector>("accelerations", {n}).tolerance({.relative = 1e-4, .absolute = 1e-4});
  const auto potentials = nbody.output<float>("potentials", {n}).tolerance({.relative = 1e-4});
  nbody.operations([=](const breakeven::Case& at) { return 22.0 * at[n] * at[n]; });
  nbody.split(accelerations, potentials);  // each piece needs all the bodies

  const auto field = [=](const Call& call) {
    return Field{call[bodies].data(),    call.n, call.first, call.count, call[accelerations].data(),
                 call[potentials].data()};
  };
  nbody.cpu("openmp", [=](const Call& call) { on_cpu(field(call)); });
  nbody.gpu("tiled", [=](const Call& call) {
    tiled<<<(call.count + kBlock - 1) / kBlock, kBlock, 0, call.stream>>>(field(call));
  });
  return breakeven::main(argc, argv, {nbody});
}
