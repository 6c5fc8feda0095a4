// A 3x3 box blur of a square 8-bit image. Here n is the image's side.
#include <breakeven/breakeven.hpp>

namespace {

using Pixel = std::uint8_t;

struct Image {
  const Pixel* pixels;
  std::size_t height;
  std::size_t width;

  // The rounded mean of the nine pixels around (x, y). Beyond each edge lies a copy of the edge.
  __host__ __device__ Pixel blurred(std::size_t x, std::size_t y) const {
    const std::size_t left = x == 0 ? x : x - 1;
    const std::size_t right = x + 1 == width ? x : x + 1;
    const auto sum_in_row = [&](std::size_t row) {
      const Pixel* const own = pixels + row * width;
      return own[left] + own[x] + own[right];
    };
    return (sum_in_row(y == 0 ? y : y - 1) + sum_in_row(y) + sum_in_row(y + 1 == height ? y : y + 1) + 4) / 9;
  }
};

void on_cpu(Image image, Pixel* out) {
#pragma omp parallel for firstprivate(image, out)
  for (std::size_t y = 0; y < image.height; ++y) {
    for (std::size_t x = 0; x < image.width; ++x) out[y * image.width + x] = image.blurred(x, y);
  }
}

__global__ void kernel(Image image, Pixel* out) {
  const std::size_t x = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  const std::size_t y = std::size_t{blockIdx.y} * blockDim.y + threadIdx.y;
  if (x < image.width && y < image.height) out[y * image.width + x] = image.blurred(x, y);
}

}  // namespace

int main(int argc, char** argv) {
  using breakeven::Call;
  breakeven::Benchmark blur("blur");
  const auto n = blur.size({16, 64, 256, 1024, 4096});
  const auto in = blur.input<Pixel>("in", {n, n}, breakeven::uniform(0, 256));
  const auto out = blur.output<Pixel>("out", {n, n});
  blur.items([=](const breakeven::Case& at) { return 1.0 * at[n] * at[n]; });
  blur.split_with_halo(1, in, out);  // a row depends on the rows next to it

  const auto image = [=](const Call& call) {
    return Image{call[in].data(), call[in].shape[0], call[in].shape[1]};
  };
  // A thread a pixel, in blocks of the given shape.
  const auto in_blocks_of = [=](dim3 block) {
    return [=](const Call& call) {
      const Image source = image(call);
      const dim3 grid((source.width + block.x - 1) / block.x, (source.height + block.y - 1) / block.y);
      kernel<<<grid, block, 0, call.stream>>>(source, call[out].data());
    };
  };
  blur.cpu("loop", [=](const Call& call) { on_cpu(image(call), call[out].data()); });
  blur.gpu("columns", in_blocks_of({1, 256}));
  blur.gpu("rows", in_blocks_of({128, 2}));
  return breakeven::main(argc, argv, {blur});
}
