// Solves Poisson's equation, -(u_xx + u_yy) = f, on the unit square by Jacobi iteration, with u = 0 on the
// boundary. Exit status: 0 it matched the known solution; 1 it did not, or something failed; 2 no GPU.
#include <breakeven/grid_stencil.cuh>

#include <thrust/copy.h>
#include <thrust/device_vector.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <numbers>
#include <vector>

namespace {

// The grid holds the inner points. The boundary lies one spacing beyond its edges.
constexpr std::uint64_t kSide = 511;
constexpr double kSpacing = 1.0 / (kSide + 1);
constexpr double kPi = std::numbers::pi;

// A step shrinks the error by a factor of cos(pi * spacing) or less, so these leave less than 1e-8 of it.
constexpr std::uint64_t kSteps = 1'000'000;

// `source` is f times the square of the spacing.
struct Jacobi {
  __device__ double operator()(const breakeven::Neighbourhood2D<double>& u, double source) const {
    return 0.25 * (u.north + u.west + u.east + u.south + source);
  }
};

// This solves the equation for f = 5 pi^2 u.
std::vector<double> known_solution() {
  std::vector<double> u;
  for (std::uint64_t row = 1; row <= kSide; ++row) {
    for (std::uint64_t column = 1; column <= kSide; ++column) {
      u.push_back(std::sin(kPi * row * kSpacing) * std::sin(2 * kPi * column * kSpacing));
    }
  }
  return u;
}

std::span<double> span_of(thrust::device_vector<double>& values) {
  return {values.data().get(), values.size()};
}

bool solve() {
  const std::vector<double> known = known_solution();
  std::vector<double> values = known;
  for (double& value : values) value *= 5 * kPi * kPi * kSpacing * kSpacing;
  thrust::device_vector<double> source = values;
  thrust::device_vector<double> guess(known.size(), 1.0);
  thrust::device_vector<double> solution(known.size());

  breakeven::Stencil2D<double, Jacobi, breakeven::FixedEdges<double>> jacobi({kSide, kSide}, {},
                                                                             {.value = 0});
  const auto start = std::chrono::steady_clock::now();
  jacobi(span_of(guess), span_of(source), span_of(solution), kSteps);
  thrust::copy(solution.begin(), solution.end(), values.begin());
  const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;

  // The five-point formula itself is out by 17 / 60 (pi * spacing)^2 at the solution's peaks.
  const double expected = 17.0 / 60 * std::pow(kPi * kSpacing, 2);
  double error = 0;
  for (std::size_t i = 0; i < known.size(); ++i) {
    const double difference = std::abs(values[i] - known[i]);
    error = std::isnan(difference) ? INFINITY : std::max(error, difference);
  }
  std::printf("%.0e steps in %.2f s. The largest error is %.3e, and the formula's own is %.3e.\n",
              static_cast<double>(kSteps), taken.count(), error, expected);
  return error < 1.01 * expected;
}

}  // namespace

int main() {
  int devices = 0;
  if (cudaGetDeviceCount(&devices) != cudaSuccess || devices == 0) {
    std::fputs("poisson: no usable GPU\n", stderr);
    return 2;
  }
  try {
    return solve() ? 0 : 1;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "poisson: %s\n", error.what());
    return 1;
  }
}
