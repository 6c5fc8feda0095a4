#include "bench/harness/case.hpp"

#include <algorithm>

#include "bench/harness/user_input.hpp"
#include "cpu_ref/random.hpp"

namespace breakeven {

std::vector<std::uint32_t> random_words(std::uint64_t seed, int stream, std::uint64_t first,
                                        std::size_t count) {
  std::vector<std::uint32_t> words(count);
  cpu::random_words(seed, stream, first, words);
  return words;
}

namespace harness {

Shape Case::shape() const {
  if (workload->shape) return workload->shape(n);
  return {n, split().kind == Split::kCombined ? 1 : n, n};
}

double Case::items() const {
  return static_cast<double>(shape().items) * (iterated() ? static_cast<double>(steps) : 1);
}

double Case::array_bytes() const {
  return static_cast<double>(shape().input_length) * static_cast<double>(workload->type.bytes);
}

double Case::output_bytes() const {
  return static_cast<double>(shape().output_length) * static_cast<double>(output_type().bytes);
}

Range Case::slice(int part, int parts) const {
  // A halo must come from the next slice alone, so none is narrower than the reach.
  const auto used = std::clamp<std::uint64_t>(n / std::max<std::uint64_t>(split().reach, 1), 1, parts);
  const auto start = [&](std::uint64_t i) { return i >= used ? n : i * (n / used) + std::min(i, n % used); };
  return {start(part), start(part + 1) - start(part)};
}

void Case::fill_inputs(const AnyJob& job, int threads) const {
  const std::size_t size = workload->type.bytes;
  for (int which = 0; which < workload->inputs; ++which) {
    const Bytes array = job.in[which].bytes;
    in_parallel_pieces(array.size() / size, threads, [&](Range piece) {
      const Bytes values = array.subspan(piece.first * size, piece.count * size);
      if (input != nullptr) return input->read(which, job.first + piece.first, values);
      workload->make_input({{which, job.first + piece.first, n, seed}, {values, workload->type}});
    });
  }
}

std::unique_ptr<io::ArrayWriter> Case::create_output(const std::string& location) const {
  const Type type = input != nullptr && !workload->output_type ? input->type() : output_type();
  return io::create_array(location, {type.kind, type.bytes}, {shape().output_length});
}

}  // namespace harness
}  // namespace breakeven
