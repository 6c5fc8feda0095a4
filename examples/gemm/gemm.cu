// C = A B for n x n matrices: a tiled kernel, whose tile size is tuned, beside cuBLAS.
#include <breakeven/breakeven.hpp>

#include <cublas_v2.h>

namespace {

using breakeven::Call;

// A and C have `rows` rows, which is fewer than n when the harness hands over a piece of the problem.
struct Product {
  const float* a;
  const float* b;
  float* c;
  int rows;
  int n;
};

// A thread takes eight rows of C at a time, so that each row of B is used eight times while it is in cache.
void on_cpu(Product p) {
#pragma omp parallel for
  for (int first = 0; first < p.rows; first += 8) {
    const std::size_t last = std::min(first + 8, p.rows);
    std::fill(p.c + std::size_t{1} * first * p.n, p.c + last * p.n, 0.0F);
    for (std::size_t k = 0; k < p.n; ++k) {
      for (std::size_t i = first; i < last; ++i) {
        const float factor = p.a[i * p.n + k];
#pragma omp simd
        for (int j = 0; j < p.n; ++j) p.c[i * p.n + j] += factor * p.b[k * p.n + j];
      }
    }
  }
}

// A block makes one tile of C, from tiles of A and B that it passes through shared memory.
__global__ void tiled(Product p) {
  extern __shared__ float of_a[];
  const unsigned tile = blockDim.x;
  float* const of_b = of_a + tile * tile;
  const std::size_t row = blockIdx.y * tile + threadIdx.y;
  const std::size_t column = blockIdx.x * tile + threadIdx.x;
  const unsigned own = threadIdx.y * tile + threadIdx.x;
  float sum = 0;
  for (std::size_t k = 0; k < p.n; k += tile) {
    of_a[own] = row < p.rows && k + threadIdx.x < p.n ? p.a[row * p.n + k + threadIdx.x] : 0;
    of_b[own] = column < p.n && k + threadIdx.y < p.n ? p.b[(k + threadIdx.y) * p.n + column] : 0;
    __syncthreads();
    for (unsigned i = 0; i < tile; ++i) sum += of_a[threadIdx.y * tile + i] * of_b[i * tile + threadIdx.x];
    __syncthreads();
  }
  if (row < p.rows && column < p.n) p.c[row * p.n + column] = sum;
}

void launch_tiled(Product p, unsigned tile, cudaStream_t stream) {
  const dim3 grid((p.n + tile - 1) / tile, (p.rows + tile - 1) / tile);
  tiled<<<grid, dim3(tile, tile), 2 * sizeof(float) * tile * tile, stream>>>(p);
}

void check(cublasStatus_t status) {
  if (status != CUBLAS_STATUS_SUCCESS) throw std::runtime_error(cublasGetStatusString(status));
}

}  // namespace

int main(int argc, char** argv) {
  breakeven::Benchmark gemm("gemm");
  const auto n = gemm.size({16, 64, 256, 1024, 2048});
  const auto a = gemm.input<float>("a", {n, n}, breakeven::uniform(-1, 1));
  const auto b = gemm.input<float>("b", {n, n}, breakeven::uniform(-1, 1));
  // Sums of signed numbers can come close to zero, where no relative tolerance is enough.
  const auto c = gemm.output<float>("c", {n, n}).tolerance({.relative = 1e-4, .absolute = 1e-3});
  gemm.operations([=](const breakeven::Case& at) { return 2.0 * at[n] * at[n] * at[n]; });
  gemm.split(a, c);

  const auto product = [=](const Call& call) {
    const int side = call["n"];
    const int rows = call[c].shape[0];
    return Product{call[a].data(), call[b].data(), call[c].data(), rows, side};
  };
  gemm.cpu("openmp", [=](const Call& call) { on_cpu(product(call)); });
  gemm.gpu("tiled", [=](const Call& call) { launch_tiled(product(call), call["tile"], call.stream); })
      .tune("tile", {8, 16, 32});
  // This function is set-up, which is not timed. The function that it returns is.
  gemm.gpu("cublas", [=](const Call& first) {
    cublasHandle_t handle = nullptr;
    check(cublasCreate(&handle));
    const std::shared_ptr<cublasContext> blas(handle, cublasDestroy);
    check(cublasSetStream(handle, first.stream));
    return [=](const Call& call) {
      const Product p = product(call);
      const float one = 1;
      const float zero = 0;
      // cuBLAS stores columns together, so it sees the transposes, and those multiply the other way round.
      check(cublasSgemm(blas.get(), CUBLAS_OP_N, CUBLAS_OP_N, p.n, p.rows, p.n, &one, p.b, p.n, p.a, p.n,
                        &zero, p.c, p.n));
    };
  });
  return breakeven::main(argc, argv, {gemm});
}
