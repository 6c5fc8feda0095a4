// y = A x for a sparse n x n matrix in compressed sparse row (CSR) form: our own kernel beside cuSPARSE.
#include <breakeven/breakeven.hpp>

#include <cusparse.h>

#include <random>

namespace {

using breakeven::Call;

// Row i has the entries from starts[i] up to starts[i + 1].
struct Matrix {
  int n;
  const int* starts;
  const int* columns;
  const float* values;

  __host__ __device__ float row_times(const float* x, int row, int first = 0, int stride = 1) const {
    float sum = 0;
    for (int k = starts[row] + first; k < starts[row + 1]; k += stride) sum += values[k] * x[columns[k]];
    return sum;
  }
};

void on_cpu(Matrix matrix, const float* x, float* y) {
#pragma omp parallel for
  for (int row = 0; row < matrix.n; ++row) y[row] = matrix.row_times(x, row);
}

// Eight threads share a row, so that they read its entries side by side.
__global__ void eight_a_row(Matrix matrix, const float* x, float* y) {
  const int row = blockIdx.x * (blockDim.x / 8) + threadIdx.x / 8;
  float sum = row < matrix.n ? matrix.row_times(x, row, threadIdx.x % 8, 8) : 0;
  for (int distance = 4; distance > 0; distance /= 2) sum += __shfl_down_sync(~0U, sum, distance);
  if (row < matrix.n && threadIdx.x % 8 == 0) y[row] = sum;
}

void check(cusparseStatus_t status) {
  if (status != CUSPARSE_STATUS_SUCCESS) throw std::runtime_error(cusparseGetErrorString(status));
}

// cuSPARSE wants its arrays described in advance. The function that this returns owns the descriptions.
auto with_cusparse(Matrix m, int entries, const float* x, float* y, cudaStream_t stream) {
  cusparseHandle_t handle = nullptr;
  cusparseConstSpMatDescr_t matrix = nullptr;
  cusparseConstDnVecDescr_t in = nullptr;
  cusparseDnVecDescr_t out = nullptr;
  check(cusparseCreate(&handle));
  check(cusparseSetStream(handle, stream));
  check(cusparseCreateConstCsr(&matrix, m.n, m.n, entries, m.starts, m.columns, m.values, CUSPARSE_INDEX_32I,
                               CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, CUDA_R_32F));
  check(cusparseCreateConstDnVec(&in, m.n, x, CUDA_R_32F));
  check(cusparseCreateDnVec(&out, m.n, y, CUDA_R_32F));
  const auto apply = [=, one = 1.0F, zero = 0.0F](auto function, auto last) {
    check(function(handle, CUSPARSE_OPERATION_NON_TRANSPOSE, &one, matrix, in, &zero, out, CUDA_R_32F,
                   CUSPARSE_SPMV_ALG_DEFAULT, last));
  };
  std::size_t bytes = 0;
  void* memory = nullptr;
  apply(cusparseSpMV_bufferSize, &bytes);
  cudaMalloc(&memory, bytes);
  const std::shared_ptr<void> buffer(memory, [=](void* own) {
    cudaFree(own), cusparseDestroyDnVec(out), cusparseDestroyDnVec(in), cusparseDestroySpMat(matrix),
        cusparseDestroy(handle);
  });
  return [=](const Call&) { apply(cusparseSpMV, buffer.get()); };
}

}  // namespace

int main(int argc, char** argv) {
  breakeven::Benchmark spmv("spmv");
  const auto n = spmv.size({100, 10'000, 100'000, 1'000'000});
  const auto entries = spmv.length("entries");  // known only once the matrix is made
  const auto starts = spmv.input<int>("starts", {n + 1});
  const auto columns = spmv.input<int>("columns", {entries});
  const auto values = spmv.input<float>("values", {entries}, breakeven::uniform(-1, 1));
  const auto x = spmv.input<float>("x", {n}, breakeven::uniform(-1, 1));
  const auto y = spmv.output<float>("y", {n}).tolerance({.absolute = 1e-5});
  spmv.operations([=](const breakeven::Case& at) { return 2.0 * at[entries]; });
  spmv.only_where([=](const breakeven::Case& at) { return at[n] <= 1 << 25; });  // the indices are ints
  // Each row has about 16 entries, at random places near the diagonal.
  spmv.fill([=](breakeven::Inputs& inputs) {
    std::minstd_rand random(inputs.seed);
    const int side = inputs["n"];
    const auto ends = inputs[starts].subspan(1);
    std::vector<int> places;
    for (int row = 0; row < side; ++row) {
      const int last = std::min(side, row + 512);
      for (int column = std::max(0, row - 512); column < last; column += 1 + random() % 128)
        places.push_back(column);
      ends[row] = places.size();
    }
    inputs.assign(columns, places);
  });

  const auto matrix = [=](const Call& call) {
    return Matrix{call["n"], call[starts].data(), call[columns].data(), call[values].data()};
  };
  spmv.cpu("openmp", [=](const Call& call) { on_cpu(matrix(call), call[x].data(), call[y].data()); });
  spmv.gpu("eight_a_row", [=](const Call& call) {
    eight_a_row<<<(call.n + 31) / 32, 256, 0, call.stream>>>(matrix(call), call[x].data(), call[y].data());
  });
  spmv.gpu("cusparse", [=](const Call& call) {
    return with_cusparse(matrix(call), call["entries"], call[x].data(), call[y].data(), call.stream);
  });
  return breakeven::main(argc, argv, {spmv});
}
