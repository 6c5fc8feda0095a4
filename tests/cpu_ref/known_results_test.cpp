// Results for seed 7 that were worked out independently of this library.
#include <numbers>
#include <type_traits>

#include "cpu_ref/add.hpp"
#include "cpu_ref/heat.hpp"
#include "cpu_ref/pi.hpp"
#include "cpu_ref/random.hpp"
#include "cpu_ref/scan.hpp"
#include "cpu_ref/stencil.hpp"
#include "tests/cpu_ref/support.hpp"
#include "tests/support/shapes.hpp"

namespace breakeven::test {
namespace {

constexpr std::uint64_t kSeed = 7;
constexpr int kThreads = 3;

struct Known {
  double second;
  double last;
  std::uint64_t checksum;  // the sum of (i + 1) * the bits of out[i]
};

std::vector<std::uint32_t> words(std::size_t n, std::uint32_t stream) {
  std::vector<std::uint32_t> result(n);
  cpu::random_words(kSeed, stream, 0, result);
  return result;
}

template <class T, class FromWord>
std::vector<T> generated(std::size_t n, std::uint32_t stream, FromWord from_word) {
  std::vector<T> values(n);
  std::ranges::transform(words(n, stream), values.begin(), from_word);
  return values;
}

template <class T>
T unit(std::uint32_t word) {
  return static_cast<T>(word >> 8) * T{0x1p-24};
}

template <class T, class Fill>
void expect_known(std::size_t n, Known known, Fill fill) {
  const std::vector<T> out = output_of<T>(n, 0, fill);
  std::uint64_t checksum = 0;
  for (std::size_t i = 0; i < n; ++i) {
    std::uint64_t bits = 0;
    std::memcpy(&bits, &out[i], sizeof(T));
    checksum += (i + 1) * bits;
  }
  EXPECT_EQ(static_cast<double>(out[1]), known.second);
  EXPECT_EQ(static_cast<double>(out.back()), known.last);
  EXPECT_EQ(checksum, known.checksum);
}

template <class T>
void check_add(std::size_t n, Known known) {
  const auto near_one = [](std::uint32_t word) { return T{0.5} + unit<T>(word); };
  const auto a = generated<T>(n, 0, near_one);
  const auto b = generated<T>(n, 1, near_one);
  expect_known<T>(n, known, [&](auto c) { cpu::add_scalar<T>(a, b, c); });
  expect_known<T>(n, known, [&](auto c) { cpu::add_simd<T>(a, b, c); });
  expect_known<T>(n, known, [&](auto c) { cpu::add_tuned<T>(a, b, c, kThreads); });
}

void check_pi(std::size_t n, std::uint64_t hits) {
  const auto coordinates = generated<float>(2 * n, 0, unit<float>);
  std::vector<float> x(n);
  std::vector<float> y(n);
  for (std::size_t i = 0; i < n; ++i) {
    x[i] = coordinates[2 * i];
    y[i] = coordinates[2 * i + 1];
  }
  EXPECT_EQ(cpu::pi_scalar(x, y), hits);
  EXPECT_EQ(cpu::pi_simd(x, y), hits);
  EXPECT_EQ(cpu::pi_tuned(x, y, kThreads), hits);
  EXPECT_EQ(cpu::pi_rng_scalar(kSeed, 0, n), hits);
  EXPECT_EQ(cpu::pi_rng_simd(kSeed, 0, n), hits);
  EXPECT_EQ(cpu::pi_rng_tuned(kSeed, 0, n, kThreads), hits);
}

template <class T>
void check_scan(std::size_t n, Known known) {
  const auto in = generated<T>(n, 0, [](std::uint32_t word) {
    return std::is_integral_v<T> ? static_cast<T>(word) : static_cast<T>(word % 17) - 8;
  });
  expect_known<T>(n, known, [&](auto out) { cpu::scan_scalar<T>(in, out); });
  expect_known<T>(n, known, [&](auto out) { cpu::scan_simd<T>(in, out); });
  expect_known<T>(n, known, [&](auto out) { cpu::scan_tuned<T>(in, out, kThreads); });
}

template <class T>
std::vector<T> stencil_input(std::size_t n) {
  return generated<T>(n, 0, [](std::uint32_t word) -> T {
    if constexpr (std::is_integral_v<T>) {
      return word;
    } else {
      return unit<T>(word);
    }
  });
}

template <class T>
void check_stencil(std::size_t n, std::uint64_t steps, Known known) {
  const auto in = stencil_input<T>(n);
  std::vector<T> spare(n);
  expect_known<T>(n, known, [&](auto out) { cpu::stencil_scalar<T>({in, out, spare, steps}); });
  expect_known<T>(n, known, [&](auto out) { cpu::stencil_simd<T>({in, out, spare, steps}); });
  expect_known<T>(n, known, [&](auto out) { cpu::stencil_omp<T>({in, out, spare, steps}, kThreads); });
  expect_known<T>(n, known, [&](auto out) { cpu::stencil_tuned<T>({in, out, spare, steps}, kThreads); });
}

template <class T>
void check_heat(const std::vector<std::uint64_t>& shape, std::uint64_t steps, Known known) {
  const std::size_t n = cells_of(shape);
  const auto in = stencil_input<T>(n);
  std::vector<T> spare(n);
  expect_known<T>(n, known, [&](auto out) { cpu::heat_scalar<T>({in, out, spare, steps}, shape); });
  expect_known<T>(n, known, [&](auto out) { cpu::heat_simd<T>({in, out, spare, steps}, shape); });
  expect_known<T>(n, known, [&](auto out) { cpu::heat_omp<T>({in, out, spare, steps}, shape, kThreads); });
  expect_known<T>(n, known, [&](auto out) { cpu::heat_tuned<T>({in, out, spare, steps}, shape, kThreads); });
}

TEST(CpuKnownResults, FirstWords) {
  EXPECT_TRUE(same(words(6, 0), {4099963437, 3221879260, 490388034, 367897730, 1747881627, 3415718931}));
  EXPECT_TRUE(same(words(6, 1), {2126179728, 737597871, 1336687403, 967634028, 3811124719, 3650029248}));
}

TEST(CpuKnownResults, Add) {
  check_add<float>(10, {2.2885842323303223, 2.827526569366455, 0xdc4a29f03});
  check_add<float>(100'003, {2.2885842323303223, 2.847764730453491, 0x4a8922263c4e47c6});
  check_add<double>(10, {2.288584148002342, 2.8275264941966967, 0xc09453de3d0f5fc4});
  check_add<double>(100'003, {2.288584148002342, 2.8477646775252343, 0x978a2340b9129cfd});
}

TEST(CpuKnownResults, Pi) {
  check_pi(10, 7);
  check_pi(100'003, 78'577);
}

TEST(CpuKnownResults, AHundredMillionPointsEstimatePi) {
  constexpr std::uint64_t kPoints = 100'000'000;
  EXPECT_NEAR(4.0 * cpu::pi_rng_tuned(kSeed, 0, kPoints, kThreads) / kPoints, std::numbers::pi, 6.6e-4);
}

TEST(CpuKnownResults, Scan) {
  check_scan<std::uint32_t>(10, {4099963437, 1041774412, 0x1538d9ce83});
  check_scan<std::uint32_t>(100'003, {4099963437, 1380351110, 0x956be2fb0721b94d});
  check_scan<std::uint64_t>(10, {4099963437, 18221643596, 0xa638d9ce83});
  check_scan<std::uint64_t>(100'003, {4099963437, 214517816917126, 0xf9dc181e0721b94d});
  check_scan<float>(10, {6.0, 13.0, 0xdc1c80000});
  check_scan<float>(100'003, {6.0, -181.0, 0xd64da87ec63c8000});
  check_scan<double>(10, {6.0, 13.0, 0x8839000000000000});
  check_scan<double>(100'003, {6.0, -181.0, 0xa8c7900000000000});
}

TEST(CpuKnownResults, Stencil) {
  check_stencil<std::uint32_t>(10, 3, {4044098594, 720618471, 0x1439e48b83});
  check_stencil<std::uint32_t>(100'003, 1001, {1830883154, 3121862777, 0x9498f181fc792687});
  check_stencil<float>(10, 3, {0.5904293060302734, 0.1543622761964798, 0xd773fba1b});
  check_stencil<float>(100'003, 1001, {0.48181337118148804, 0.5273798704147339, 0x495529784643d0be});
  check_stencil<double>(10, 3, {0.5904292353877314, 0.1543622568801597, 0xb6e7f73dc84bd9cc});
  check_stencil<double>(100'003, 1001, {0.48180183573807833, 0.5273586711573817, 0x119cf89caa16e29a});
}

TEST(CpuKnownResults, Heat2D) {
  check_heat<std::uint32_t>({3, 3}, 3, {3879639404, 65761886, 0x187266a3cc});
  check_heat<std::uint32_t>({317, 317}, 101, {722013012, 561561134, 0x965e11f96dc4d025});
  check_heat<float>({3, 3}, 3, {0.543226420879364, 0.4161224961280823, 0xb0dd93083});
  check_heat<float>({317, 317}, 101, {0.4892944395542145, 0.5014764666557312, 0x4a0e1ea02ec1fd28});
  check_heat<double>({3, 3}, 3, {0.5432263646125796, 0.4161224594116211, 0x39bb26067ef9db4c});
  check_heat<double>({317, 317}, 101, {0.48929385698382116, 0.5014752769581409, 0x1e4d832d92bc2ced});
}

TEST(CpuKnownResults, Heat3D) {
  check_heat<std::uint32_t>({3, 3, 3}, 3, {2280886578, 2465566817, 0xa9f391a190});
  check_heat<std::uint32_t>({47, 47, 47}, 33, {2179001682, 2678852885, 0xa0f8084daedf445e});
  check_heat<float>({3, 3, 3}, 3, {0.5496532917022705, 0.4681459665298462, 0x5cfa021de4});
  check_heat<float>({47, 47, 47}, 33, {0.5268545746803284, 0.49751049280166626, 0x4f0d9d906fdfe562});
  check_heat<double>({3, 3, 3}, 3, {0.5496532086380715, 0.4681459128335335, 0x4f4043583b55d3c2});
  check_heat<double>({47, 47, 47}, 33, {0.5268535288249219, 0.4975097940194632, 0x32a1c7c480d3db99});
}

}  // namespace
}  // namespace breakeven::test
